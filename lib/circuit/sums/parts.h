// A *part* is a set of groups that no constraint ties to any others, so that it can be summed by itself. The
// constraints that have an outline need no rows for that, unless another constraint touches their groups.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "circuit/sums/circuit.h"
#include "circuit/sums/circuits.h"
#include "circuit/sums/trellises.h"
#include "model/instance.h"
#include "model/outline.h"
#include "model/structure.h"

namespace amortix::detail::sum {

struct Part {
  /// Copies the part's scores. Rows only force a penalty on, so a grounding that holds is summed with it both
  /// on and off. For a sum, those two weights are made to add up to 1.
  void gather(const Instance& instance, Objective scores, std::vector<double>& own,
              bool is_summed = true) const;

  /// A group's number within the part, or −1. The groups must ascend.
  [[nodiscard]] int place_of(int group) const {
    const auto found = std::ranges::lower_bound(groups, group);
    return found != groups.end() && *found == group ? static_cast<int>(found - groups.begin()) : -1;
  }

  /// Calls `visit(place, own, count)` for each stretch of the part's variables, from `own` on, that lie side
  /// by side in an objective of `size` scores, from `place` on.
  template <class Visit>
  void each_stretch(const Layout& layout, std::size_t size, const Visit& visit) const {
    const Layout& own = structure.layout;
    if (groups.empty()) return;
    if (kind != Kind::run && kind != Kind::tree && groups.back() - groups[0] + 1 == std::ssize(groups) &&
        std::cmp_less_equal(layout.variable(groups.back() + 1, 0), size))
      return visit(layout.variable(groups[0], 0), 0, own.variables());
    // A table that many steps share is stored once, at the end.
    for (int g = 0; g < own.groups(); ++g)
      visit(std::min(layout.variable(groups[g], 0), static_cast<int>(size) - own.size(g)), own.variable(g, 0),
            own.size(g));
  }

  enum class Kind { free_groups, list, tree, run, rows };

  Kind kind;
  std::vector<int> groups;
  Structure structure = {};  ///< It numbers the groups from 0. Only the last kind has rows.
  int tables = 0;            ///< If it is positive, the last group stands for this many tables of a chain.
  Trees trees = {};
  const RunGraph* graph = nullptr;
};

/// What finding the method of one of its parts may take, and so may a pass.
[[nodiscard]] std::int64_t most_work_for(const Instance& instance);

/// All groups of a problem as one part, with these rows.
[[nodiscard]] Part whole_part(Structure structure);

/// Appends a constraint's rows, but none that always holds. It returns false, with only some of them
/// appended, if the deadline passes, if `rows` outgrows any sum, or once `is_too_many` says true.
[[nodiscard]] bool append_rows(const Instance& instance, int constraint, const Deadline& deadline, Rows& rows,
                               const std::function<bool()>& is_too_many = {});

class Parts {
 public:
  /// `circuits` must outlive it.
  explicit Parts(Circuits& circuits) : circuits_{circuits} {}

  /// Returns false if the rows are too many to list or do not say everything, or if the deadline passes
  /// first.
  [[nodiscard]] bool divide(const Instance& instance, const Deadline& deadline);

  [[nodiscard]] std::span<const Part> all() const { return parts_; }

  /// Whether some row without terms fails, which no part shows.
  [[nodiscard]] bool are_infeasible() const { return infeasible_; }

  /// Whether the last `divide` has found the parts of the problem before it.
  [[nodiscard]] bool have_recurred() const { return recurrences_ > 0; }

  /// The circuit of a part with rows, if one is worth having for many problems. It is valid until the next
  /// call.
  [[nodiscard]] const Circuit* circuit_for_lanes(const Part& part, std::int64_t most_work,
                                                 const Deadline& deadline);

  /// The method is valid until the next call. A pass takes little more than `most_work`, and so does finding
  /// it. With `is_amortized`, finding it may take as much as the passes of all problems with these parts.
  [[nodiscard]] Method method_for(const Part& part, std::int64_t most_work, const Deadline& deadline,
                                  bool is_amortized = false);

 private:
  [[nodiscard]] bool find_parts(const Instance& instance, const Deadline& deadline);
  [[nodiscard]] bool list_rows(const Instance& instance, std::span<const int> constraints,
                               const Deadline& deadline);
  void add_outlined(const Instance& instance);
  [[nodiscard]] bool rows_spare_outlined();
  void add_others(const Layout& layout);
  Part& add(Part::Kind kind, std::vector<int> groups, const Layout& layout);
  [[nodiscard]] Method read_back(const Structure& structure, std::int64_t most_work);
  [[nodiscard]] const Circuit* circuit_of(const Part& part, std::int64_t most_work, bool for_lanes,
                                          const Deadline& deadline);

  Circuits& circuits_;
  Outline outline_;
  Rows rows_;
  std::vector<Part> parts_;
  std::vector<int> part_of_;  // It has a part for each group, or −1.
  bool infeasible_ = false;
  bool overlap_ = false;  // Two outlined parts have a group in common.

  // The parts are those of every problem with this preset and variant, if there is such a preset.
  std::weak_ptr<const Preset> preset_;
  std::string variant_;
  std::uint64_t recurrences_ = 0;
  bool has_events_ = false;  // The task may ask for some, which an assignment cannot give.

  ListTrellises lists_;
  Trellis trellis_;
  FreeGroups free_groups_{};
  std::optional<Assignment> assignment_;
};

}  // namespace amortix::detail::sum
