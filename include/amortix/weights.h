// A linear model. The score of a label is the sum, over its part's features, of the feature's value
// times the weight of that feature for that label.
#pragma once

#include <concepts>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace amortix {

namespace detail {
struct WeightTable;
}

/// One input of the linear model, such as "the word is capitalised", with its value.
struct Feature {
  /// Makes a feature that is identified by a number of your choice.
  template <std::integral Id>
  explicit Feature(Id id, double value = 1)
      : id{static_cast<std::uint64_t>(id)}, value{static_cast<float>(value)} {}

  /// Makes a feature that is identified by a name, which is hashed to a number.
  explicit Feature(std::string_view name, double value = 1);

  std::uint64_t id;  ///< Features with the same id share their weights.
  float value;       ///< The number that those weights are multiplied by.
};

/// The features of one part: an entity, a pair, a candidate, a token, a tuple or a variable.
using Features = std::vector<Feature>;

/// A trained linear model, from `train` or `read_weights`. The score of a label is the sum, over its part's
/// features, of the feature's value times its weight for that label. It is immutable and cheap to copy.
class Weights {
 public:
  /// Returns a score for each label of the entity, candidate or token that has these features. A variable of
  /// a `Model` gets one gain, which you negate if the model minimises. A feature that training never saw adds
  /// nothing, and the list is empty if training saw no such part.
  [[nodiscard]] std::vector<double> scores(std::span<const Feature> features) const;

  /// Returns a score for each relation label of the pair of entities that has these features.
  [[nodiscard]] std::vector<double> relation_scores(std::span<const Feature> features) const;

  /// Returns the scores of a rules task's tuple that has these features. `predicate` is from
  /// `Rules::predicate`.
  [[nodiscard]] std::vector<double> scores(std::span<const Feature> features, int predicate) const;

  /// Returns the learnt scores to add to `Sequence::Schema::transitions`, in the same layout. The list is
  /// empty unless the schema had transitions in training.
  [[nodiscard]] std::vector<std::vector<double>> transitions() const;

  /// Returns the schema of the training examples as JSON. It is empty if they were problems of a `Model`.
  [[nodiscard]] const std::string& schema() const;

  /// Writes the weights to a file for `read_weights`. The file is replaced at once, or not at all.
  void save(const std::filesystem::path& path) const;

 private:
  friend struct detail::WeightTable;
  Weights() = default;

  std::shared_ptr<const detail::WeightTable> table_;
};

/// Reads a file that `Weights::save` has written. Throws `Error` if it is damaged or holds something else.
[[nodiscard]] Weights read_weights(const std::filesystem::path& path);

}  // namespace amortix
