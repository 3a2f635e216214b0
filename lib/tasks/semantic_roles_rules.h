#pragma once

#include <vector>

#include "amortix/semantic_roles.h"

namespace amortix::detail {

/// A semantic-role schema, checked and turned into indices.
struct SemanticRolesRules {
  struct Label {
    bool unique = false;
    int refers_to = -1;
    int continues = -1;
  };

  explicit SemanticRolesRules(SemanticRoles::Schema given);

  SemanticRoles::Schema schema;
  int no_role = 0;
  int harmless = -1;  ///< `no_role`, unless a rule names it.
  std::vector<Label> labels;
};

}  // namespace amortix::detail
