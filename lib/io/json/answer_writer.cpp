#include "io/json/answer_writer.h"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/json/writer.h"

namespace amortix::detail {
namespace {

std::vector<std::string> variable_names(const Model& model) {
  std::vector<std::string> names(model.variables());
  for (int j = 0; j < model.variables(); ++j) names[j] = model.name({j});
  return names;
}

void write_id(std::string_view id, std::string& out) {
  out += '{';
  if (!id.empty()) out.append(R"("id":)").append(id).push_back(',');
}

}  // namespace

AnswerWriter::AnswerWriter(const EntityRelation& task)
    : fields_{{"entities", task.schema().entity_labels}, {"relations", task.schema().relation_labels}} {}

AnswerWriter::AnswerWriter(const SemanticRoles& task) : fields_{{"roles", task.schema().labels}} {}

AnswerWriter::AnswerWriter(const Sequence& task) : fields_{{"tags", task.schema().tags}} {}

AnswerWriter::AnswerWriter(const Model& model) : fields_{{"ones", variable_names(model)}} {}

AnswerWriter::Field::Field(std::string_view key, const std::vector<std::string>& labels)
    : opening{fmt::format(",{}:", json_string(key))} {
  for (const std::string& label : labels) names.push_back(json_string(label));
}

void AnswerWriter::Field::write(std::span<const int> labels, std::string& out) const {
  out += opening;
  write_list(labels, out);
}

void AnswerWriter::Field::write(const std::vector<std::vector<int>>& sets, std::string& out) const {
  out += opening;
  for (const std::vector<int>& labels : sets) {
    out += &labels == sets.data() ? '[' : ',';
    write_list(labels, out);
  }
  out += ']';
}

void AnswerWriter::Field::write_list(std::span<const int> labels, std::string& out) const {
  out += '[';
  for (const int label : labels) out.append(names[label - Sequence::kSkipped]).push_back(',');
  if (!labels.empty()) out.pop_back();
  out += ']';
}

/// The shortest text that reads back as the same double.
void AnswerWriter::write_number(double number, std::string& out) {
  if (!std::isfinite(number)) {
    out += "null";
    return;
  }
  std::array<char, 32> text{};
  out.append(text.data(), fmt::format_to(text.data(), FMT_COMPILE("{}"), number));
}

void AnswerWriter::add_explanation(const Explanation& explanation, std::string& out) {
  if (explanation.broken.empty()) return;
  out += R"(,"explain":{"broken":[)";
  for (const std::string& name : explanation.broken) out.append(json_string(name)).push_back(',');
  out.back() = ']';
  out += R"(,"cost":)";
  write_number(explanation.cost, out);
  out += '}';
}

void AnswerWriter::write_error(std::string_view id, std::string_view message, std::string& out) {
  write_id(id, out);
  out.append(R"("status":"error","score":null,"bound":null,"error":)").append(json_string(message));
  end(out);
}

void AnswerWriter::write_result(std::string_view id, const Result& result, std::string& out) {
  write_id(id, out);
  out.append(R"("status":")").append(to_string(result.status)).append(R"(","score":)");
  write_number(result.score, out);
  out += R"(,"bound":)";
  write_number(result.bound, out);
  out.append(R"(,"by":")").append(to_string(result.by)).push_back('"');
}

void AnswerWriter::write_labels(const EntityRelation::Answer& answer, std::string& out) const {
  fields_[0].write(answer.entities, out);
  answer.relation_sets.empty() ? fields_[1].write(answer.relations, out)
                               : fields_[1].write(answer.relation_sets, out);
}

void AnswerWriter::write_labels(const SemanticRoles::Answer& answer, std::string& out) const {
  fields_[0].write(answer.roles, out);
}

void AnswerWriter::write_labels(const Sequence::Answer& answer, std::string& out) const {
  fields_[0].write(answer.tags, out);
}

void AnswerWriter::write_labels(const Model::Answer& answer, std::string& out) const {
  std::vector<int> ones(answer.ones.size());
  std::ranges::transform(answer.ones, ones.begin(), &Variable::index);
  fields_[0].write(ones, out);
}

}  // namespace amortix::detail
