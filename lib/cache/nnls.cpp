#include "cache/nnls.h"

#include <Eigen/QR>
#include <algorithm>
#include <vector>

namespace amortix::detail {
namespace {

constexpr double kSmallestGradient = 1e-14;
constexpr Eigen::Index kIterationsPerUnknown = 3;
constexpr std::int64_t kWorkPerFactorisation = 500;

/// Moves x towards the least-squares solution on the `free` columns, and drops each column that
/// reaches zero on the way.
void descend(const Eigen::MatrixXd& a, const Eigen::VectorXd& b, std::vector<Eigen::Index>& free,
             Eigen::VectorXd& x, std::int64_t& work) {
  while (!free.empty()) {
    const Eigen::Index count = std::ssize(free);
    work += kWorkPerFactorisation + a.rows() * count * (count + 4);
    const Eigen::MatrixXd columns = a(Eigen::all, free);
    const Eigen::VectorXd target = columns.colPivHouseholderQr().solve(b);

    double share = 1;
    Eigen::Index blocking = -1;
    for (Eigen::Index i = 0; i < count; ++i) {
      if (target[i] > 0) continue;
      const double reach = x[free[i]] > 0 ? x[free[i]] / (x[free[i]] - target[i]) : 0;
      if (reach > share) continue;
      share = reach;
      blocking = free[i];
    }
    for (Eigen::Index i = 0; i < count; ++i)
      x[free[i]] = std::max(0.0, x[free[i]] + share * (target[i] - x[free[i]]));
    if (blocking < 0) return;
    x[blocking] = 0;
    std::erase(free, blocking);
  }
}

}  // namespace

Eigen::VectorXd nonnegative_least_squares(const Eigen::MatrixXd& a, const Eigen::VectorXd& b,
                                          std::int64_t budget, std::int64_t& work) {
  Eigen::VectorXd x = Eigen::VectorXd::Zero(a.cols());
  std::vector<Eigen::Index> free;
  const Eigen::Index rank = std::min(a.rows(), a.cols());
  for (Eigen::Index left = kIterationsPerUnknown * rank;
       left > 0 && work <= budget && std::ssize(free) < rank; --left) {
    work += a.size();
    const Eigen::VectorXd residual = b - a * x;
    Eigen::VectorXd gradient = a.transpose() * residual;
    for (const Eigen::Index column : free) gradient[column] = 0;
    Eigen::Index steepest = 0;
    if (!(gradient.maxCoeff(&steepest) > kSmallestGradient)) break;
    free.push_back(steepest);
    descend(a, b, free, x, work);
    if (x[steepest] == 0) break;  // The gradient was only a rounding error.
  }
  return x;
}

}  // namespace amortix::detail
