// The groups are the candidates. With y_iX for "candidate i has the label X":
//
//     overlap        Σ (1 − y_iO) over the candidates that cover a token  ≤  1
//     unique         Σ y_iX over all candidates  ≤  1
//     reference      y_iR  ≤  Σ y_jX over the other candidates
//     continuation   y_iC  ≤  Σ y_jX over the candidates that end before i starts
#include "amortix/semantic_roles.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "amortix/error.h"
#include "model/argmax.h"
#include "model/view.h"
#include "tasks/semantic_roles_rules.h"
#include "tasks/spans.h"

namespace amortix {
namespace detail {

class SemanticRolesView final : public View {
 public:
  void bind(const SemanticRolesRules& rules, const SemanticRoles::Problem& problem) {
    rules_ = &rules;
    spans_.bind(problem.spans_);
    clear_groups(rules.schema.scores);
    add_groups(problem.scores_, static_cast<int>(rules.labels.size()));
    add_own_rows(problem);
    uses_.resize(rules.labels.size());
  }

  void list_task_rows(std::vector<RowKey>& keys) const override {
    for (const int token : spans_.crowded_tokens()) keys.push_back({kOverlap, token});
    for (int label = 0; label < std::ssize(rules_->labels); ++label) {
      const auto& rule = rules_->labels[label];
      if (rule.unique && candidates() > 1) keys.push_back({kUnique, 0, label});
      for (int i = 0; rule.refers_to >= 0 && i < candidates(); ++i) keys.push_back({kReference, i, label});
      for (int i = 0; rule.continues >= 0 && i < candidates(); ++i) keys.push_back({kContinuation, i, label});
    }
  }

  void find_violated_task_rows(Labels labels, std::vector<RowKey>& keys) const override {
    std::span<int> named = gather_others(labels, rules_->harmless, named_);
    for (const int i : named) {
      Uses& uses = uses_[labels[i]];
      uses = {uses.count + 1, std::min(uses.first_end, spans_[i].end)};
    }
    for (const int i : named) {
      const int label = labels[i];
      const auto [unique, referent, continued] = rules_->labels[label];
      if (uses_[label].count > (unique ? 1 : candidates())) keys.push_back({kUnique, 0, label});
      if (referent >= 0 && uses_[referent].count == (referent == label ? 1 : 0))
        keys.push_back({kReference, i, label});
      if (continued >= 0 && uses_[continued].first_end > spans_[i].start)
        keys.push_back({kContinuation, i, label});
    }
    for (const int i : named) uses_[labels[i]] = {};

    if (rules_->harmless < 0) named = gather_others(labels, rules_->no_role, named_);
    spans_.each_overlap(named, [&](int token) { keys.push_back({kOverlap, token}); });
  }

  void write_task_row(RowKey key, Rows& rows) const override {
    const auto [rule, subject, label] = key;
    if (rule == kOverlap) return spans_.write_overlap_row(subject, rules_->no_role, rows);
    for (int j = 0; j < candidates(); ++j) {
      if (rule == kUnique || j == subject) {
        rows.add(j, label, 1);
      } else if (rule == kReference) {
        rows.add(j, rules_->labels[label].refers_to, -1);
      } else if (spans_[j].end <= spans_[subject].start) {
        rows.add(j, rules_->labels[label].continues, -1);
      }
    }
    rows.close_at_most(rule == kUnique ? 1 : 0);
  }

  void write_coarse_parts(std::vector<Part>& parts) const override {
    parts.clear();
    for (auto& cluster : spans_.clusters()) parts.push_back({"cluster", std::move(cluster)});
  }

  [[nodiscard]] std::string describe_task_row(RowKey key) const override {
    const auto [rule, subject, label] = key;
    const auto& names = rules_->schema.labels;
    switch (rule) {
      case kOverlap:
        return fmt::format("overlap: only one span that covers token {} may have a role", subject);
      case kUnique:
        return fmt::format("unique: only one span may be {}", names[label]);
      case kReference:
        return fmt::format("reference: {} on candidate {} needs another span to be {}", names[label], subject,
                           names[rules_->labels[label].refers_to]);
      default:
        return fmt::format("continuation: {} on candidate {} needs an earlier span to be {}", names[label],
                           subject, names[rules_->labels[label].continues]);
    }
  }

  [[nodiscard]] std::string_view group_kind(int /*group*/) const override { return "candidate"; }
  [[nodiscard]] std::string group_name(int group) const override {
    return fmt::format("candidate {}", group);
  }
  [[nodiscard]] std::string label_name(int /*group*/, int label) const override {
    return rules_->schema.labels[label];
  }

 private:
  // A key holds the token (overlap) or the candidate, and then the label.
  static constexpr int kOverlap = 0;
  static constexpr int kUnique = 1;
  static constexpr int kReference = 2;
  static constexpr int kContinuation = 3;

  struct Uses {
    int count = 0;
    int first_end = std::numeric_limits<int>::max();
  };

  [[nodiscard]] int candidates() const { return spans_.size(); }

  const SemanticRolesRules* rules_ = nullptr;
  Spans spans_;

  // Scratch for `find_violated`, which leaves `uses_` blank again.
  mutable std::vector<Uses> uses_;
  mutable std::vector<int> named_;
};

}  // namespace detail

int SemanticRoles::Problem::add_candidate(int start, int end, Scores scores) {
  add_candidates(std::array{start, end}, scores);
  return candidates() - 1;
}

void SemanticRoles::Problem::add_candidates(std::span<const int> spans, Scores scores) {
  if (spans.size() % 2 != 0) throw Error{"candidates: each needs a start and an end"};
  const int count = static_cast<int>(spans.size() / 2);
  for (int i = 0; i < count; ++i)
    detail::validate_span("candidates", candidates() + i, {spans[2 * i], spans[2 * i + 1]});
  scores_.add(scores, count);
  for (int i = 0; i < count; ++i) spans_.push_back({spans[2 * i], spans[2 * i + 1]});
}

void SemanticRoles::Problem::clear() {
  clear_rows();
  scores_.clear();
  spans_.clear();
}

SemanticRoles::SemanticRoles(Schema schema)
    : rules_{std::make_shared<const detail::SemanticRolesRules>(std::move(schema))} {}

const SemanticRoles::Schema& SemanticRoles::schema() const { return rules_->schema; }

const detail::View& SemanticRoles::view(const Problem& problem, detail::ViewSlot& slot) const {
  auto& view = detail::reuse_view<detail::SemanticRolesView>(slot);
  view.bind(*rules_, problem);
  return view;
}

void SemanticRoles::unpack(const detail::View& /*view*/, std::span<const int> labels, Answer& answer) {
  answer.roles.assign(labels.begin(), labels.end());
}

std::vector<int> SemanticRoles::pack(const detail::View& /*view*/, const Answer& answer) {
  return answer.roles;
}

}  // namespace amortix
