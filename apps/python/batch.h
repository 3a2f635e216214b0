// Padded arrays as problems, and answers as padded arrays.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "apps/python/predicates.h"
#include "solver/worker_pool.h"

namespace amortix::python {

/// Where a problem's items and pairs stand in the padded arrays.
struct Places {
  std::vector<int> items;
  std::vector<int> pairs;
  std::vector<int> ends;                 ///< The head and tail of each pair, as the problem counts them.
  std::vector<int> index_of;             ///< By place; −1 for padding.
  std::vector<std::vector<int>> tuples;  ///< It has a list for each predicate of a rules task.

  /// Those of one kind of item. A sequence's tokens and a model's variables have none, since they keep their
  /// places.
  [[nodiscard]] std::span<const int> of(std::size_t list) const {
    return !tuples.empty() ? tuples[list] : list == 0 ? items : pairs;
  }
};

class Batch {
 public:
  explicit Batch(const py::dict& arrays);

  [[nodiscard]] std::size_t size() const { return scores_.size(0); }

  [[gnu::always_inline]] void prefetch(std::size_t index) const {
    scores_.prefetch(index, lengths_ ? length(index) * scores_.size(2) : scores_.part());
    spans_.prefetch(index, 1);
    pairs_.prefetch(index, 1);
    pair_scores_.prefetch(index, std::min<std::size_t>(pair_scores_.part(), 64));
  }

  void read(std::size_t index, Places& places, EntityRelation::Problem& problem) const;
  void read(std::size_t index, Places& places, SemanticRoles::Problem& problem) const;
  void read(std::size_t index, Places& places, Sequence::Problem& problem) const;
  void read(std::size_t index, Places& places, Rules::Problem& problem) const;
  void read(std::size_t index, Places& places, Model::Problem& problem) const;

  /// Shows the batch to the solver's check of undeclared scores.
  template <class Task>
  void examine_scores(const Task& task, Solver& solver) const {
    detail::ScoreCheck& check = detail::Access::workers(solver).score_check;
    if (!check.is_due(*detail::Access::preset(task))) return;
    typename Task::Problem problem;
    Places places;
    check.examine(*detail::Access::preset(task),
                  [&, index = std::size_t{0}]() mutable -> const detail::ProblemData* {
                    if (index == size()) return nullptr;
                    problem.clear();
                    try {
                      read(index++, places, problem);
                    } catch (const Error&) {  // Solving it throws again, and says which problem it is.
                      problem.clear();
                    }
                    return &detail::Access::refer(task, problem).data;
                  });
  }

 private:
  [[nodiscard]] int length(std::size_t index) const;
  void find_items(std::size_t index, Places& places) const;
  void find_pairs(std::size_t index, Places& places) const;

  Array scores_, lengths_, mask_, spans_, pair_scores_, pairs_, pair_mask_;
  std::vector<PredicateArrays> predicates_;
};

/// The start, end, label and probability of each chunk of each problem.
using Chunks = std::vector<std::vector<std::tuple<int, int, std::string, double>>>;

/// Fills the arrays in `answers`, and returns chunks if that has the key "spans". With a `count`, the arrays
/// have that many rows for each problem: its best answers or, with a seed, samples.
Chunks solve_batch(Session& session, const Task& task, const py::dict& problems, const py::dict& answers,
                   int count, std::optional<std::uint64_t> seed);

std::vector<std::optional<std::vector<std::string>>> find_conflicts(Session& session, const Task& task,
                                                                    const py::dict& problems);

}  // namespace amortix::python
