// Streams of JSON Lines.
#include <array>

#include "io/format.h"
#include "io/json/fields.h"

namespace amortix::detail {
namespace {

/// Reads the fields of one line.
class LineParser {
 public:
  void read(const EntityRelation& task, Json& root, EntityRelation::Problem& problem) {
    const bool spans = task.schema().overlap != EntityRelation::Overlap::any;
    read_fields<3>(root, {"entities", "relations", "id"}, 1, [&](std::size_t field, Json& value) {
      if (field == 2) return read_id(value);
      if (field == 1 && value.is_null()) return;
      value.each_element([&](Json& item) {
        if (field == 0 && spans) {
          if (!read_item<3>(item, {"scores", "start", "end"}, 1))
            item.fail(R"(the schema's overlap needs "start" and "end")");
          problem.add_entity(numbers_[0], numbers_[1], scores_);
        } else if (field == 0) {
          read_item<1>(item, {"scores"});
          problem.add_entity(scores_);
        } else {
          read_item<3>(item, {"scores", "head", "tail"});
          problem.add_relation(numbers_[0], numbers_[1], scores_);
        }
      });
    });
  }

  void read(const SemanticRoles& /*task*/, Json& root, SemanticRoles::Problem& problem) {
    read_fields<2>(root, {"candidates", "id"}, 1, [&](std::size_t field, Json& value) {
      if (field == 1) return read_id(value);
      value.each_element([&](Json& item) {
        read_item<3>(item, {"scores", "start", "end"});
        problem.add_candidate(numbers_[0], numbers_[1], scores_);
      });
    });
  }

  void read(const Sequence& /*task*/, Json& root, Sequence::Problem& problem) {
    read_fields<2>(root, {"tokens", "id"}, 1, [&](std::size_t field, Json& value) {
      if (field == 1) return read_id(value);
      value.each_element([&](Json& item) { read_token(item, problem); });
    });
  }

  std::string_view id;

 private:
  void read_id(Json& value) { id = value.is_null() ? "" : value.scalar_text(); }

  /// Reads the scores, whose name comes first, and whole numbers. Returns whether all were there.
  template <std::size_t Count>
  bool read_item(Json& item, const std::array<std::string_view, Count>& names, std::size_t required = Count) {
    scores_.clear();
    std::size_t found = 0;
    read_fields(item, names, required, [&](std::size_t field, Json& value) {
      ++found;
      if (field == 0) return value.scores(scores_);
      numbers_.at(field - 1) = value.integer();
    });
    return found == Count;
  }

  /// A skipped token needs no scores.
  void read_token(Json& item, Sequence::Problem& problem) {
    scores_.clear();
    bool scored = false;
    bool skipped = false;
    read_fields<2>(item, {"scores", "skip"}, 0, [&](std::size_t field, Json& value) {
      if (value.is_null()) return;
      scored |= field == 0;
      field == 0 ? value.scores(scores_) : void(skipped = value.boolean());
    });
    if (!scored && !skipped) item.fail(R"(the field "scores" is missing)");
    skipped ? problem.skip_token() : problem.add_token(scores_);
  }

  std::vector<double> scores_;
  std::array<int, 2> numbers_{};
};

template <class Task>
class JsonLines final : public Format<Task> {
 public:
  explicit JsonLines(Task task) : task_{std::move(task)} {}

  bool take(LineReader& lines, Record<Task>& record) override {
    std::string_view line;
    if (!lines.next(line)) return false;
    record.reset(lines.number());
    record.text = line;
    return true;
  }

  void parse(Record<Task>& record) override {
    fields_.id = {};
    try {
      json_.parse(record.text, [&](Json& root) { fields_.read(task_, root, record.problem); });
    } catch (const Error& error) {
      record.fault = error.what();
    }
    record.id = fields_.id;
  }

 private:
  Task task_;
  JsonParser json_;
  LineParser fields_;
};

}  // namespace

std::unique_ptr<Format<EntityRelation>> format_for(const EntityRelation& task) {
  return std::make_unique<JsonLines<EntityRelation>>(task);
}
std::unique_ptr<Format<SemanticRoles>> format_for(const SemanticRoles& task) {
  return std::make_unique<JsonLines<SemanticRoles>>(task);
}
std::unique_ptr<Format<Sequence>> format_for(const Sequence& task) {
  return std::make_unique<JsonLines<Sequence>>(task);
}

}  // namespace amortix::detail
