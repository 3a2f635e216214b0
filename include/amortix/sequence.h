// Sequences: a tag for each token, under a chunking scheme, transition scores and limits on counts.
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
class Sequence {
 public:
  /// Which tags may follow which, by their prefixes; see docs/formats.md.
  enum class Scheme { none, bio, iob1, bioes, bilou, bmes };

  /// In an answer, the tag of a skipped token.
  static constexpr int kSkipped = -1;

  struct Schema {
    std::vector<std::string> tags;
    Scheme scheme = Scheme::none;
    std::vector<std::vector<double>> transitions = {};  ///< Scores, from × to; `kForbidden` rules one out.
    std::map<std::string, int> at_most = {};
    std::map<std::string, int> at_least = {};
    std::vector<double> start_transitions = {};             ///< A score for each tag on the first token.
    std::vector<double> end_transitions = {};               ///< A score for each tag on the last token.
    std::map<std::string, std::string> references = {};     ///< The key needs the value on some other token.
    std::map<std::string, std::string> continuations = {};  ///< The key needs the value on an earlier token.
    ScoreKind scores = ScoreKind::additive;  ///< Of the tokens. Transitions are always additive.
    std::string rules = {};                  ///< See `with_rules`.
  };

  /// One sentence. Scores follow the schema's tag order.
  class Problem : public detail::WholeProblem {
   public:
    /// Returns the token's index.
    int add_token(Scores scores);

    /// Adds `count` tokens, whose scores follow each other.
    void add_tokens(int count, Scores scores);

    /// A token that the chain passes over, such as a special one.
    int skip_token();

    /// A later piece of a word. It is skipped too, but `Solver::spans` adds it to the chunk before it.
    int add_piece();

    /// Empties the problem and keeps its memory for the next.
    void clear() { data_.clear(); }

    [[nodiscard]] int tokens() const;

    /// For `add_row`.
    [[nodiscard]] static Choice tag_is(int token, int tag) { return {0, token, tag}; }
  };

  /// Indices into the schema's tags. Empty unless `feasible()`.
  struct Answer : Result {
    std::vector<int> tags;
  };

  /// Throws if a tag is repeated, unknown or foreign to the scheme, or the transitions are not square.
  explicit Sequence(Schema schema);

  /// The same task under more rules, in the language of docs/rules.md. They speak of
  /// `tag(i, label)`. Throws if the text is faulty.
  [[nodiscard]] Sequence with_rules(std::string_view text) const;

  [[nodiscard]] const Schema& schema() const;

 private:
  friend struct detail::Access;
  std::shared_ptr<const detail::Preset> preset_;
};

/// The text of a schema file.
[[nodiscard]] std::string to_json(const Sequence::Schema& schema);

}  // namespace amortix
