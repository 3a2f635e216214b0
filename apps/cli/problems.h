// Where a command's problems come from: a schema and its stream, or a model and its table.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "amortix/error.h"
#include "amortix/read.h"
#include "io/json/schema_reader.h"

namespace amortix::cli {

struct Source {
  std::string schema;
  std::string rules;  ///< They are added to the schema's task.
  std::string model;
  std::string stream;  ///< Without one, a model's own objective is the one problem.
  std::vector<std::string> linking_rows;
};

inline std::shared_ptr<const detail::Preset> open_task(const Source& source) {
  if (source.schema.empty() == source.model.empty()) throw Error{"give either --schema or --model"};
  if (source.model.empty()) {
    if (!source.linking_rows.empty()) throw Error{"--link names rows of a --model"};
    if (source.stream.empty()) throw Error{"--schema needs a stream of problems; - is standard input"};
    if (source.rules.empty()) return detail::preset_of(detail::read_task(source.schema));
    return detail::preset_of(
        detail::with_rules_file(detail::read_built_in_task(source.schema), source.rules));
  }
  if (!source.rules.empty()) throw Error{"--rules adds to the built-in task of a --schema"};
  const Model model = read_model(source.model);
  return detail::Access::preset(source.linking_rows.empty() ? model
                                                            : model.with_linking_rows(source.linking_rows));
}

}  // namespace amortix::cli
