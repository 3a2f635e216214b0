#include "apps/cli/one_problem.h"

#include <fmt/core.h>

#include <functional>

#include "apps/cli/paths.h"

namespace amortix::cli {
namespace {

using Describe =
    std::function<std::optional<programs::Description>(const programs::Source&, const programs::Pick&)>;

void write_about(const OneProblemRequest& request, const Describe& describe) {
  const Source& source = request.source;
  std::vector<std::string> inputs = source.files();
  inputs.push_back(request.cache);
  refuse_clashes(inputs, {request.output});
  std::int64_t count = 0;
  const auto found = describe(open_source(source), [&](const std::string& id) {
    ++count;
    return request.id ? id == *request.id : count == request.number;
  });
  if (found) {
    detail::Output{request.output}.write(found->text);
    for (const std::string& warning : found->warnings) fmt::print(stderr, "amortix: warning: {}\n", warning);
    return;
  }
  const std::string missing =
      request.id ? fmt::format("with the id {:?}", *request.id) : fmt::format("number {}", request.number);
  throw Error{fmt::format("{}: there is no problem {} among its {}, counted from 1",
                          source.stream.empty() ? source.model + source.schema : source.stream, missing,
                          count)};
}

}  // namespace

void export_problem(const OneProblemRequest& request) { write_about(request, programs::export_problem); }

void inspect_problem(const OneProblemRequest& request) {
  Solver solver{request.options};
  if (!request.cache.empty()) solver.load_cache(request.cache);
  write_about(request, [&](const programs::Source& source, const programs::Pick& pick) {
    return programs::inspect_problem(source, pick, solver);
  });
}

}  // namespace amortix::cli
