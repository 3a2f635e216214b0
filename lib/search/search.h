// The way from a problem's scores to a proven optimum. Each stage runs only if those before it left a gap:
//
//  1. The argmax, which is the answer if it violates no row.
//  2. The engine, over the components of the chosen split.
//  3. Each independent component apart (search/components/). The engine comes here before it branches, if it
//     can. A matching, a large hierarchy and a structure of many parts come here before the engine.
//  4. The oracle of the whole problem's class, which is a cache before a diagram or a portfolio. A model
//  comes
//     here at once if it has a diagram, or if the engine is unlikely to settle it.
//  5. The engine without a limit, should that fail.
//  6. Plain labellings, such as that with everything off, should the time have run out with no answer.
//
// The stages share one pool of rows, one deadline and the best labelling so far.
#pragma once

#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "amortix/options.h"
#include "amortix/statistics.h"
#include "model/row_pool.h"
#include "model/structure.h"
#include "search/components/independent_components.h"
#include "search/lagrangian/lagrangian_search.h"

namespace amortix::detail {

/// Where the search gets the oracle of a component's class. An oracle is valid until `trim`.
class ClassOracles {
 public:
  virtual ~ClassOracles() = default;

  /// Null if the deadline passes first.
  virtual Oracle* oracle(Structure structure, std::string_view kind, const Deadline& deadline) = 0;
  virtual Oracle& oracle(const std::shared_ptr<const UserComponent>& component) = 0;

  // These two serve a model, whose problems are all of one class.

  /// The oracle of the whole problem, unless the engine is to try first. It may compile a diagram.
  virtual Oracle* model_oracle(const Instance& instance, const Deadline& deadline) = 0;

  /// Tells the model's class what the engine has spent on one of its problems, and whether that was the end
  /// of it.
  virtual void charge_model(const Instance& instance, std::int64_t work, bool settled) = 0;

  virtual void trim() = 0;

  /// Empty classes with the same settings, for another thread that works on the same problem.
  [[nodiscard]] virtual std::unique_ptr<ClassOracles> for_other_thread() const = 0;
};

class Search {
 public:
  /// The arguments must outlive it. A search `for_components` serves another, and takes nothing apart itself.
  Search(const Options& options, ClassOracles& classes, bool for_components = false)
      : options_{options},
        classes_{classes},
        for_components_{for_components},
        lagrangian_{pool_},
        apart_{pool_} {}

  /// Maximises the query's scores under the instance's constraints. `labels` gets the answer, if there is
  /// one.
  Outcome maximise(const Instance& instance, const Query& query, std::span<int> labels);

  /// The best labellings of the last query's instance, if a diagram of the whole problem can list them.
  [[nodiscard]] std::optional<Labellings> rank(const Query& query, int count);

  /// Each group's best label in the last query, unless that was the answer.
  [[nodiscard]] Labels argmax() const { return argmax_; }

  /// The total score of the last answer, if that was the argmax and so has been summed already.
  [[nodiscard]] std::optional<double> known_score() const { return known_score_; }

  /// Whether the constraints changed the last query's answer.
  [[nodiscard]] bool changed() const { return changed_; }

  /// For the last query, if it was `changed`: the relaxation of the fine split, with multipliers that come
  /// close to proving the query's incumbent optimal.
  [[nodiscard]] Relaxation& multipliers_for(const Query& query);

  /// Adds the steps and the branches.
  void report(Statistics& statistics) const {
    statistics.subgradient_steps += lagrangian_.totals.steps;
    statistics.branches += lagrangian_.totals.branches;
    if (component_search_) component_search_->report(statistics);
  }

 private:
  Outcome refine(const Query& query, Outcome outcome);
  Outcome solve_again(const Query& query, Query finer, double size);
  Outcome start_from_argmax(const Query& query);
  void keep_argmax();
  Outcome run_stages(const Query& query, bool argmax_separated);
  void run_lagrangian_stages(bool argmax_separated);
  Outcome run_split(Split split, const Query& turn, std::span<int> labels);

  [[nodiscard]] bool is_open() const;
  [[nodiscard]] Oracle* model_oracle(const Deadline& deadline);
  [[nodiscard]] Oracle* whole_oracle(const Deadline& deadline);
  std::span<const Subproblem> with_oracles();

  // These improve on `best_` and `labels_`.
  void decompose(const Stage& stage);
  [[nodiscard]] bool starts_apart();
  void solve_components_apart();
  Outcome solve_component(const Instance& component, const Query& query, std::span<int> labels);
  void solve_whole(Oracle& oracle);
  void search_endlessly();
  void try_plain_labellings();
  void improve(Outcome found);

  const Options& options_;
  ClassOracles& classes_;
  bool for_components_;
  RowPool pool_;
  RowSink check_;  // It tells whether a labelling is feasible, and writes no row.
  LagrangianSearch lagrangian_;
  IndependentComponents apart_;
  std::unique_ptr<Search> component_search_;

  const Instance* instance_ = nullptr;
  std::vector<int> argmax_;
  std::optional<double> known_score_;
  bool changed_ = false;
  bool by_whole_diagram_ = false;  // One diagram proved its answer, without the engine and its tolerance.
  bool is_resolved_ = false;       // The last solve told whole scores apart.
  std::int64_t lagrangian_work_ = 0;
  Query query_;  // Its incumbent is `labels_`, once those are feasible.
  Outcome best_{};
  std::span<int> labels_;
  std::span<int> found_;
  std::vector<int> found_room_;
  Subproblems subproblems_;
  std::vector<double> softened_;
};

}  // namespace amortix::detail
