#pragma once

#include <string>

#include "amortix/options.h"
#include "model/instance.h"

namespace amortix::detail {

/// A report of the components, classes and coupling rows that the options give one problem.
[[nodiscard]] std::string inspect(const Instance& instance, const Options& options);

}  // namespace amortix::detail
