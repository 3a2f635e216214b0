#include "bench/plain_glpk.h"

#include <glpk.h>

#include <cmath>
#include <numeric>
#include <stdexcept>

namespace amortix::bench {

PlainGlpk::PlainGlpk(const detail::Structure& structure)
    : lp_{glp_create_prob(), glp_delete_prob}, forbidden_(structure.layout.variables()) {
  const detail::Layout& layout = structure.layout;
  if (layout.variables() == 0) {
    infeasible_ = !structure.allows({});
    return;
  }
  glp_set_obj_dir(lp_.get(), GLP_MAX);
  glp_add_cols(lp_.get(), layout.variables());
  for (int j = 1; j <= layout.variables(); ++j) glp_set_col_kind(lp_.get(), j, GLP_BV);

  std::vector<int> columns;  // GLPK counts from 1, and skips the first element
  std::vector<double> values;
  for (int g = 0; g < layout.groups(); ++g) {
    columns.resize(layout.size(g) + 1);
    std::iota(columns.begin(), columns.end(), layout.variable(g, 0));
    values.assign(columns.size(), 1);
    add_row(columns, values, 1, 1);
  }
  for (int r = 0; r < structure.rows.size(); ++r) {
    const detail::Row row = structure.rows[r];
    columns.resize(1);
    values.resize(1);
    for (const detail::Term& term : row.terms) {
      columns.push_back(layout.variable(term.group, term.label) + 1);
      values.push_back(term.coefficient);
    }
    add_row(columns, values, row.lower, row.upper);
  }
}

void PlainGlpk::add_row(const std::vector<int>& columns, const std::vector<double>& values, double lower,
                        double upper) {
  const int row = glp_add_rows(lp_.get(), 1);
  glp_set_mat_row(lp_.get(), row, static_cast<int>(columns.size()) - 1, columns.data(), values.data());
  const int two_sided = lower == upper ? GLP_FX : GLP_DB;
  const int one_sided = std::isinf(lower) ? GLP_UP : GLP_LO;
  glp_set_row_bnds(lp_.get(), row, std::isinf(upper - lower) ? one_sided : two_sided, lower, upper);
}

std::optional<double> PlainGlpk::maximise(detail::Objective scores) {
  if (scores.empty()) return infeasible_ ? std::nullopt : std::optional{0.0};
  glp_prob* lp = lp_.get();
  const int columns = static_cast<int>(scores.size());
  for (int j = 0; j < columns; ++j) {
    const bool forbidden = scores[j] == kForbidden;
    glp_set_obj_coef(lp, j + 1, forbidden ? 0 : scores[j]);
    if (forbidden != forbidden_[j])
      glp_set_col_bnds(lp, j + 1, forbidden ? GLP_FX : GLP_DB, 0, forbidden ? 0 : 1);
    forbidden_[j] = forbidden;
  }

  glp_smcp simplex;
  glp_init_smcp(&simplex);
  simplex.msg_lev = GLP_MSG_OFF;
  if (glp_simplex(lp, &simplex) != 0) throw std::runtime_error{"GLPK's simplex failed"};
  if (glp_get_status(lp) != GLP_OPT) return std::nullopt;

  glp_iocp branching;
  glp_init_iocp(&branching);
  branching.msg_lev = GLP_MSG_OFF;
  bool integral = true;
  for (int j = 1; j <= columns && integral; ++j) {
    const double value = glp_get_col_prim(lp, j);
    integral = std::abs(value - std::round(value)) <= branching.tol_int;
  }
  if (integral) return glp_get_obj_val(lp);
  if (glp_intopt(lp, &branching) != 0) throw std::runtime_error{"GLPK's branch and bound failed"};
  if (glp_mip_status(lp) != GLP_OPT) return std::nullopt;
  return glp_mip_obj_val(lp);
}

}  // namespace amortix::bench
