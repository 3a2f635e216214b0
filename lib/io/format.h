// How a stream's lines become problems. Lines are taken in order, but threads may parse them side by side.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "amortix/read.h"
#include "io/text/line_reader.h"

namespace amortix::detail {

template <class Task>
struct Record {
  std::int64_t line = 0;
  std::string text;
  std::string id;     ///< JSON text, or empty.
  std::string fault;  ///< Why this line gives no problem. The stream can go on after it.
  typename Task::Problem problem;

  void reset(std::int64_t number) {
    line = number;
    id.clear();
    fault.clear();
    problem.clear();
  }
};

template <class Task>
class Format {
 public:
  virtual ~Format() = default;

  /// Returns false at the end. Throws if the stream cannot go on.
  virtual bool take(LineReader& lines, Record<Task>& record) = 0;

  /// Completes a record that any format of this task has taken.
  virtual void parse(Record<Task>& record) = 0;
};

/// JSON Lines, or for a model a table.
[[nodiscard]] std::unique_ptr<Format<EntityRelation>> format_for(const EntityRelation& task);
[[nodiscard]] std::unique_ptr<Format<SemanticRoles>> format_for(const SemanticRoles& task);
[[nodiscard]] std::unique_ptr<Format<Sequence>> format_for(const Sequence& task);
[[nodiscard]] std::unique_ptr<Format<Model>> format_for(const Model& model);

}  // namespace amortix::detail
