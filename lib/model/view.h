// A view presents one problem of any task as groups, scores and rows. Writing all the rows of a
// problem costs more than solving it, so a view deals in keys: it finds the few rows that a
// labelling violates, and writes a row only when asked.
#pragma once

#include <compare>
#include <limits>
#include <memory>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/detail/score_table.h"
#include "amortix/options.h"
#include "model/layout.h"
#include "model/rows.h"

namespace amortix::detail {

/// Identifies a row within one problem. Its view decides what the numbers mean.
struct RowKey {
  int rule;
  int first = 0;
  int second = 0;

  auto operator<=>(const RowKey&) const = default;
};

/// Groups that are solved together, under all the rows that touch no other group.
struct Part {
  std::string_view kind;
  std::vector<int> groups;  ///< Ascending.
};

struct LinearProgram;

/// In a labelling to be checked: the group has none of its labels, or several.
inline constexpr int kNoLabel = std::numeric_limits<int>::min();

class View {
 public:
  virtual ~View() = default;

  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] Objective scores() const { return scores_; }

  /// The largest finite magnitude of a score.
  [[nodiscard]] double magnitude() const { return magnitude_; }

  /// Appends the key of every row.
  virtual void list_rows(std::vector<RowKey>& keys) const = 0;

  /// Appends keys of rows that `labels` violates, perhaps twice; none only if it is feasible.
  virtual void find_violated(Labels labels, std::vector<RowKey>& keys) const = 0;

  /// Appends one row.
  virtual void write_row(RowKey key, Rows& rows) const = 0;

  /// Calls `visit(key, row)` for every row, holding one at a time.
  template <class Visit>
  void each_row(const Visit& visit) const {
    std::vector<RowKey> keys;
    list_rows(keys);
    Rows row;
    for (const RowKey key : keys) {
      row.clear();
      write_row(key, row);
      visit(key, row[0]);
    }
  }

  /// What `Split::automatic` means for this problem.
  [[nodiscard]] virtual Split best_split() const { return Split::fine; }

  /// The components of `Split::coarse`. They are disjoint, and a group in none stands alone.
  [[nodiscard]] virtual std::vector<Part> coarse_parts() const = 0;

  /// A row, a group and a label in the user's words. A group's kind is "entity", say.
  [[nodiscard]] virtual std::string describe(RowKey key) const = 0;
  [[nodiscard]] virtual std::string_view group_kind(int group) const = 0;
  [[nodiscard]] virtual std::string group_name(int group) const = 0;
  [[nodiscard]] virtual std::string_view label_name(int group, int label) const = 0;

  /// The problem as it is exported: by default a column for each label, and a constraint for each
  /// group and each row.
  [[nodiscard]] virtual LinearProgram linear_program() const;

  /// A total of `scores()` in the user's terms, who may minimise or add a constant.
  [[nodiscard]] virtual double user_score(double score) const { return score; }

 protected:
  void clear_groups();

  /// Appends a group for each row of `table`. Throws unless each has `width` scores.
  void add_groups(const ScoreTable& table, int width);

  /// Takes a whole layout and returns its scores, all 0. Fill them, and then call `measure_scores`.
  std::span<double> start_over(const Layout& layout);
  void measure_scores();

 private:
  Layout layout_;
  std::vector<double> scores_;
  double magnitude_ = 0;
};

/// The view in `slot`, replaced first if it is not a `Concrete`.
template <class Concrete>
Concrete& reuse_view(ViewSlot& slot) {
  const View* held = slot.get();
  if (held == nullptr || typeid(*held) != typeid(Concrete)) slot = std::make_shared<Concrete>();
  return static_cast<Concrete&>(*slot);
}

}  // namespace amortix::detail
