// `amortix-bench learn`: one SVM, trained under several kinds of inference.
#pragma once

#include <string>
#include <vector>

#include "bench/report/report.h"
#include "bench/studies/compare.h"
#include "learn/labeller.h"

namespace amortix::bench {

struct Course {
  std::string inference;
  bool converged;
  std::vector<Pass> passes;
};

/// The first course is the baseline. Each is stopped after `seconds`.
[[nodiscard]] std::vector<Course> learn(const detail::CorpusExamples& corpus, const TrainOptions& options,
                                        double seconds, const ShowProgress& progress);

void present(const std::vector<Course>& courses, Report& report);
[[nodiscard]] std::string to_json(const std::vector<Course>& courses);

}  // namespace amortix::bench
