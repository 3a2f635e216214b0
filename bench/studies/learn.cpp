#include "bench/studies/learn.h"

#include <fmt/core.h>

#include <cmath>

#include "base/deadline.h"
#include "bench/report/plots.h"

namespace amortix::bench {
namespace {

constexpr std::array kTrainingEpsilons{0.1, 0.3, 1.0};

}  // namespace

std::vector<Course> learn(const detail::CorpusExamples& corpus, const TrainOptions& options, double seconds,
                          const ShowProgress& progress) {
  std::vector<Course> courses;
  const auto add = [&](const std::string& name, const Options& inference) {
    Course& course = courses.emplace_back(Course{name, false, {}});
    TrainOptions own = options;
    own.inference = inference;
    const detail::Deadline deadline{seconds};
    own.inference.stop = [&deadline] { return deadline.passed(); };
    own.on_pass = [&](const Pass& pass) {
      course.passes.push_back(pass);
      progress(fmt::format("{}: pass {}, gap {:.3g}", name, pass.number, pass.gap));
    };
    course.converged = train(corpus.examples, own).converged;
  };
  const Options plain{.split = Split::whole, .oracle = BaseSolver::glpk, .reuse = std::vector<Condition>{}};
  add("no reuse", plain);
  add("exact reuse", {.split = plain.split, .oracle = plain.oracle, .reuse = {{Condition::dominance}}});
  for (const double epsilon : kTrainingEpsilons)
    add(fmt::format("epsilon {}", epsilon),
        {.split = plain.split, .oracle = plain.oracle, .reuse = plain.reuse, .epsilon = epsilon});
  add("defaults", {});
  return courses;
}

void present(const std::vector<Course>& courses, Report& report) {
  report.add_paragraph("All but the defaults solve whole structures with GLPK. Exact reuse is by dominance.");
  report.add_paragraph("A star marks a run that was stopped before its gap was certified.");
  const auto last_of = [](const Course& course) {
    return course.passes.empty() ? Pass{} : course.passes.back();
  };
  const Pass base = last_of(courses[0]);
  Table table{{"", "passes", "seconds", "x sooner", "solver calls", "% of calls", "primal", "gap"}, 1};
  std::vector<Line> calls;
  std::vector<Line> gaps;
  for (const Course& course : courses) {
    const Pass last = last_of(course);
    const auto own_calls = static_cast<double>(last.solver_calls);
    const double comparable = course.converged && courses[0].converged ? 1 : std::nan("");
    table.rows.push_back({course.inference + (course.converged ? "" : " *"), std::to_string(last.number),
                          figure(last.seconds), figure(comparable * base.seconds / last.seconds),
                          figure(own_calls),
                          figure(comparable * 100 * own_calls / static_cast<double>(base.solver_calls)),
                          fmt::format("{:.6g}", last.primal), fmt::format("{:.2g}", last.gap)});
    calls.push_back({course.inference, {}});
    gaps.push_back({course.inference, {}});
    for (const Pass& pass : course.passes) {
      calls.back().points.push_back({pass.seconds, static_cast<double>(pass.solver_calls)});
      if (pass.gap > 0) gaps.back().points.push_back({pass.seconds, pass.gap});
    }
  }
  report.add_plots({line_plot("Solver calls", {"seconds"}, {"calls so far"}, calls),
                    line_plot("Duality gap, estimates included", {"seconds"},
                              {"relative gap", Scale::logarithmic}, gaps)});
  report.add_table("To the certified gap", table);
}

}  // namespace amortix::bench
