// A view presents one problem of any task as groups, scores and rows. Writing all the rows of a
// problem costs more than solving it, so a view deals in keys: it finds the few rows that a
// labelling violates, and writes a row only when asked.
#pragma once

#include <compare>
#include <limits>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <string_view>
#include <typeinfo>
#include <utility>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/detail/score_table.h"
#include "amortix/options.h"
#include "amortix/own_rows.h"
#include "amortix/result.h"
#include "model/layout.h"
#include "model/rows.h"

namespace amortix::detail {

class Oracle;
struct LinearProgram;
struct UserComponent;

/// Identifies a row within one problem. A task gives meaning to the keys whose rule is not negative.
struct RowKey {
  int rule;
  int first = 0;
  int second = 0;

  auto operator<=>(const RowKey&) const = default;
};

/// Groups that are solved together, under the rows that touch no other group and are not coupling.
struct Part {
  std::string_view kind;
  std::vector<int> groups;
  Oracle* oracle = nullptr;                             ///< The task's own, if it is quicker than any lookup.
  std::shared_ptr<const UserComponent> user = nullptr;  ///< If only a user's function knows the feasible set.

  /// Becomes the part of `count` groups in a row, and keeps its memory.
  void assign(std::string_view name, int first, int count, Oracle* own = nullptr) {
    kind = name;
    groups.resize(count);
    std::iota(groups.begin(), groups.end(), first);
    oracle = own;
    user = nullptr;
  }
};

/// What a task knows about the best way to solve a problem.
struct Plan {
  Split split = Split::fine;
  bool costly_parts = false;  ///< The coarse parts are hard, and the whole far harder.
  bool opaque = false;        ///< The rows do not say everything: there are users' components.
  bool shortcut = false;
  bool then_coarse = false;  ///< Where `fine` leaves a gap, `coarse` is a better try than the whole.
};

/// Where the scores of one entity, pair, candidate, token, step or variable went.
/// The rows of one list have one width, or none if their scores went nowhere.
struct ScoreRow {
  int list;
  int first;
  int width;
  int stride = 1;
  bool given = true;  ///< By the problem, and not by the schema. Such rows come first.

  [[nodiscard]] int variable(int label) const { return first + label * stride; }
};

/// In a labelling to be checked: the group has none of its labels, or several.
inline constexpr int kNoLabel = std::numeric_limits<int>::min();

/// An optimum that a task found by itself.
struct Shortcut {
  double score;
  By by;
};

class View {
 public:
  virtual ~View() = default;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Objective scores() const {
    if (!repeated_.empty()) write_repeated();
    return scores_;
  }
  [[nodiscard]] const Plan& plan() const { return plan_; }

  /// The largest finite magnitude of a score.
  [[nodiscard]] double magnitude() const { return magnitude_; }

  /// The number of groups, from the first, that make up an answer. Their labels decide the others'.
  [[nodiscard]] virtual int decisions() const { return layout_.groups(); }

  /// The scores as the user gave them, in the problem's order.
  [[nodiscard]] virtual std::vector<ScoreRow> score_rows() const;

  /// Whether every group's scores look like a distribution, though they are declared additive. None if
  /// there is no group to tell by.
  [[nodiscard]] std::optional<bool> looks_like_probabilities() const;

  // The rows: the task's, and then the user's own.

  /// Appends the key of every row.
  void list_rows(std::vector<RowKey>& keys) const;

  /// Appends keys of rows that `labels` violates, perhaps twice; none only if it keeps them all.
  void find_violated(Labels labels, std::vector<RowKey>& keys) const {
    find_violated_task_rows(labels, keys);
    for (int r = 0; r < own_rows_.size(); ++r) {
      if (!own_rows_[r].holds(labels)) keys.push_back({kOwnRow, r});
    }
  }

  /// Appends one row.
  void write_row(RowKey key, Rows& rows) const;

  /// Calls `visit(key, row)` for every row, holding one at a time, unless `stop()` says true first.
  template <class Visit, class Stop = std::false_type>
  void each_row(const Visit& visit, const Stop& stop = {}) const {
    std::vector<RowKey> keys;
    list_rows(keys);
    Rows row;
    for (const RowKey key : keys) {
      if (stop()) return;
      row.clear();
      write_row(key, row);
      visit(key, row[0]);
    }
  }

  /// Whether the row is relaxed even where it lies within one part.
  [[nodiscard]] bool is_coupling(RowKey key) const {
    return key.rule == kOwnRow || is_coupling_task_row(key);
  }

  /// The components of `Split::coarse`. They are disjoint, and a group in none stands alone.
  virtual void write_coarse_parts(std::vector<Part>& parts) const = 0;

  /// Turns each group's best label into the best labelling under none of the user's constraints. The
  /// two differ only where some groups follow from others. Returns false if all are forbidden.
  [[nodiscard]] virtual bool reconcile(Objective /*scores*/, std::span<int> /*labels*/) const { return true; }

  /// The reconciled argmax of `scores()`; none if every labelling has a forbidden score.
  [[nodiscard]] std::optional<std::vector<int>> unconstrained_best() const;

  /// Where `Plan::shortcut` says that writing `scores()` costs more than solving: the optimum, unless it
  /// takes a search.
  [[nodiscard]] virtual std::optional<Shortcut> shortcut(std::span<int> /*labels*/) const {
    return std::nullopt;
  }

  // The user's words. A group's kind is "entity", say.

  [[nodiscard]] std::string describe(RowKey key) const;
  [[nodiscard]] virtual std::string_view group_kind(int group) const = 0;
  [[nodiscard]] virtual std::string group_name(int group) const = 0;
  [[nodiscard]] virtual std::string label_name(int group, int label) const = 0;

  /// The problem as it is exported: by default a column for each label, and a constraint for each
  /// group and each row.
  [[nodiscard]] virtual LinearProgram linear_program() const;

  /// A total of `scores()` in the user's terms, who may minimise or add a constant.
  [[nodiscard]] virtual double user_score(double score) const { return score; }

 protected:
  void clear_groups(ScoreKind kind, Plan plan = {}) {
    plan_ = plan;
    kind_ = kind;
    layout_.clear();
    scores_ = repeated_ = {};
    magnitude_ = 0;
    lists_.clear();
    if (std::exchange(given_rows_, nullptr) != nullptr) own_rows_.clear();
  }

  /// Appends a group for each row of `table`. Throws unless each has `width` scores. The table must
  /// outlive the view's use.
  void add_groups(const ScoreTable& table, int width);

  /// Appends a group of "off" and "on" for each score, which gains that score minus `threshold` when on.
  void add_binaries(const ScoreTable& table, int width, double threshold);

  /// Adds to the scores of a group.
  void add_to_group(int group, Objective gains);

  /// Appends the last groups, which all have the same scores. They are copied only once `scores()` is called.
  void add_repeated(int count, Objective scores, double magnitude);
  [[nodiscard]] Objective unrepeated_scores() const { return scores_; }

  /// Takes the user's rows. They must outlive the view's use.
  void add_own_rows(const OwnRows& rows) {
    if (!rows.rows_.empty()) write_own_rows(rows);
  }

  /// Takes a whole layout and returns its scores, all 0. Fill them, and then call `measure_scores`.
  std::span<double> start_over(const Layout& layout, const Plan& plan);
  void measure_scores();

 private:
  static constexpr int kOwnRow = -1;

  virtual void list_task_rows(std::vector<RowKey>& keys) const = 0;
  virtual void find_violated_task_rows(Labels labels, std::vector<RowKey>& keys) const = 0;
  virtual void write_task_row(RowKey key, Rows& rows) const = 0;
  [[nodiscard]] virtual std::string describe_task_row(RowKey key) const = 0;
  [[nodiscard]] virtual bool is_coupling_task_row(RowKey /*key*/) const { return false; }

  void write_own_rows(const OwnRows& rows);
  void add_own_term(const OwnRows::Term& term);
  void write_repeated() const;

  /// Makes the scores the view's own, with room for `count` more, which it returns.
  std::span<double> extend(std::size_t count) const;

  /// A table that became groups.
  struct List {
    const ScoreTable* table;
    int width;
    int stride;
    int first_group;
  };

  Plan plan_;
  Layout layout_;
  ScoreKind kind_ = ScoreKind::additive;
  mutable Objective scores_;  // a lone table's own, or the start of `copied_`
  mutable std::vector<double> copied_;
  mutable Objective repeated_;
  double magnitude_ = 0;
  std::vector<List> lists_;
  Rows own_rows_;
  const OwnRows* given_rows_ = nullptr;
};

/// The view in `slot`, replaced first if it is not a `Concrete`.
template <class Concrete>
Concrete& reuse_view(ViewSlot& slot) {
  const View* held = slot.get();
  if (held == nullptr || typeid(*held) != typeid(Concrete)) slot = std::make_shared<Concrete>();
  return static_cast<Concrete&>(*slot);
}

}  // namespace amortix::detail
