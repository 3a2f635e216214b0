#include "apps/cli/one_problem.h"

#include <fmt/core.h>

#include <functional>

#include "apps/cli/paths.h"
#include "base/json_strings.h"
#include "io/models/lp_writer.h"
#include "io/streams.h"
#include "io/text/output.h"
#include "solver/inspect.h"
#include "solver/worker_pool.h"

namespace amortix::cli {
namespace {

void write_about(const OneProblemRequest& request,
                 const std::function<std::string(const detail::Instance&)>& text_of) {
  const Source& source = request.source;
  std::vector<std::string> inputs = source.files();
  inputs.push_back(request.cache);
  refuse_clashes(inputs, {request.output});
  const auto task = open_task(source);
  std::int64_t count = 0;
  const auto write_if_wanted = [&](std::string_view id, const detail::Instance& instance) {
    ++count;
    const bool wanted =
        request.id ? detail::unquoted(id).value_or(std::string{id}) == *request.id : count == request.number;
    if (!wanted) return false;
    const std::string text = text_of(instance);  // If this throws, no empty file is left.
    detail::Output{request.output}.write(text);
    return true;
  };
  if (source.stream.empty()) {
    const detail::Record only = only_problem(source, *task);
    detail::Instance instance;
    if (write_if_wanted({}, detail::load({*task, only.problem.read()}, instance))) return;
  } else {
    for (detail::ProblemFile file{task, source.stream}; file.next();) {
      if (!write_if_wanted(file.record.id, file.instance)) continue;
      for (const std::string& warning : file.lines.warnings())
        fmt::print(stderr, "amortix: warning: {}\n", warning);
      return;
    }
  }
  const std::string missing =
      request.id ? fmt::format("with the id {:?}", *request.id) : fmt::format("number {}", request.number);
  throw Error{fmt::format("{}: there is no problem {} among its {}, counted from 1",
                          source.stream.empty() ? source.model + source.schema : source.stream, missing,
                          count)};
}

}  // namespace

void export_problem(const OneProblemRequest& request) {
  write_about(request, [](const detail::Instance& instance) { return detail::to_lp(instance); });
}

void inspect_problem(const OneProblemRequest& request) {
  Solver solver{request.options};
  if (!request.cache.empty()) solver.load_cache(request.cache);
  write_about(request, [&](const detail::Instance& instance) {
    return detail::inspect(instance, detail::Access::workers(solver).workers[0]);
  });
}

}  // namespace amortix::cli
