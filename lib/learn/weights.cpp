#include "amortix/weights.h"

#include <fmt/core.h>

#include <cmath>

#include "amortix/error.h"
#include "base/hash.h"
#include "learn/weight_table.h"

namespace amortix {
namespace {

constexpr std::size_t kMostWeights = 1'000'000'000;

std::vector<double> scores_in(const detail::WeightTable& table, int list, std::span<const Feature> features) {
  const auto& [width, offsets] = table.lists.at(list);
  std::vector<double> scores(width);
  for (const auto [id, value] : features) {
    const auto found = offsets.find(id);
    if (found == offsets.end()) continue;
    for (int label = 0; label < width; ++label) scores[label] += value * table.values[found->second + label];
  }
  return scores;
}

}  // namespace

std::uint32_t detail::WeightTable::place(int list, std::uint64_t id) {
  auto& [width, offsets] = lists.at(list);
  if (const auto found = offsets.find(id); found != offsets.end()) return found->second;
  if (values.size() + width > kMostWeights)
    throw Error{fmt::format("the features and labels need more than {} weights", kMostWeights)};
  values.resize(values.size() + width);
  return offsets.emplace(id, values.size() - width).first->second;
}

Weights detail::WeightTable::finish() && {
  Weights weights;
  weights.table_ = std::make_shared<const WeightTable>(std::move(*this));
  return weights;
}

Feature::Feature(std::string_view name, double value) : Feature{detail::hash_of(name), value} {}

std::vector<double> Weights::scores(std::span<const Feature> features) const {
  return scores_in(*table_, 0, features);
}

std::vector<double> Weights::relation_scores(std::span<const Feature> features) const {
  return scores(features, 1);
}

std::vector<double> Weights::scores(std::span<const Feature> features, int predicate) const {
  const bool is_known = predicate >= 0 && predicate < (table_->has_steps ? 1 : std::ssize(table_->lists));
  return is_known ? scores_in(*table_, predicate, features) : std::vector<double>{};
}

std::vector<std::vector<double>> Weights::transitions() const {
  if (!table_->has_steps) return {};
  const std::vector<double> flat = scores_in(*table_, 1, Features{Feature{detail::kConstantFeature}});
  std::vector<std::vector<double>> rows;
  const int tags = table_->lists[0].width;
  for (auto row = flat.begin(); row != flat.end(); row += tags) rows.emplace_back(row, row + tags);
  return rows;
}

const std::string& Weights::schema() const { return table_->schema; }

}  // namespace amortix
