// The ways in which a class can be solved exactly, and what is kept of them from one problem to the next.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "model/structure.h"
#include "oracle/oracle.h"

namespace amortix::detail {

/// Saved caches hold these numbers. Until a class has a record, its ways are tried in this order,
/// except that `matching` comes first where it is open.
enum class Way : std::uint8_t {
  elimination,
  simplex,
  deepening,
  propagation,
  coarse,
  fine,
  glpk_cuts,
  glpk,
  local,
  matching,
  sparse
};

struct WayTraits {
  std::string_view name;
  double share;  ///< It gets this share of the leader's work, until the class has a record.

  /// It gets no turn with less work than this for each variable and term, since it would hardly begin.
  std::int64_t work_to_begin;
};

// Propagation alone wins at once or hardly ever. GLPK begins again at each turn, so it needs long ones.
inline constexpr std::array<WayTraits, 11> kWays{{{"elimination", 1, 0},
                                                  {"simplex", 1, 0},
                                                  {"deepening", 0.5, 0},
                                                  {"propagation", 0.125, 0},
                                                  {"coarse", 0.5, 10},
                                                  {"fine", 0.0625, 10},
                                                  {"glpk-cuts", 0.5, 1000},
                                                  {"glpk", 1, 1000},
                                                  {"local", 0.25, 20},
                                                  {"matching", 1, 0},
                                                  {"sparse", 1, 0}}};

[[nodiscard]] constexpr const WayTraits& traits_of(Way way) {
  return kWays.at(static_cast<std::size_t>(way));
}

[[nodiscard]] constexpr bool is_glpk(Way way) { return way == Way::glpk || way == Way::glpk_cuts; }

/// What a class has learnt that holds for every objective.
struct Lessons {
  std::optional<Way> leader;
  Rows cuts;
};

/// Makes each way's oracle when it is first needed.
class Ways {
 public:
  /// `cuts` must outlive it. With `only_glpk`, the two that can take over its proof are the other open ways.
  Ways(std::shared_ptr<const Structure> structure, Rows& cuts, bool only_glpk);

  /// Whether the way can take this query, as far as is known without trying.
  [[nodiscard]] bool is_open(Way way, const Query& query) const;

  /// An outcome that is neither proven nor paused says that the way has given this query up.
  Outcome run(Way way, const Query& query, std::span<int> labels);

  void release() { oracles_ = {}; }

  [[nodiscard]] bool only_glpk() const { return only_glpk_; }
  [[nodiscard]] std::int64_t work_to_begin(Way way) const;
  [[nodiscard]] std::size_t bytes() const;

 private:
  std::unique_ptr<Oracle> make(Way way, const Deadline& deadline);

  std::shared_ptr<const Structure> structure_;
  Rows& cuts_;
  bool only_glpk_;
  bool weighted_;
  bool is_matching_;
  bool cannot_eliminate_ = false;
  std::array<std::unique_ptr<Oracle>, kWays.size()> oracles_;
};

}  // namespace amortix::detail
