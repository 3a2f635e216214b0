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
  [[nodiscard]] Classes& classes() { return classes_; }

 private:
  struct Verdict {
    Status status;
    By by;
    double bound = 0;  // measured from the score of the argmax
  };

  struct Job {
    const View& view;
    Objective scores;
    Deadline deadline;
  };

  [[nodiscard]] Split split_for(const View& view) const;
  Verdict resolve_masks(const Job& job, Verdict verdict);
  Verdict optimise(const Job& job);

  /// Returns whether the verdict is final.
  bool decompose(const Job& job, Split split, Verdict& verdict);
  Verdict solve_whole(const Job& job, const Verdict& so_far);

  Options options_;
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
