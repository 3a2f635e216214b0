// Where a command's problems come from: a schema and its stream, rules and their tables, or a model and its
// objectives.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/preset.h"
#include "rules/program.h"
#include "solver/stream.h"

namespace amortix::cli {

struct Source {
  std::string schema;
  std::string rules;  ///< They are added to the schema's task.
  std::string model;
  std::string stream;  ///< Without one, the tables or a model's own objective are the one problem.
  std::vector<std::string> tables;  ///< Each is PREDICATE=FILE.
  std::vector<std::string> linking_rows;
  bool binary = false;

  /// The paths of all that it reads.
  [[nodiscard]] std::vector<std::string> files() const;
};

[[nodiscard]] std::shared_ptr<const detail::Preset> open_task(const Source& source);

/// Throws unless the task is one of rules.
[[nodiscard]] const detail::rules::Program& program_of(const detail::Preset& task);

/// The problem of a source without a stream.
[[nodiscard]] detail::Record only_problem(const Source& source, const detail::Preset& task);

}  // namespace amortix::cli
