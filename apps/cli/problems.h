// Where a command's problems come from: a schema and its stream, or a model and its table.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "amortix/error.h"
#include "amortix/read.h"
#include "io/schema_reader.h"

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
  explicit OwnObjective(std::string path) : path_{std::move(path)} {}

  bool next(Model::Problem& /*problem*/) { return !std::exchange(done_, true); }
  static std::string_view id() { return {}; }
  [[nodiscard]] std::string location() const { return path_; }
  static bool ready() { return false; }

 private:
  std::string path_;
  bool done_ = false;
};

/// Calls `use(task, reader)`.
template <class Use>
void open_problems(const Source& source, const Use& use) {
  const auto with_stream = [&](const auto& task) {
    ProblemReader reader{task, source.stream};
    use(task, reader);
  };
  if (source.schema.empty() == source.model.empty()) throw Error{"give either --schema or --model"};
  if (source.model.empty()) {
    if (!source.linking_rows.empty()) throw Error{"--link names rows of a --model"};
    if (source.stream.empty()) throw Error{"--schema needs a stream of problems; - is standard input"};
    return std::visit(with_stream, detail::read_task(source.schema));
  }
  Model model = read_model(source.model);
  if (!source.linking_rows.empty()) model = model.with_linking_rows(source.linking_rows);
  if (!source.stream.empty()) return with_stream(model);
  OwnObjective reader{source.model};
  use(model, reader);
}

}  // namespace amortix::cli
