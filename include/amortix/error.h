#pragma once

#include <stdexcept>

namespace amortix {

/// The exception for bad input, such as a faulty schema, problem, file or option. Its message says where and
/// why. An infeasible problem or a time limit is no error, and is reported as a `Status`.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace amortix
