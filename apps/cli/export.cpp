#include "apps/cli/export.h"

#include <fmt/core.h>

#include "amortix/export.h"
#include "apps/cli/paths.h"
#include "io/json_text.h"
#include "io/output.h"

namespace amortix::cli {

void export_problem(const ExportRequest& request) {
  const Source& source = request.source;
  refuse_clashes({source.schema, source.model, source.stream}, {request.output});
  open_problems(source, [&]<class Task>(const Task& task, auto& reader) {
    typename Task::Problem problem;
    std::int64_t count = 0;
    while (reader.next(problem)) {
      ++count;
      const bool wanted =
          request.id ? detail::plain_text(reader.id()) == *request.id : count == request.number;
      if (wanted) return detail::Output{request.output}.write(to_lp(task, problem));
    }
    const std::string missing =
        request.id ? fmt::format("with the id {:?}", *request.id) : fmt::format("number {}", request.number);
    throw Error{fmt::format("{}: there is no problem {} among its {}",
                            source.stream.empty() ? source.model : source.stream, missing, count)};
  });
}

}  // namespace amortix::cli
