#pragma once

#include <string>

#include "model/instance.h"
#include "solver/worker.h"

namespace amortix::detail {

/// A report of the components, classes and coupling rows that the worker's options give one problem, and of
/// how the worker solves it.
[[nodiscard]] std::string inspect(const Instance& instance, Worker& worker);

}  // namespace amortix::detail
