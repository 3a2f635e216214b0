#include "tasks/semantic_roles_rules.h"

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
  for (const auto& [name, base] : schema.references) {
    const std::string key = "references." + name;
    labels[list.index(key, name)].refers_to = list.index(key, base);
  }
  for (const auto& [name, base] : schema.continuations) {
    const std::string key = "continuations." + name;
    labels[list.index(key, name)].continues = list.index(key, base);
  }
}

}  // namespace amortix::detail
