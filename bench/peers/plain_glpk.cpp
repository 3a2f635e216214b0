#include "bench/peers/plain_glpk.h"

#include <glpk.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace amortix::bench {

PlainGlpk::PlainGlpk(const FlatProgram& program)
    : lp_{glp_create_prob(), glp_delete_prob}, lower_(program.columns(), 0), upper_(program.columns(), 1) {
  glp_prob* lp = lp_.get();
  glp_set_obj_dir(lp, GLP_MAX);
  if (program.columns() > 0) glp_add_cols(lp, program.columns());
  for (int j = 1; j <= program.columns(); ++j) glp_set_col_kind(lp, j, GLP_BV);
  std::vector<int> indices;  // GLPK counts from 1, and skips the first element
  std::vector<double> values;
  for (const FlatProgram::Row& row : program.rows) {
    indices.assign(1, 0);
    for (const int column : row.columns) indices.push_back(column + 1);
    values.assign(1, 0);
    values.insert(values.end(), row.values.begin(), row.values.end());
    const int i = glp_add_rows(lp, 1);
    glp_set_mat_row(lp, i, static_cast<int>(row.columns.size()), indices.data(), values.data());
    const int two_sided = row.lower == row.upper ? GLP_FX : GLP_DB;
    const int one_sided = std::isinf(row.lower) ? GLP_UP : GLP_LO;
    glp_set_row_bnds(lp, i, std::isinf(row.upper - row.lower) ? one_sided : two_sided, row.lower, row.upper);
  }
}

std::optional<double> PlainGlpk::maximise(const FlatProgram::Objective& objective, double seconds) {
  const double infeasible = std::nan("");
  glp_prob* lp = lp_.get();
  const int columns = static_cast<int>(objective.costs.size());
  glp_set_obj_coef(lp, 0, objective.constant);
  for (int j = 0; j < columns; ++j) {
    const int lower = objective.lower[j];
    const int upper = objective.upper[j];
    if (lower > upper) return infeasible;
    glp_set_obj_coef(lp, j + 1, objective.costs[j]);
    if (lower != lower_[j] || upper != upper_[j])
      glp_set_col_bnds(lp, j + 1, lower == upper ? GLP_FX : GLP_DB, lower, upper);
    lower_[j] = lower;
    upper_[j] = upper;
  }

  glp_smcp simplex;
  glp_init_smcp(&simplex);
  simplex.msg_lev = GLP_MSG_OFF;
  if (glp_simplex(lp, &simplex) != 0) throw std::runtime_error{"GLPK's simplex failed"};
  if (glp_get_status(lp) != GLP_OPT) return infeasible;

  glp_iocp branching;
  glp_init_iocp(&branching);
  branching.msg_lev = GLP_MSG_OFF;
  branching.tm_lim = static_cast<int>(std::clamp(1000 * seconds, 1.0, 1e9));
  bool integral = true;
  for (int j = 1; j <= columns && integral; ++j) {
    const double value = glp_get_col_prim(lp, j);
    integral = std::abs(value - std::round(value)) <= branching.tol_int;
  }
  if (integral) return glp_get_obj_val(lp);
  const int code = glp_intopt(lp, &branching);
  if (code == GLP_ETMLIM) return std::nullopt;
  if (code != 0) throw std::runtime_error{"GLPK's branch and bound failed"};
  return glp_mip_status(lp) == GLP_OPT ? glp_mip_obj_val(lp) : infeasible;
}

}  // namespace amortix::bench
