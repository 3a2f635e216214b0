#include "amortix/semantic_roles.h"

#include <algorithm>
#include <array>
#include <utility>

#include "amortix/error.h"
#include "constraints/counts.h"
#include "constraints/overlap.h"
#include "constraints/prerequisites.h"
#include "model/preset.h"
#include "tasks/label_list.h"
#include "tasks/rules_preset.h"

namespace amortix {
namespace detail {
namespace {

constexpr std::string_view kCandidates = "candidates";

class SemanticRolesPreset final : public Preset {
 public:
  explicit SemanticRolesPreset(SemanticRoles::Schema given) : schema{std::move(given)} {
    const LabelList labels{"labels", schema.labels};
    if (schema.labels.empty()) throw Error{"labels: at least one label is needed"};
    if (schema.no_role.empty()) throw Error{"no_role: missing; it names the label of a span without a role"};
    kinds = {{"candidate", kCandidates, "roles", ItemKind::Shape::span, schema.labels,
              labels.index("no_role", schema.no_role)}};
    score_kind = schema.scores;
    std::vector<bool> unique(labels.size());
    for (const std::string& name : schema.unique) unique[labels.index("unique", name)] = true;
    for (int label = 0; label < labels.size(); ++label) {
      if (unique[label])
        counts_.push_back({label, {.upper = 1}, "unique: only one span may be " + schema.labels[label], 2});
    }
    needs_ = {labels.targets("references", schema.references),
              labels.targets("continuations", schema.continuations)};
    rules_.compile(schema.rules, {"role"}, /*has_spans=*/true, *this);
  }

  void unpack(const Instance& instance, Labels labels, Result& answer) const override {
    static_cast<SemanticRoles::Answer&>(answer).roles.assign(
        labels.begin(), labels.begin() + (labels.empty() ? 0 : instance.decisions));
  }

  [[nodiscard]] std::vector<int> pack(const Instance& /*instance*/, const Result& answer) const override {
    return static_cast<const SemanticRoles::Answer&>(answer).roles;
  }

  const SemanticRoles::Schema schema;

 private:
  void add_constraints(Instance& instance) const override {
    const ItemList& candidates = instance.lists[0];
    instance.add<Overlap>(candidates, Overlap::Settings{.not_blank = "have a role", .by_cluster = true});
    instance.add<Counts>(candidates, counts_, /*coupling=*/false);
    instance.add<Prerequisites>(candidates, needs_, /*coupling=*/false);
    rules_.add_to(instance);
  }

  std::vector<Counts::Count> counts_;
  Prerequisites::Needs needs_;
  AddedRules rules_;
};

}  // namespace
}  // namespace detail

int SemanticRoles::Problem::add_candidate(int start, int end, Scores scores) {
  return data_.write().lists[0].add_spans(detail::kCandidates, std::array{start, end}, scores);
}

void SemanticRoles::Problem::add_candidates(std::span<const int> spans, Scores scores) {
  data_.write().lists[0].add_spans(detail::kCandidates, spans, scores);
}

int SemanticRoles::Problem::candidates() const { return data_.read().lists[0].scores.rows(); }
int SemanticRoles::Problem::start(int candidate) const {
  return data_.read().lists[0].spans.at(candidate).start;
}
int SemanticRoles::Problem::end(int candidate) const { return data_.read().lists[0].spans.at(candidate).end; }

SemanticRoles::SemanticRoles(Schema schema)
    : preset_{std::make_shared<detail::SemanticRolesPreset>(std::move(schema))} {}

SemanticRoles SemanticRoles::with_rules(std::string_view text) const {
  return detail::with_rules(*this, text);
}

const SemanticRoles::Schema& SemanticRoles::schema() const {
  return static_cast<const detail::SemanticRolesPreset&>(*preset_).schema;
}

}  // namespace amortix
