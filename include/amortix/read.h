// Schemas and streams of problems from files, in the formats of docs/formats.md. Any file may be
// gzipped, and "-" is standard input. An error names the file, the line and the field.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/entity_relation.h"
#include "amortix/model.h"
#include "amortix/rules.h"
#include "amortix/semantic_roles.h"
#include "amortix/sequence.h"

namespace amortix {

[[nodiscard]] EntityRelation::Schema read_entity_relation_schema(const std::filesystem::path& path);
[[nodiscard]] SemanticRoles::Schema read_semantic_roles_schema(const std::filesystem::path& path);
[[nodiscard]] Sequence::Schema read_sequence_schema(const std::filesystem::path& path);

/// Reads a rules file.
[[nodiscard]] Rules read_rules(const std::filesystem::path& path);

/// Reads an LP or MPS file.
[[nodiscard]] Model read_model(const std::filesystem::path& path);

/// With `binary`, continuous variables from 0 to 1 are taken as binary. That changes no optimum of a model of
/// paths, flows or matchings.
[[nodiscard]] Model read_model(const std::filesystem::path& path, bool binary);

/// Reads a stream one problem at a time, in constant memory: JSON Lines, or for a `Model` a table.
template <class Task>
class ProblemReader {
 public:
  ProblemReader(Task task, const std::filesystem::path& path);
  ProblemReader(ProblemReader&& other) noexcept;
  ProblemReader& operator=(ProblemReader&& other) noexcept;
  ~ProblemReader();

  /// Overwrites `problem` with the next one. Returns false at the end of the stream.
  bool next(typename Task::Problem& problem);

  /// The last problem's id as JSON text (a string keeps its quotes); empty if it has none.
  [[nodiscard]] std::string_view id() const;

  /// "file:line" of the last problem.
  [[nodiscard]] std::string location() const;

  /// Whether the next problem has arrived. If not, `next` may wait for whoever writes the stream,
  /// who may in turn be waiting for earlier answers: flush them first.
  [[nodiscard]] bool ready() const;

  /// What was doubtful so far, such as a table's column that is ignored, or a last row that looks like a
  /// total.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Reads a whole stream into memory.
template <class Task>
[[nodiscard]] std::vector<typename Task::Problem> read_problems(const Task& task,
                                                                const std::filesystem::path& path) {
  ProblemReader<Task> reader{task, path};
  std::vector<typename Task::Problem> problems;
  for (typename Task::Problem problem; reader.next(problem);) problems.push_back(problem);
  return problems;
}

}  // namespace amortix
