#include "tasks/semantic_roles_rules.h"

#include <algorithm>
#include <utility>

#include "amortix/error.h"
#include "tasks/label_list.h"

namespace amortix::detail {

SemanticRolesRules::SemanticRolesRules(SemanticRoles::Schema given)
    : schema{std::move(given)}, labels(schema.labels.size()) {
  const LabelList list{"labels", schema.labels};
  if (labels.empty()) throw Error{"labels: at least one label is needed"};
  if (schema.no_role.empty()) throw Error{"no_role: missing; it names the label of a span without a role"};
  no_role = list.index("no_role", schema.no_role);
  for (const std::string& name : schema.unique) labels[list.index("unique", name)].unique = true;
  const std::vector<int> referents = list.targets("references", schema.references);
  const std::vector<int> beginnings = list.targets("continuations", schema.continuations);
  for (std::size_t label = 0; label < labels.size(); ++label) {
    labels[label].refers_to = referents[label];
    labels[label].continues = beginnings[label];
  }
  const auto names_it = [this](const Label& label) {
    return label.refers_to == no_role || label.continues == no_role;
  };
  const auto [unique, referent, continued] = labels[no_role];
  if (!unique && referent < 0 && continued < 0 && std::ranges::none_of(labels, names_it)) harmless = no_role;
}

}  // namespace amortix::detail
