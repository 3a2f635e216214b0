// Semantic roles: a label for each candidate span of one predicate, such that spans with a role do
// not overlap, and unique, referring and continuing roles keep their rules.
#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/detail/access.h"
#include "amortix/own_rows.h"
#include "amortix/result.h"
#include "amortix/scores.h"

namespace amortix {

/// Immutable and cheap to copy.
class SemanticRoles {
 public:
  struct Schema {
    std::vector<std::string> labels;
    std::string no_role;                                    ///< The label of a span without a role.
    std::vector<std::string> unique = {};                   ///< Labels used once at most.
    std::map<std::string, std::string> references = {};     ///< R-X needs an X.
    std::map<std::string, std::string> continuations = {};  ///< C-X needs an X that ends before it.
    ScoreKind scores = ScoreKind::additive;
    std::string rules = {};  ///< See `with_rules`.
  };

  /// One predicate. Scores follow the schema's label order.
  class Problem : public detail::WholeProblem {
   public:
    /// Adds the tokens [start, end), in any order, and returns the candidate's index.
    int add_candidate(int start, int end, Scores scores);

    /// Adds several, from the start and end of each, and scores that follow each other.
    void add_candidates(std::span<const int> spans, Scores scores);

    /// Empties the problem and keeps its memory for the next.
    void clear() { data_.clear(); }

    [[nodiscard]] int candidates() const;
    [[nodiscard]] int start(int candidate) const;
    [[nodiscard]] int end(int candidate) const;

    /// For `add_row`.
    [[nodiscard]] static Choice role_is(int candidate, int label) { return {0, candidate, label}; }
  };

  /// Indices into the schema's labels, in the problem's order. Empty unless `feasible()`.
  struct Answer : Result {
    std::vector<int> roles;
  };

  /// Throws if the schema repeats a label or names an unknown one.
  explicit SemanticRoles(Schema schema);

  /// The same task under more rules, in the language of docs/rules.md. They speak of
  /// `role(i, label)` and `span(i, start, end)`. Throws if the text is faulty.
  [[nodiscard]] SemanticRoles with_rules(std::string_view text) const;

  [[nodiscard]] const Schema& schema() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::Preset> preset_;
};

/// The text of a schema file.
[[nodiscard]] std::string to_json(const SemanticRoles::Schema& schema);

}  // namespace amortix
