// The feature templates of `amortix train`. Saved weights rest on them, so they never change: better
// ones are added beside these, under a new name.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "amortix/weights.h"
#include "model/problem_data.h"

namespace amortix::detail {

inline constexpr std::string_view kTemplates = "templates 1";

/// A word in a dependency tree.
struct TreeWord {
  std::string_view lemma;
  std::string_view tag;
  std::string_view morphology;
  std::string_view relation;
  int head;  ///< −1 for the root.
};

using Words = std::span<const std::string>;

[[nodiscard]] Features tag_features(Words words, int token);
[[nodiscard]] Features entity_features(Words words, Span entity);

/// `ends` gives, for each token, the end of the first entity that starts there, or 0.
[[nodiscard]] Features pair_features(Words words, std::span<const Span> entities, std::span<const int> ends,
                                     int head, int tail);
[[nodiscard]] Features role_features(std::span<const TreeWord> tree, int predicate, std::string_view sense,
                                     int token);

}  // namespace amortix::detail
