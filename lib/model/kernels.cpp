// Highway compiles this file once for each instruction set. No load passes the end of a row: its last vector
// overlaps the one before.
#include "model/kernels.h"

#include <algorithm>
#include <bit>
#include <cassert>
#include <cstdint>

#include "model/layout.h"

#ifdef __arm__  // 32-bit ARM has no vectors of doubles.
#define HWY_COMPILE_ONLY_SCALAR
#endif

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "model/kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace amortix::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <std::size_t kLanes>
using Doubles = hn::CappedTag<double, kLanes>;

// Calls a kernel with the widest vectors that fit into `size` numbers.
#undef AMORTIX_WIDEST
#define AMORTIX_WIDEST(size, kernel, ...)            \
  ((size) >= 8   ? kernel(Doubles<8>{}, __VA_ARGS__) \
   : (size) >= 4 ? kernel(Doubles<4>{}, __VA_ARGS__) \
   : (size) >= 2 ? kernel(Doubles<2>{}, __VA_ARGS__) \
                 : kernel(Doubles<1>{}, __VA_ARGS__))

/// A bit for each of up to eight lanes from `values` that equals `wanted`.
template <class D>
HWY_INLINE std::uint64_t equal_lanes(D d, const hn::TFromD<D>* values, hn::Vec<D> wanted) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(d, hn::Eq(hn::LoadU(d, values), wanted), bits);
  return bits[0];
}

/// For groups of `kVectors` vectors, with no branch that depends on a score; 0 stands for any number.
template <int kVectors, class D>
HWY_INLINE bool argmax_over(D d, const double* scores, int width, std::span<int> labels, double& total) {
  const int lanes = static_cast<int>(hn::Lanes(d));
  const int last = width - lanes;
  // The vectors before the last one end here.
  const int whole = kVectors > 0 ? (kVectors - 1) * lanes : last;
  auto lowest = hn::Zero(d), sum = hn::Set(d, total);
  for (int& label : labels) {
    auto top = hn::LoadU(d, scores + last);
    for (int i = 0; i < whole; i += lanes) top = hn::Max(top, hn::LoadU(d, scores + i));
    top = hn::MaxOfLanes(d, top);
    lowest = hn::Min(lowest, top);
    sum = hn::Add(sum, top);
    if constexpr (kVectors > 0) {
      std::uint64_t bits = equal_lanes(d, scores + last, top) << last;
      for (int i = 0; i < whole; i += lanes) bits |= equal_lanes(d, scores + i, top) << i;
      label = std::countr_zero(bits);
    } else {
      int i = 0;
      while (i < last && equal_lanes(d, scores + i, top) == 0) i = std::min(i + lanes, last);
      label = i + std::countr_zero(equal_lanes(d, scores + i, top));
    }
    scores += width;
  }
  total = hn::GetLane(sum);
  return hn::GetLane(lowest) != kForbidden;
}

/// Unrolls the loops for up to eight vectors, whose lanes fit the bits of one word.
template <int kVectors = 1, class D>
HWY_INLINE bool argmax_with(D d, const double* scores, int width, std::span<int> labels, double& total) {
  if constexpr (kVectors > 8) {
    return argmax_over<0>(d, scores, width, labels, total);
  } else {
    return width <= kVectors * static_cast<int>(hn::Lanes(d))
               ? argmax_over<kVectors>(d, scores, width, labels, total)
               : argmax_with<kVectors + 1>(d, scores, width, labels, total);
  }
}

template <class D>
HWY_INLINE void subtract_with(D d, const double* scores, int width, std::span<const int> labels,
                              double* out) {
  const int lanes = static_cast<int>(hn::Lanes(d));
  const int last = width - lanes;
  for (const int label : labels) {
    const auto own = hn::Set(d, scores[label]);
    for (int i = 0; i < last; i += lanes) hn::StoreU(hn::Sub(hn::LoadU(d, scores + i), own), d, out + i);
    hn::StoreU(hn::Sub(hn::LoadU(d, scores + last), own), d, out + last);
    scores += width;
    out += width;
  }
}

/// Each word has a bit for each of up to 64 items, so only the chosen ones cost a step of their own.
template <class D>
HWY_INLINE ItemLabel* choices_with(D d, std::span<const int> labels, int ignored, ItemLabel* out) {
  constexpr int kBits = 64;
  const int lanes = static_cast<int>(hn::Lanes(d)), size = static_cast<int>(labels.size());
  assert(size >= lanes);
  for (int first = 0; first < size; first += kBits) {
    std::uint64_t chosen = 0;
    for (int next = first; next < std::min(first + kBits, size); next += lanes) {
      const int i = std::min(next, size - lanes);
      const std::uint64_t others = equal_lanes(d, &labels[i], hn::Set(d, ignored)) ^ ((1U << lanes) - 1);
      chosen |= others >> (next - i) << (next - first);
    }
    for (; chosen != 0; chosen &= chosen - 1) {
      const int item = first + std::countr_zero(chosen);
      *out++ = {item, labels[item]};
    }
  }
  return out;
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const double* scores) {
  return hn::LoadU(d, scores);
}

template <class D>
HWY_INLINE hn::Vec<D> load(D d, const float* scores) {
  return hn::PromoteTo(d, hn::LoadU(hn::Rebind<float, D>{}, scores));
}

template <class D, class Number>
HWY_INLINE double measure_with(D d, std::span<const Number> scores, double* out) {
  const std::size_t lanes = hn::Lanes(d);
  const auto infinity = hn::Set(d, kInfinity);
  auto largest = hn::Zero(d);
  for (std::size_t next = 0; next < scores.size(); next += lanes) {
    const std::size_t i = std::min(next, scores.size() - lanes);
    const auto score = load(d, &scores[i]);
    if (out != nullptr) hn::StoreU(score, d, out + i);
    const auto size = hn::IfThenElse(hn::Lt(score, infinity), hn::Abs(score), infinity);
    largest = hn::Max(largest, hn::IfThenZeroElse(hn::Eq(score, hn::Neg(infinity)), size));
  }
  return hn::GetLane(hn::MaxOfLanes(d, largest));
}

template <class D>
HWY_INLINE void step_with(D d, const double* before, const double* steps, const double* bans,
                          std::span<double> best) {
  const std::size_t lanes = hn::Lanes(d);
  const std::size_t tags = best.size();
  for (std::size_t next = 0; next < tags; next += lanes) {
    const std::size_t to = std::min(next, tags - lanes);
    auto top = hn::Set(d, kForbidden);
    for (std::size_t from = 0, i = to; from < tags; ++from, i += tags)
      top = hn::Max(
          top, hn::Add(hn::Add(hn::Set(d, before[from]), hn::LoadU(d, steps + i)), hn::LoadU(d, bans + i)));
    hn::StoreU(top, d, &best[to]);
  }
}

template <class D>
HWY_INLINE void least_sums_with(D d, StridedRows a, StridedRows b, int terms, std::span<double> least) {
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t next = 0; next < least.size(); next += lanes) {
    const std::size_t i = std::min(next, least.size() - lanes);
    auto low = hn::Set(d, kInfinity);
    for (int k = 0; k < terms; ++k)
      low = hn::Min(
          low, hn::Add(hn::LoadU(d, a.first + k * a.stride + i), hn::LoadU(d, b.first + k * b.stride + i)));
    hn::StoreU(low, d, &least[i]);
  }
}

template <class D>
HWY_INLINE void lower_by_columns_with(D d, const TableRows& table, const double* of_rows, double constant,
                                      double* least) {
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t next = 0; next < table.width; next += lanes) {
    const std::size_t i = std::min(next, table.width - lanes);
    auto low = hn::Set(d, kInfinity);
    for (const int row : table.rows)
      low = hn::Min(low,
                    hn::Add(hn::Set(d, of_rows[row]), hn::LoadU(d, table.entries + row * table.stride + i)));
    hn::StoreU(hn::Min(hn::LoadU(d, least + i), hn::Add(low, hn::Set(d, constant))), d, least + i);
  }
}

template <class D>
HWY_INLINE void lower_by_rows_with(D d, const TableRows& table, const double* of_columns, double constant,
                                   double* least) {
  const std::size_t lanes = hn::Lanes(d), last = table.width - lanes;
  for (const int row : table.rows) {
    const double* const values = table.entries + row * table.stride;
    auto low = hn::Add(hn::LoadU(d, values + last), hn::LoadU(d, of_columns + last));
    for (std::size_t i = 0; i < last; i += lanes)
      low = hn::Min(low, hn::Add(hn::LoadU(d, values + i), hn::LoadU(d, of_columns + i)));
    least[row] = std::min(least[row], constant + hn::GetLane(hn::MinOfLanes(d, low)));
  }
}

template <class D>
HWY_INLINE void least_shifted_with(D d, const double* values, std::span<const Shift> shifts,
                                   std::span<double> least) {
  const std::size_t lanes = hn::Lanes(d);
  for (std::size_t next = 0; next < least.size(); next += lanes) {
    const std::size_t i = std::min(next, least.size() - lanes);
    auto low = hn::Set(d, kInfinity);
    for (const auto [offset, loss] : shifts)
      low = hn::Min(low, hn::Add(hn::Set(d, loss), hn::LoadU(d, values + i + offset)));
    hn::StoreU(low, d, &least[i]);
  }
}

bool argmax_kernel(const double* scores, int width, std::span<int> labels, double& total) {
  return AMORTIX_WIDEST(width, argmax_with, scores, width, labels, total);
}
void subtract_kernel(const double* scores, int width, std::span<const int> labels, double* out) {
  AMORTIX_WIDEST(width, subtract_with, scores, width, labels, out);
}
ItemLabel* choices_kernel(std::span<const int> labels, int ignored, ItemLabel* out) {
  return choices_with(hn::CappedTag<int, 8>{}, labels, ignored, out);
}
double floats_kernel(std::span<const float> scores, double* out) {
  return AMORTIX_WIDEST(scores.size(), measure_with, scores, out);
}
double doubles_kernel(std::span<const double> scores, double* out) {
  return AMORTIX_WIDEST(scores.size(), measure_with, scores, out);
}
void step_kernel(const double* before, const double* steps, const double* bans, std::span<double> best) {
  AMORTIX_WIDEST(best.size(), step_with, before, steps, bans, best);
}

void sums_kernel(StridedRows a, StridedRows b, int terms, std::span<double> least) {
  AMORTIX_WIDEST(least.size(), least_sums_with, a, b, terms, least);
}
void columns_kernel(const TableRows& table, const double* of_rows, double constant, double* least) {
  AMORTIX_WIDEST(table.width, lower_by_columns_with, table, of_rows, constant, least);
}
void rows_kernel(const TableRows& table, const double* of_columns, double constant, double* least) {
  AMORTIX_WIDEST(table.width, lower_by_rows_with, table, of_columns, constant, least);
}
void shifted_kernel(const double* values, std::span<const Shift> shifts, std::span<double> least) {
  AMORTIX_WIDEST(least.size(), least_shifted_with, values, shifts, least);
}

}  // namespace amortix::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace amortix::detail {

HWY_EXPORT(argmax_kernel);
HWY_EXPORT(subtract_kernel);
HWY_EXPORT(choices_kernel);
HWY_EXPORT(floats_kernel);
HWY_EXPORT(doubles_kernel);
HWY_EXPORT(step_kernel);
HWY_EXPORT(sums_kernel);
HWY_EXPORT(columns_kernel);
HWY_EXPORT(rows_kernel);
HWY_EXPORT(shifted_kernel);

bool argmax_of_groups(const double* scores, int width, std::span<int> labels, double& total) {
  return HWY_DYNAMIC_DISPATCH(argmax_kernel)(scores, width, labels, total);
}
void subtract_labels(const double* scores, int width, std::span<const int> labels, double* out) {
  HWY_DYNAMIC_DISPATCH(subtract_kernel)(scores, width, labels, out);
}
ItemLabel* list_choices(std::span<const int> labels, int ignored, ItemLabel* out) {
  return HWY_DYNAMIC_DISPATCH(choices_kernel)(labels, ignored, out);
}
double magnitude_of(std::span<const double> scores) { return copy_scores(scores, nullptr); }
double copy_scores(std::span<const float> scores, double* out) {
  return HWY_DYNAMIC_DISPATCH(floats_kernel)(scores, out);
}
double copy_scores(std::span<const double> scores, double* out) {
  return HWY_DYNAMIC_DISPATCH(doubles_kernel)(scores, out);
}

void best_steps(const double* before, const double* steps, const double* bans, std::span<double> best) {
  HWY_DYNAMIC_DISPATCH(step_kernel)(before, steps, bans, best);
}

void least_sums(StridedRows a, StridedRows b, int terms, std::span<double> least) {
  HWY_DYNAMIC_DISPATCH(sums_kernel)(a, b, terms, least);
}
void lower_by_columns(const TableRows& table, const double* of_rows, double constant, double* least) {
  HWY_DYNAMIC_DISPATCH(columns_kernel)(table, of_rows, constant, least);
}
void lower_by_rows(const TableRows& table, const double* of_columns, double constant, double* least) {
  HWY_DYNAMIC_DISPATCH(rows_kernel)(table, of_columns, constant, least);
}
void least_shifted(const double* values, std::span<const Shift> shifts, std::span<double> least) {
  HWY_DYNAMIC_DISPATCH(shifted_kernel)(values, shifts, least);
}

}  // namespace amortix::detail
#endif
