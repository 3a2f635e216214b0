#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/entity_relation.h"
#include "amortix/model.h"
#include "amortix/semantic_roles.h"

namespace amortix::detail {

/// Formats the answers of one task as JSON Lines.
class AnswerWriter {
 public:
  explicit AnswerWriter(const EntityRelation& task);
  explicit AnswerWriter(const SemanticRoles& task);
  explicit AnswerWriter(const Model& model);

  /// Appends one line to `out`. `id` is JSON text, or empty.
  template <class Answer>
  void write(std::string_view id, const Answer& answer, std::string& out) const {
    write_result(id, answer, out);
    if (answer.feasible()) write_labels(answer, out);
    out += "}\n";
  }

 private:
  /// A list in the answer, with its names already as JSON.
  struct Field {
    Field(std::string_view key, const std::vector<std::string>& labels);
    void write(std::span<const int> labels, std::string& out) const;

    std::string opening;
    std::vector<std::string> names;
  };

  static void write_result(std::string_view id, const Result& result, std::string& out);
  void write_labels(const EntityRelation::Answer& answer, std::string& out) const;
  void write_labels(const SemanticRoles::Answer& answer, std::string& out) const;
  void write_labels(const Model::Answer& answer, std::string& out) const;

  std::vector<Field> fields_;
};

}  // namespace amortix::detail
