// The way of one problem: the argmax, a search where that is not enough, and the result in the user's terms.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "amortix/options.h"
#include "amortix/result.h"
#include "amortix/statistics.h"
#include "model/names.h"
#include "model/view.h"
#include "solver/search.h"

namespace amortix::detail {

class Pipeline {
 public:
  /// Throws if an option is out of range.
  explicit Pipeline(const Options& options, Probe* probe = nullptr);
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;

  /// Returns the labels, which stay valid until the next call; none unless the result is feasible.
  Labels solve(const View& view, Result& result);

  /// For learning.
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
  [[nodiscard]] Classes& classes() { return search_.classes(); }

 private:
  Job begin(const View& view, const Request& request);
  Verdict solve_first(const Job& job);
  void count(const View& view, Status status, By by);
  [[nodiscard]] bool hurried() const;
  [[nodiscard]] Result result_of(const Job& job, const Verdict& verdict, Labels labels) const;

  Verdict optimise_precisely(const Job& job);
  Verdict optimise(const Job& job);

  Options options_;
  Search search_;

  Statistics totals_;
  std::int64_t problems_to_examine_ = 100;  // for `looks_like_probabilities`
  std::array<std::int64_t, kStatusNames.size()> by_status_{};
  std::array<std::int64_t, kByNames.size()> by_method_{};

  std::vector<int> argmax_;
  std::vector<int> labels_;
  bool changed_ = false;
  std::vector<RowKey> violated_;
  std::vector<double> scaled_;
  std::vector<double> softened_;
};

}  // namespace amortix::detail
