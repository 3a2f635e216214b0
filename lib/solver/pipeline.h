// The way of one problem: the argmax, then the engine over the chosen split, then the base solver
// on the whole problem as the last resort.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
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
  explicit Pipeline(const Options& options, Probe* probe = nullptr);

  /// Returns the labels, which stay valid until the next call; none unless the result is feasible.
  Labels solve(const View& view, Result& result);

  /// What learning asks beyond that.
  struct Request {
    Objective scores;       ///< They may exceed the view's by 1e100 at most.
    Labels incumbent = {};  ///< Feasible, or empty.
    double epsilon = 0;     ///< Positive only if that of the options is.
    bool hasty = false;     ///< Where a split runs out of effort, its best answer will do.
  };
  Labels solve(const View& view, const Request& request, Result& result);

  /// Calls `give(result, labels)` for up to `count` answers, best first. The first is that of `solve`.
  /// One that is not `optimal` is the last, and `infeasible` can only be the first.
  void solve_best(const View& view, int count, const std::function<void(const Result&, Labels)>& give);

  /// Throws unless the options allow that many best answers.
  void expect_rankable(int count) const;

  [[nodiscard]] bool looks_like_probabilities() const { return totals_.looks_like_probabilities; }

  /// Whether that is true, and will stay so.
  [[nodiscard]] bool sure_of_probabilities() const {
    return totals_.looks_like_probabilities && totals_.problems >= problems_to_examine_;
  }

  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] Classes& classes() { return classes_; }

 private:
  struct Verdict {
    Status status;
    By by;
    double bound = 0;          // measured from the score of the argmax
    bool approximate = false;  // the gap that is left was allowed
  };

  struct Job {
    const View& view;
    Objective scores;
    Deadline deadline;
    double scale = 1;  // of `scores`, against the view's
    Labels incumbent = {};
    double epsilon = 0;
    bool hasty = false;
  };

  Job begin(const View& view, Objective scores);
  [[nodiscard]] Query query_for(const Job& job, const Verdict& verdict) const;
  Verdict solve_first(const Job& job);
  void count(const View& view, Status status, By by);
  [[nodiscard]] bool hurried() const;
  [[nodiscard]] Result result_of(const Job& job, const Verdict& verdict, Labels labels) const;

  Verdict optimise_precisely(const Job& job);
  Verdict optimise(const Job& job);
  [[nodiscard]] static bool is_open(const Job& job, const Verdict& verdict);
  Verdict search(const Job& job);

  /// These improve on the verdict so far, whose labels are in `labels_`.
  void decompose(const Job& job, std::span<const Subproblem> components, const Effort& effort,
                 Verdict& verdict);
  void solve_apart(const Job& job, Verdict& verdict);
  void solve_whole(const Job& job, Verdict& verdict);
  void improve(const Job& job, Verdict found, Verdict& verdict);
  std::span<const Subproblem> subproblems(const View& view);  // of `parts_`

  Options options_;
  Classes classes_;
  Engine engine_;

  Statistics totals_;
  std::int64_t problems_to_examine_ = 100;  // for `looks_like_probabilities`
  std::array<std::int64_t, kStatusNames.size()> by_status_{};
  std::array<std::int64_t, kByNames.size()> by_method_{};

  std::vector<Part> parts_;
  std::vector<Subproblem> components_;
  std::vector<int> argmax_;
  std::vector<int> labels_;
  std::vector<int> found_;
  bool changed_ = false;
  std::vector<RowKey> violated_;
  std::vector<double> scaled_;
  std::vector<double> softened_;
};

}  // namespace amortix::detail
