#pragma once

#include <string>

#include "amortix/component.h"

namespace amortix::detail {

/// What all copies of a `Component` share. Its address identifies its class.
struct UserComponent {
  std::string name;
  int variables;
  amortix::Component::Oracle oracle;
  Fixing fixing;
};

}  // namespace amortix::detail
