// Highway compiles this file once for each instruction set.
#include "circuit/vectors/lane_kernels.h"

#ifdef __arm__  // 32-bit ARM has no vectors of doubles.
#define HWY_COMPILE_ONLY_SCALAR
#endif

// clang-format off
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "circuit/vectors/lane_kernels.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>
// clang-format on

HWY_BEFORE_NAMESPACE();
namespace amortix::detail::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using LaneTag = hn::CappedTag<double, kLanes>;

HWY_INLINE unsigned bits_of(hn::Mask<LaneTag> mask) {
  std::uint8_t bits[8] = {};
  hn::StoreMaskBits(LaneTag{}, mask, bits);
  return bits[0];
}

HWY_INLINE void turn_into_losses(std::span<LaneNumbers> scores) {
  const LaneTag d;
  for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
    auto top = hn::Set(d, kForbidden);
    for (const LaneNumbers& score : scores) top = hn::Max(top, hn::Load(d, &score[lane]));
    for (LaneNumbers& score : scores) hn::Store(hn::Sub(top, hn::Load(d, &score[lane])), d, &score[lane]);
  }
}

/// For a layer of `kLabels` labels; 0 stands for any number.
template <int kLabels>
HWY_INLINE void measure_nodes(const Diagram::Layer& layer, const LaneNumbers* HWY_RESTRICT losses,
                              const LaneNumbers* HWY_RESTRICT below, LaneNumbers* HWY_RESTRICT distance,
                              std::uint8_t* HWY_RESTRICT improvements) {
  const LaneTag d;
  const int labels = kLabels > 0 ? kLabels : layer.labels;
  const Node* const end = layer.arcs.data() + layer.arcs.size();
  for (const Node* arcs = layer.arcs.data(); arcs != end; arcs += labels, improvements += labels - 1) {
    ++distance;
    for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
      auto least = hn::Add(hn::Load(d, &losses[0][lane]), hn::Load(d, &below[arcs[0]][lane]));
      for (int label = 1; label < labels; ++label) {
        const auto length =
            hn::Add(hn::Load(d, &losses[label][lane]), hn::Load(d, &below[arcs[label]][lane]));
        const unsigned earlier_lanes = lane == 0 ? 0 : improvements[label - 1];
        improvements[label - 1] = earlier_lanes | bits_of(hn::Lt(length, least)) << lane;
        least = hn::Min(least, length);
      }
      hn::Store(least, d, &(*distance)[lane]);
    }
  }
}

void measure_kernel(const Diagram::Layer& layer, LaneNumbers* scores, const LaneNumbers* below,
                    LaneNumbers* distances, std::uint8_t* improvements) {
  turn_into_losses({scores, scores + layer.labels});
  if (layer.labels != 2) return measure_nodes<0>(layer, scores, below, distances, improvements);
  const std::array losses{scores[0], scores[1]};  // No store can reach this copy, so it stays in registers.
  measure_nodes<2>(layer, losses.data(), below, distances, improvements);
}

unsigned breaking_kernel(const Rows& rows, std::span<const LaneNumbers> labels) {
  const LaneTag d;
  unsigned breaking = 0;
  for (int r = 0; r < rows.size(); ++r) {
    const Row row = rows[r];
    for (std::size_t lane = 0; lane < kLanes; lane += hn::Lanes(d)) {
      auto sum = hn::Zero(d);
      for (const auto [group, label, coefficient] : row.terms) {
        const auto chosen = hn::Eq(hn::Load(d, &labels[group][lane]), hn::Set(d, label));
        sum = hn::Add(sum, hn::IfThenElseZero(chosen, hn::Set(d, coefficient)));
      }
      breaking |= bits_of(hn::Or(hn::Lt(sum, hn::Set(d, row.lower)), hn::Gt(sum, hn::Set(d, row.upper))))
                  << lane;
    }
  }
  return breaking;
}

}  // namespace amortix::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace amortix::detail {

HWY_EXPORT(measure_kernel);
HWY_EXPORT(breaking_kernel);

void measure_lanes(const Diagram::Layer& layer, LaneNumbers* scores, const LaneNumbers* below,
                   LaneNumbers* distances, std::uint8_t* improvements) {
  HWY_DYNAMIC_DISPATCH(measure_kernel)(layer, scores, below, distances, improvements);
}

unsigned lanes_breaking(const Rows& rows, std::span<const LaneNumbers> labels) {
  return HWY_DYNAMIC_DISPATCH(breaking_kernel)(rows, labels);
}

}  // namespace amortix::detail
#endif
