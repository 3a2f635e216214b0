// Presolve rewrites a class's rows into fewer and stronger ones, once for all its problems. No score enters
// it. Only the search sees the result, so explanations, checks and caches still have the user's rows.
//
// The portfolio has merged the cliques (search/rewriting/cliques.h). Presolve finds equations (equations.h),
// and then drops the labels that propagation rules out, and the rows that another with the same terms
// implies.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "model/oracle.h"
#include "search/core/core_search.h"
#include "search/core/piece.h"

namespace amortix::detail {

struct Presolved {
  Piece piece;
  std::vector<int> fixed;  ///< It has the label of each group that the piece lacks.
};

/// None if the rows cannot hold, or if the deadline passes first.
[[nodiscard]] std::optional<Presolved> presolve(const Structure& structure,
                                                const Deadline& deadline = kNoDeadline);

/// The search of the core, on a class's presolved rows.
class PresolvedSearch final : public Oracle {
 public:
  /// `structure` must outlive it, and have no class key. It must not be used if the deadline has passed
  /// meanwhile.
  explicit PresolvedSearch(const Structure& structure, const Deadline& deadline = kNoDeadline);

  Outcome maximise(const Query& query, std::span<int> labels) override;
  void rest() override;
  [[nodiscard]] std::size_t bytes() const override;

 private:
  const Structure& structure_;
  std::optional<Presolved> presolved_;
  std::optional<CoreSearch> search_;
  std::int64_t work_;

  std::vector<double> losses_;
  std::vector<double> scores_;
  double least_loss_ = 0;  // Every feasible labelling loses this much more than it does in the piece.
};

}  // namespace amortix::detail
