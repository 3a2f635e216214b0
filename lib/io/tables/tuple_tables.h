// One problem of a rules task, from a table for each predicate. The columns are the declaration's arguments,
// and "score" or one for each label. Any others are ignored.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/text/line_reader.h"
#include "model/problem_data.h"
#include "rules/program.h"

namespace amortix::detail {

class TupleTables {
 public:
  /// The arguments must outlive it, and `problem` must be empty.
  TupleTables(const rules::Program& program, ProblemData& problem);

  /// Throws for a bad table, with its file and line.
  void read(std::string_view predicate, LineReader& lines);

  /// What is doubtful about the tables that have been read.
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  /// A column that holds text, though some of its cells are numbers.
  struct MixedColumn {
    std::string warning;
    std::vector<double> numbers;
  };

  class File;

  [[nodiscard]] std::optional<std::string> slip_of_letter_case() const;

  const rules::Program& program_;
  ProblemData& problem_;
  std::vector<std::string> warnings_;
  std::vector<MixedColumn> mixed_;
};

}  // namespace amortix::detail
