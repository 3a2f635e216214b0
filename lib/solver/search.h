// What follows an argmax that is not enough: the engine over the chosen split, then the conflicts apart, then
// the base solver on the whole problem and, should that fail, the engine without a limit.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "amortix/options.h"
#include "amortix/statistics.h"
#include "model/view.h"
#include "search/engine.h"
#include "solver/classes.h"

namespace amortix::detail {

struct Request {
  Objective scores;       ///< They may exceed the view's by 1e100 at most.
  Labels incumbent = {};  ///< Feasible, or empty.
  double epsilon = 0;     ///< Positive only if that of the options is.
  bool hasty = false;     ///< Where a split runs out of effort, its best answer will do.
};

struct Job : Request {
  const View& view;
  Deadline deadline;
  double scale = 1;  ///< Of `scores`, against the view's.
};

struct Verdict {
  Status status;
  By by;
  double bound = 0;          ///< Measured from the score of the argmax.
  bool approximate = false;  ///< The gap that is left was allowed.
};

class Search {
 public:
  /// `options` must outlive it.
  Search(const Options& options, Probe* probe)
      : options_{options}, classes_{options, probe}, engine_{probe} {}

  /// `labels` gets the answer, if the verdict has one.
  Verdict run(const Job& job, const Argmax& argmax, std::span<int> labels);

  /// The relaxation of the fine split, with multipliers that come close to proving `best` optimal.
  [[nodiscard]] Relaxation& multipliers_for(const Job& job, Labels argmax, Labels best);

  /// Sets the steps, the branches, the caches and the solver calls.
  void report(Statistics& statistics) const;

  [[nodiscard]] Classes& classes() { return classes_; }

 private:
  [[nodiscard]] bool is_open() const;
  [[nodiscard]] Query query() const;
  std::span<const Subproblem> subproblems();  // of `parts_`

  // These improve on `verdict_` and `labels_`.
  void decompose(std::span<const Subproblem> components, const Effort& effort);
  void solve_apart();
  void solve_whole();
  void improve(Verdict found);

  const Options& options_;
  Classes classes_;
  Engine engine_;
  std::int64_t steps_ = 0;
  std::int64_t branches_ = 0;

  const Job* job_ = nullptr;
  Argmax argmax_;
  std::span<int> labels_;
  Verdict verdict_{};
  std::vector<int> found_;
  std::vector<Part> parts_;
  std::vector<Subproblem> components_;
};

}  // namespace amortix::detail
