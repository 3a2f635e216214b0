// The way of one problem: the argmax, then the engine over the chosen split, then the base solver
// on the whole problem as the last resort.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"
#include "decompose/engine.h"
#include "model/names.h"
#include "model/view.h"
#include "solver/classes.h"

namespace amortix::detail {

class Pipeline {
 public:
  /// Throws if an option is out of range.
  explicit Pipeline(const Options& options);

  /// Returns the labels, which stay valid until the next call; none unless the result is feasible.
  Labels solve(const View& view, Result& result);

  [[nodiscard]] Statistics statistics() const;

 private:
  struct Verdict {
    Status status;
    By by;
    double bound = 0;  // measured from the score of the argmax
  };

  Verdict resolve_masks(const View& view, Objective scores, const Deadline& deadline, const Verdict& first);
  Verdict optimise(const View& view, Objective scores, const Deadline& deadline);
  Verdict decompose(const View& view, Objective scores, const Deadline& deadline);
  Verdict solve_whole(const View& view, Objective scores, const Deadline& deadline, const Verdict& so_far);

  Options options_;
  Split split_;
  bool flat_;  // whether all components are single groups with no oracle of their own
  Classes classes_;
  Engine engine_;

  Statistics totals_;
  std::array<std::int64_t, kStatusNames.size()> by_status_{};
  std::array<std::int64_t, kByNames.size()> by_method_{};

  std::vector<int> argmax_;
  std::vector<int> labels_;
  std::vector<RowKey> violated_;
  std::vector<double> scaled_;
  std::vector<double> softened_;
};

}  // namespace amortix::detail
