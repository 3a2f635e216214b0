#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/entity_relation.h"
#include "amortix/explain.h"
#include "amortix/model.h"
#include "amortix/semantic_roles.h"
#include "amortix/sequence.h"
#include "model/status.h"

namespace amortix::detail {

/// Formats the answers of one task as JSON Lines.
class AnswerWriter {
 public:
  explicit AnswerWriter(const EntityRelation& task);
  explicit AnswerWriter(const SemanticRoles& task);
  explicit AnswerWriter(const Sequence& task);
  explicit AnswerWriter(const Model& model);

  /// Begins a line in `out`. `id` is JSON text, or empty.
  template <class Answer>
  void begin(std::string_view id, const Answer& answer, std::string& out) const {
    write_result(id, answer, out);
    if (answer.feasible()) write_labels(answer, out);
  }

  /// Adds what `Solver::solve_best` gave.
  template <class Answer>
  void add_best(const std::vector<Answer>& answers, std::string& out) const {
    out += R"(,"best":[)";
    for (const Answer& answer : answers) {
      if (!answer.feasible()) break;
      out += &answer == answers.data() ? R"({"score":)" : R"(,{"score":)";
      write_number(answer.score, out);
      write_labels(answer, out);
      out += '}';
    }
    out.append(R"(],"best_proven":)").append(is_proven(answers.back().status) ? "true" : "false");
  }

  /// Adds nothing if the argmax broke nothing.
  static void add_explanation(const Explanation& explanation, std::string& out);

  /// A whole line, for one that gave no problem.
  static void write_error(std::string_view id, std::string_view message, std::string& out);

  static void end(std::string& out) { out += "}\n"; }

 private:
  /// A list in the answer, with its names already as JSON.
  struct Field {
    Field(std::string_view key, const std::vector<std::string>& labels);
    void write(std::span<const int> labels, std::string& out) const;
    void write(const std::vector<std::vector<int>>& sets, std::string& out) const;
    void write_list(std::span<const int> labels, std::string& out) const;

    std::string opening;
    std::vector<std::string> names{"null"};  // by label, from that of a skipped token
  };

  static void write_number(double number, std::string& out);
  static void write_result(std::string_view id, const Result& result, std::string& out);
  void write_labels(const EntityRelation::Answer& answer, std::string& out) const;
  void write_labels(const SemanticRoles::Answer& answer, std::string& out) const;
  void write_labels(const Sequence::Answer& answer, std::string& out) const;
  void write_labels(const Model::Answer& answer, std::string& out) const;

  std::vector<Field> fields_;
};

}  // namespace amortix::detail
