#include "cache/nnls.h"

#include <doctest/doctest.h>

#include "tests/support/random.h"

namespace amortix::test {
namespace {

constexpr std::int64_t kNoBudget = std::int64_t{1} << 60U;

TEST_CASE("non-negative least squares holds at zero what plain least squares would make negative") {
  // x = (2, −1) fits exactly. With the second at 0, the first minimises (x − 1)² + (x − 2)².
  const Eigen::MatrixXd a{{1, 1}, {1, 0}};
  std::int64_t work = 0;
  const Eigen::VectorXd x = detail::nonnegative_least_squares(a, Eigen::Vector2d{1, 2}, kNoBudget, work);
  CHECK(x[0] == doctest::Approx(1.5));
  CHECK(x[1] == 0);
  CHECK(work > 0);
  CHECK(detail::nonnegative_least_squares(a, Eigen::Vector2d{1, 2}, work - 1, work)[0] == 0);
}

TEST_CASE("non-negative least squares meets the conditions of an optimum, also with repeated columns") {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const int rows = random.between(1, 8), columns = random.between(1, 8);
    Eigen::MatrixXd a(rows, columns);
    Eigen::VectorXd b(rows);
    for (int i = 0; i < rows; ++i) {
      b[i] = 2 * random.uniform() - 1;
      for (int j = 0; j < columns; ++j)
        a(i, j) = j == 2 && seed % 2 == 0 ? a(i, 0) : 2 * random.uniform() - 1;
    }
    std::int64_t work = 0;
    const Eigen::VectorXd x = detail::nonnegative_least_squares(a, b, kNoBudget, work);
    // The problem is convex, so x is optimal if no step that keeps it non-negative lowers the residual.
    for (int j = 0; j < columns; ++j) {
      double slope = 0;
      for (int i = 0; i < rows; ++i) slope += a(i, j) * (a.row(i).dot(x) - b[i]);
      REQUIRE(x[j] >= 0);
      REQUIRE((x[j] > 0 ? std::abs(slope) : -slope) < 1e-9);
    }
  }
}

}  // namespace
}  // namespace amortix::test
