// Where a command's problems come from: a schema and its stream, or a model and its table.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "amortix/error.h"
#include "amortix/read.h"
#include "io/json/schema_reader.h"

namespace amortix::cli {

struct Source {
  std::string schema;
  std::string model;
  std::string stream;
  std::vector<std::string> linking_rows;
};

/// Stands in for the reader of a model without a table.
class OwnObjective {
 public:
  bool next(Model::Problem& /*problem*/) { return !std::exchange(done_, true); }
  static std::string_view id() { return {}; }

 private:
  bool done_ = false;
};

/// Calls `use(task)`.
template <class Use>
void open_task(const Source& source, const Use& use) {
  if (source.schema.empty() == source.model.empty()) throw Error{"give either --schema or --model"};
  if (source.model.empty()) {
    if (!source.linking_rows.empty()) throw Error{"--link names rows of a --model"};
    if (source.stream.empty()) throw Error{"--schema needs a stream of problems; - is standard input"};
    return std::visit(use, detail::read_task(source.schema));
  }
  const Model model = read_model(source.model);
  use(source.linking_rows.empty() ? model : model.with_linking_rows(source.linking_rows));
}

/// Calls `use(task, reader)`.
template <class Use>
void open_problems(const Source& source, const Use& use) {
  open_task(source, [&]<class Task>(const Task& task) {
    if constexpr (std::is_same_v<Task, Model>) {
      OwnObjective own;
      if (source.stream.empty()) return use(task, own);
    }
    ProblemReader reader{task, source.stream};
    use(task, reader);
  });
}

}  // namespace amortix::cli
