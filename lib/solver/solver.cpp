#include "amortix/solver.h"

#include <fmt/core.h>

#include <algorithm>
#include <ostream>

#include "solver/pipeline.h"

namespace amortix {

Solver::Solver(const Options& options) : pipeline_{std::make_unique<detail::Pipeline>(options)} {}
Solver::Solver(Solver&& other) noexcept = default;
Solver& Solver::operator=(Solver&& other) noexcept = default;
Solver::~Solver() = default;

std::span<const int> Solver::run(const detail::View& view, Result& result) {
  return pipeline_->solve(view, result);
}

void Solver::run_best(const detail::View& view, int count,
                      const std::function<void(const Result&, std::span<const int>)>& give) {
  pipeline_->solve_best(view, count, give);
}

Statistics Solver::statistics() const {
  Statistics statistics = pipeline_->statistics();
  statistics.solve_seconds = std::chrono::duration<double>(elapsed_).count();
  return statistics;
}

std::ostream& operator<<(std::ostream& out, const Statistics& statistics) {
  out << fmt::format(
      "{} problem{} solved in {:.3g} s; the constraints changed {}; {} solver call{} made, {} saved",
      statistics.problems, statistics.problems == 1 ? "" : "s", statistics.solve_seconds, statistics.changed,
      statistics.solver_calls, statistics.solver_calls == 1 ? "" : "s",
      std::max<std::int64_t>(statistics.problems - statistics.solver_calls, 0));
  for (const auto& [status, count] : statistics.status) {
    if (status != Status::optimal && count > 0) out << fmt::format("; {} {}", count, to_string(status));
  }
  return out;
}

}  // namespace amortix
