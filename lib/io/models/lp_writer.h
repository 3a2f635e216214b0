#pragma once

#include <string>

#include "model/instance.h"

namespace amortix::detail {

/// The text of an LP file with all rows of all constraints. amortix/export.h has the public form.
[[nodiscard]] std::string to_lp(const Instance& instance);

}  // namespace amortix::detail
