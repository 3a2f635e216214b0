// The best multipliers for written rows, by a dual simplex method that knows the groups. With losses c,
//
//     L(λ) = Σ_g min over the allowed j of g of (c_j + λ·a_j)  −  λ·b
//
// bounds the least loss from below, as in search/relaxation.h, and its maximum is the bound of the linear
// program. Each group has a *key*, which is a label of least reduced loss c_j + λ·a_j. A *tie* is another
// label whose reduced loss is held equal to its key's, and a row is *active* if it has a multiplier. There
// are as many ties as active rows, and the square matrix of their coefficients, less those of their keys, is
// the *kernel*. It is small however many groups there are, so its inverse is kept dense.
//
// Nothing rests on the pivots being accurate: `evaluate` computes L from the multipliers alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "model/lists.h"
#include "model/rows.h"
#include "tree/propagation.h"

namespace amortix::detail {

class Simplex {
 public:
  enum class Result { optimal, cut_off, unfinished };

  struct Tie {
    int variable;
    int key;       // `save` sets it.
    double share;  ///< Its value in the linear program's solution. Its key has the rest.
  };
  struct Active {
    int row;
    int side;  ///< It is 1 at the row's upper limit and −1 at its lower, which is also the multiplier's sign.
    double multiplier;
  };

  /// What a branch returns to.
  struct Basis {
    std::vector<Tie> ties;
    std::vector<Active> active;
    std::vector<double> inverse;
  };

  /// `layout` must outlive it.
  explicit Simplex(const Layout& layout);

  /// Adds the rows from `first` on. Every basis stays valid.
  void add_rows(const Rows& rows, int first);

  /// Sets λ = 0. `losses` must outlive the problem.
  void start(std::span<const double> losses);

  /// Pivots for about that much work, or until L seems to reach `cutoff`. The domains may only have shrunk
  /// since the basis was made. `evaluate` must follow. After `cut_off`, the basis is of no more use.
  Result solve(const Propagation& domains, double cutoff, std::int64_t most_work);

  /// L(λ), less an allowance for rounding. It writes by how much each allowed label trails its group's least.
  [[nodiscard]] double evaluate(const Propagation& domains, std::span<double> excess);

  void save(Basis& basis);
  void restore(const Basis& basis);

  [[nodiscard]] std::span<const Tie> ties() const { return ties_; }
  [[nodiscard]] std::span<const Active> active() const { return active_; }
  [[nodiscard]] std::span<const int> keys() const { return keys_; }
  [[nodiscard]] double key_share(int group) const { return tie_counts_[group] > 0 ? key_shares_[group] : 1; }
  [[nodiscard]] std::size_t bytes() const;

  std::int64_t work = 0;

 private:
  struct Entry {
    int index;
    double value;
  };
  struct Range {
    double lower;
    double upper;
    double reach;  // No labelling's sum, and no finite limit, is larger in size.
  };

  /// Along the direction of a pivot, a label draws level with its key, or an active row's multiplier reaches
  /// 0.
  struct Breakpoint {
    double order;  // This is a little more than its step, the more so the smaller its rate is.
    double step;
    double rate;
    int variable;  // It is −1 − k for the active row k.
  };

  [[nodiscard]] int size() const { return static_cast<int>(active_.size()); }
  [[nodiscard]] double* inverse_row(int tie) { return &inverse_[static_cast<std::size_t>(tie) * stride_]; }
  [[nodiscard]] double limit_of(const Active& own) const {
    return own.side > 0 ? ranges_[own.row].upper : ranges_[own.row].lower;
  }

  template <class Visit>
  void each_entry_less_key(int variable, const Visit& visit);

  void clear_basis();
  void reduce_losses();
  void set_key(int group, int variable);
  void choose_key(int group, const Propagation& domains);
  bool find_shares();
  int choose_leaving(const Propagation& domains);
  void swap_with_key(int tie);
  void activate(int row, int side);
  void reserve(int size);
  bool pivot(int leaving, const Propagation& domains, double cutoff);
  void add_breakpoint(int group, const Propagation& domains, double step);
  void advance(double step);
  void exchange(int leaving, int entering);

  const Layout& layout_;
  std::vector<int> groups_;
  Lists<Entry> rows_;  // Each is scaled by a power of two, so that its largest coefficient is about 1.
  Lists<Entry> columns_;
  std::vector<Range> ranges_;
  std::span<const double> losses_;

  std::vector<Tie> ties_;
  std::vector<Active> active_;
  std::vector<double> inverse_;  // It has a row for each tie, and a column for each active row.
  int stride_ = 0;

  // These follow from the basis.
  std::vector<int> keys_;
  std::vector<int> tie_counts_;
  std::vector<char> is_tie_;
  std::vector<int> positions_;  // Each row's place in `active_`, or −1.
  std::vector<double> reduced_;
  bool reduced_is_stale_ = true;
  std::vector<double> key_sums_;  // Each row's sum over the keys.
  std::vector<double> sums_;      // Each row's sum over the solution.
  std::vector<double> key_shares_;
  double objective_ = 0;

  // These serve one pivot.
  std::vector<int> open_groups_;
  std::vector<double> direction_;
  std::vector<double> rates_;
  std::vector<double> column_;
  std::vector<double> solved_;
  std::vector<Breakpoint> breakpoints_;
  double least_rate_ = 0;
};

}  // namespace amortix::detail
