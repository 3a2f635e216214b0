#include "apps/cli/one_problem.h"

#include <fmt/core.h>

#include <functional>

#include "amortix/export.h"
#include "apps/cli/paths.h"
#include "io/json/strings.h"
#include "io/text/output.h"
#include "solver/inspect.h"

namespace amortix::cli {
namespace {

void write_about(const OneProblemRequest& request,
                 const std::function<std::string(const detail::View&)>& text_of) {
  const Source& source = request.source;
  refuse_clashes({source.schema, source.model, source.stream}, {request.output});
  open_problems(source, [&]<class Task>(const Task& task, auto& reader) {
    typename Task::Problem problem;
    detail::ViewSlot slot;
    std::int64_t count = 0;
    while (reader.next(problem)) {
      ++count;
      const bool wanted =
          request.id ? detail::plain_text(reader.id()) == *request.id : count == request.number;
      if (wanted)
        return detail::Output{request.output}.write(text_of(detail::Access::view(task, problem, slot)));
    }
    const std::string missing =
        request.id ? fmt::format("with the id {:?}", *request.id) : fmt::format("number {}", request.number);
    throw Error{fmt::format("{}: there is no problem {} among its {}, counted from 1",
                            source.stream.empty() ? source.model : source.stream, missing, count)};
  });
}

}  // namespace

void export_problem(const OneProblemRequest& request) { write_about(request, detail::to_lp); }

void inspect_problem(const OneProblemRequest& request) {
  write_about(request, [&](const detail::View& view) { return detail::inspect(view, request.options); });
}

}  // namespace amortix::cli
