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

/// Known by any number, or by a name, which is hashed to one.
struct Feature {
  template <std::integral Id>
  explicit Feature(Id id, double value = 1)
      : id{static_cast<std::uint64_t>(id)}, value{static_cast<float>(value)} {}
  explicit Feature(std::string_view name, double value = 1);

  std::uint64_t id;
  float value;
};

/// Of one entity, pair, candidate, token or variable.
using Features = std::vector<Feature>;

/// Immutable and cheap to copy. It comes from `train` or from `read_weights`.
class Weights {
 public:
  /// A score for each label of a part; for a variable of a `Model`, its one gain. A feature that training
  /// never saw adds nothing, and the list is empty if it saw no such part.
  [[nodiscard]] std::vector<double> scores(std::span<const Feature> features) const;

  /// The same for a pair of entities.
  [[nodiscard]] std::vector<double> relation_scores(std::span<const Feature> features) const;

  /// The same for a tuple of a rules task. `predicate` is from `Rules::predicate`.
  [[nodiscard]] std::vector<double> scores(int predicate, std::span<const Feature> features) const;

  /// What to add to a sequence's transitions, from × to. Empty unless its schema had some.
  [[nodiscard]] std::vector<std::vector<double>> transitions() const;

  /// The task's schema as JSON; empty for a `Model`.
  [[nodiscard]] const std::string& schema() const;

  /// The file is replaced at once, or not at all.
  void save(const std::filesystem::path& path) const;

 private:
  friend struct detail::WeightTable;
  Weights() = default;

  std::shared_ptr<const detail::WeightTable> table_;
};

/// Throws if the file is damaged or foreign.
[[nodiscard]] Weights read_weights(const std::filesystem::path& path);

}  // namespace amortix
