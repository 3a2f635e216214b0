// Both cone conditions look for weights z by non-negative least squares. That search is trusted with
// nothing: the weights are a certificate, which `certifies` checks on the original numbers.
#include <algorithm>
#include <cmath>

#include "cache/conditions.h"
#include "cache/nnls.h"

namespace amortix::detail {
namespace {

// With a larger residual the query is not in the cone, even if y is optimal.
constexpr double kLargestResidual = 1e-8;
constexpr std::int64_t kWorkPerSystem = 400;

/// P z against q, for the entries whose bans the query keeps and the variables that it allows. Each
/// column is scaled to the query's loss and each row to 1, so that masks do not drown the rest.
struct System {
  System(const Leads& query, std::span<const Entry> entries, std::int64_t& work) {
    std::vector<int> variables;
    for (int j = 0; j < std::ssize(query.values); ++j) {
      if (query.values[j] != kInfinity) variables.push_back(j);
    }
    for (const Entry& entry : entries) {
      const auto allowed = [&](int j) { return entry.leads.values[j] != kInfinity; };
      if (!std::ranges::all_of(variables, allowed)) continue;
      columns.push_back(&entry.leads);
      units.push_back(entry.leads.loss > 0 && query.loss > 0 ? query.loss / entry.leads.loss : 1);
    }
    if (columns.empty()) return;
    p.resize(std::ssize(variables), std::ssize(columns));
    q.resize(p.rows());
    row_scales.resize(p.rows());
    work += kWorkPerSystem + 4 * (p.size() + p.rows());
    Eigen::Index rows = 0;
    for (const int j : variables) {
      double scale = std::abs(query.values[j]);
      for (Eigen::Index k = 0; k < p.cols(); ++k) {
        p(rows, k) = units[k] * columns[k]->values[j];
        scale = std::max(scale, std::abs(p(rows, k)));
      }
      if (scale == 0) continue;  // The leads of y's own variables are all 0.
      p.row(rows) /= scale;
      q[rows] = query.values[j] / scale;
      row_scales[rows++] = scale;
    }
    p.conservativeResize(rows, Eigen::NoChange);
    q.conservativeResize(rows);
    row_scales.conservativeResize(rows);
  }

  std::vector<const Leads*> columns;
  std::vector<double> units;
  Eigen::MatrixXd p;
  Eigen::VectorXd q;
  Eigen::VectorXd row_scales;
};

bool certifies(const Layout& layout, const Leads& query, const System& system, const Eigen::VectorXd& z) {
  if (query.loss == 0) return true;
  std::vector<double> mixed(query.values.size());
  double certified_loss = 0;
  for (Eigen::Index k = 0; k < z.size(); ++k) {
    const double weight = z[k] * system.units[k];
    if (!(weight > 0)) continue;
    certified_loss += weight * system.columns[k]->loss;
    for (std::size_t j = 0; j < mixed.size(); ++j) {
      // A variable that trails y by more than y's whole loss is in no better labelling. Leaving it
      // out keeps the rounding of a mask from counting.
      if (query.values[j] <= query.loss) mixed[j] += weight * system.columns[k]->values[j];
    }
  }
  return certified_loss <= query.most_certified_loss() &&
         shortfall(layout, mixed, 1, query) <= kTolerance * query.loss;
}

}  // namespace

bool in_cone(const Layout& layout, const Leads& query, std::span<const Entry> entries, std::int64_t budget,
             std::int64_t& work) {
  const System system{query, entries, work};
  if (system.columns.empty()) return false;
  const Eigen::VectorXd z = nonnegative_least_squares(system.p, system.q, budget, work);
  const Eigen::VectorXd residual = system.p * z - system.q;
  return residual.norm() <= kLargestResidual && certifies(layout, query, system, z);
}

bool dominates_cone(const Layout& layout, const Leads& query, std::span<const Entry> entries,
                    std::int64_t budget, std::int64_t& work) {
  const System system{query, entries, work};
  if (system.columns.empty()) return false;
  // The shortest z with G z ≥ h follows from the residual r of the non-negative least squares
  // [Gᵀ; hᵀ] u ≈ (0, …, 0, 1), as z = −r_head / r_last; there is none if r = 0. Here G = [−P; I].
  const Eigen::Index unknowns = system.p.cols();
  const Eigen::Index rows = system.p.rows();
  const double slack = kTolerance * query.loss / (2 * layout.groups());
  Eigen::MatrixXd dual = Eigen::MatrixXd::Zero(unknowns + 1, rows + unknowns);
  dual.topLeftCorner(unknowns, rows) = -system.p.transpose();
  dual.topRightCorner(unknowns, unknowns).setIdentity();
  dual.row(unknowns).head(rows) =
      -(system.q.array() + (slack / system.row_scales.array()).min(1.0)).transpose();
  const Eigen::VectorXd last = Eigen::VectorXd::Unit(unknowns + 1, unknowns);
  const Eigen::VectorXd residual = dual * nonnegative_least_squares(dual, last, budget, work) - last;
  if (!(residual[unknowns] < -kLargestResidual)) return false;
  return certifies(layout, query, system, residual.head(unknowns) / -residual[unknowns]);
}

}  // namespace amortix::detail
