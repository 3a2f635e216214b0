#pragma once

#include <Eigen/Core>
#include <cstdint>

namespace amortix::detail {

/// Minimises ‖A x − b‖ over x ≥ 0 by the active-set method of Lawson and Hanson, for entries of
/// the order of 1. It adds its operations to `work` and stops once that passes `budget`, so check the result.
[[nodiscard]] Eigen::VectorXd nonnegative_least_squares(const Eigen::MatrixXd& a, const Eigen::VectorXd& b,
                                                        std::int64_t budget, std::int64_t& work);

}  // namespace amortix::detail
