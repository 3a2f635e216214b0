#pragma once

#include <stdexcept>

namespace amortix {

/// Bad input: a schema, a problem, a file or an option. The message says where and why.
/// Infeasibility and limits are not errors; see `Status`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace amortix
