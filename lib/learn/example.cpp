#include "learn/example.h"

#include <fmt/core.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

#include "amortix/error.h"
#include "amortix/train.h"
#include "model/checker.h"

namespace amortix {
namespace detail {

namespace {

/// Calls `visit(label, block)` for a row's labels, a few at a time: a block of that size stays in registers.
template <class Visit>
void in_blocks(int width, const Visit& visit) {
  int label = 0;
  for (; label + 6 <= width; label += 6) visit(label, Eigen::Array<double, 6, 1>{});
  for (; label + 4 <= width; label += 4) visit(label, Eigen::Array<double, 4, 1>{});
  for (; label < width; ++label) visit(label, Eigen::Array<double, 1, 1>{});
}

void validate_features(const std::vector<ScoreRow>& rows, std::span<const Features> features) {
  if (const auto given = std::ranges::count_if(rows, &ScoreRow::given); given != std::ssize(features)) {
    throw Error{fmt::format("expected {} lists of features, one for each part, but found {}", given,
                            features.size())};
  }
  for (std::size_t r = 0; r < features.size(); ++r) {
    for (const auto [id, value] : features[r]) {
      if (!std::isfinite(value)) throw Error{fmt::format("features[{}]: {} is not a finite value", r, value)};
    }
  }
}

}  // namespace

void Example::score(std::span<const double> weights, std::vector<double>& scores) const {
  scores.assign(variables, 0);
  for (std::size_t r = 0; r < rows.size(); ++r) {
    in_blocks(rows[r].width, [&]<class Block>(int label, Block sum) {
      sum.setZero();
      for (const auto [offset, value] : features(r))
        sum += double{value} * Block::Map(&weights[offset + label]);
      for (int i = 0; i < sum.size(); ++i) scores[rows[r].variable(label + i)] = sum[i];
    });
  }
}

void Example::add(std::span<const double> amounts, std::span<double> weights) const {
  for (std::size_t r = 0; r < rows.size(); ++r) {
    in_blocks(rows[r].width, [&]<class Block>(int label, Block amount) {
      for (int i = 0; i < amount.size(); ++i) amount[i] = amounts[rows[r].variable(label + i)];
      if ((amount == 0).all()) return;
      for (const auto [offset, value] : features(r))
        Block::Map(&weights[offset + label]) += double{value} * amount;
    });
  }
}

void Example::clear(std::span<double> weights) const {
  for (std::size_t r = 0; r < rows.size(); ++r) {
    in_blocks(rows[r].width, [&]<class Block>(int label, const Block&) {
      for (const Entry& entry : features(r)) Block::Map(&weights[entry.offset + label]).setZero();
    });
  }
}

Difference::Difference(const Instance& instance, Labels gold, Labels labels) {
  for (int g = 0; g < std::ssize(gold); ++g) {
    if (labels[g] == gold[g]) continue;
    swaps.push_back({instance.layout.variable(g, gold[g]), instance.layout.variable(g, labels[g])});
    const Objective scores = instance.layout.of(instance.scores, g);
    const double own = scores[gold[g]] == kForbidden ? 0 : scores[gold[g]];
    loss += (g < instance.decisions ? 1 : 0) + (scores[labels[g]] - own);
  }
}

}  // namespace detail

Examples::Examples() : set_{std::make_unique<detail::ExampleSet>()} {}
Examples::Examples(Examples&& other) noexcept = default;
Examples& Examples::operator=(Examples&& other) noexcept = default;
Examples::~Examples() = default;

std::size_t Examples::size() const { return set_->examples.size(); }

std::vector<std::string> Examples::add_example(std::shared_ptr<const detail::Preset> preset,
                                               detail::ProblemPointer problem,
                                               std::span<const Features> features, const Result& gold,
                                               const std::function<std::string()>& schema) {
  const detail::Instance& instance = detail::load({*preset, problem.read()}, set_->instance);
  if (preset->table_kinds > 0 || (instance.lists.empty() && instance.tables.size() > 0))
    throw Error{"these weights cannot score a problem's own tables; train those by a loss of amortix.torch"};
  detail::Example example{std::move(preset), std::move(problem), instance.preset->labels_of(instance, gold)};
  if (size() > 0 && example.preset != set_->examples.back().preset && schema() != set_->weights.schema)
    throw Error{"the example has another schema than the earlier ones"};
  for (const auto& constraint : instance.constraints) {
    if (std::ssize(example.gold) == instance.layout.groups()) constraint->complete_gold(example.gold);
  }
  std::vector<std::string> broken = detail::check(instance, example.gold);
  if (std::ranges::count(example.gold, detail::kNoLabel) > 0)
    throw Error{fmt::format("{}: the gold answer must have exactly one of its variables at 1", broken[0])};
  example.variables = instance.layout.variables();
  example.rows = example.preset->score_rows(instance);
  detail::WeightTable& table = set_->weights;
  detail::validate_features(example.rows, features);

  const Features constant{Feature{detail::kConstantFeature}};
  for (std::size_t r = 0; r < example.rows.size(); ++r) {
    const detail::ScoreRow& row = example.rows[r];
    if (row.width > 0) {
      table.lists.resize(std::max<std::size_t>(table.lists.size(), row.list + 1));
      table.lists[row.list].width = row.width;
      table.has_steps |= !row.given;
      for (const auto [id, value] : row.given ? features[r] : constant)
        example.entries.push_back({table.place(row.list, id), value});
    }
    example.starts.push_back(example.entries.size());
  }
  if (size() == 0) table.schema = schema();
  set_->examples.push_back(std::move(example));
  return broken;
}

}  // namespace amortix
