// Streams of JSON Lines.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

#include "io/json.h"
#include "io/problem_reader.h"
#include "io/text.h"

namespace amortix {
namespace {

using detail::Json;

/// Whether `key` is `name` in another letter case, or in the singular.
bool is_like(std::string_view key, std::string_view name) {
  if (name.ends_with('s') && key.size() + 1 == name.size()) name.remove_suffix(1);
  return detail::same_word(key, name);
}

/// Calls `read(index, value)` for each field that `names` lists, and skips the others. The first
/// `required` names must be there. Another is missed only if a key is like it.
template <std::size_t Count, class Read>
void read_fields(Json& object, const std::array<std::string_view, Count>& names, std::size_t required,
                 const Read& read) {
  std::array<bool, Count> seen{};
  std::array<std::string_view, Count> lookalikes{};
  object.each_field([&](std::string_view key, Json& value) {
    for (std::size_t i = 0; i < Count; ++i) {
      if (key == names[i]) {
        if (std::exchange(seen[i], true)) value.fail("the field stands twice");
        if (i < required || !value.is_null()) read(i, value);
        return;
      }
      if (is_like(key, names[i])) lookalikes[i] = key;
    }
    value.skip();
  });
  for (std::size_t i = 0; i < Count; ++i) {
    if (seen[i]) continue;
    if (!lookalikes[i].empty() && names[i] != "id") {
      object.fail(fmt::format(R"(the field "{}" must be written "{}")", lookalikes[i], names[i]));
    }
    if (i < required) object.fail(fmt::format(R"(the field "{}" is missing)", names[i]));
  }
}

/// Reads the fields of one line.
class LineParser {
 public:
  void read(Json& root, EntityRelation::Problem& problem) {
    read_fields<3>(root, {"entities", "relations", "id"}, 1, [&](std::size_t field, Json& value) {
      if (field == 2) return read_id(value);
      value.each_element([&](Json& item) {
        if (field == 0) {
          read_item<1>(item, {"scores"});
          problem.add_entity(scores_);
        } else {
          read_item<3>(item, {"scores", "head", "tail"});
          problem.add_relation(numbers_[0], numbers_[1], scores_);
        }
      });
    });
  }

  void read(Json& root, SemanticRoles::Problem& problem) {
    read_fields<2>(root, {"candidates", "id"}, 1, [&](std::size_t field, Json& value) {
      if (field == 1) return read_id(value);
      value.each_element([&](Json& item) {
        read_item<3>(item, {"scores", "start", "end"});
        problem.add_candidate(numbers_[0], numbers_[1], scores_);
      });
    });
  }

  void read(Json& root, Sequence::Problem& problem) {
    read_fields<2>(root, {"tokens", "id"}, 1, [&](std::size_t field, Json& value) {
      if (field == 1) return read_id(value);
      value.each_element([&](Json& item) {
        read_item<1>(item, {"scores"});
        problem.add_token(scores_);
      });
    });
  }

  std::string_view id;

 private:
  void read_id(Json& value) { id = value.scalar_text(); }

  /// Reads the scores, whose name comes first, and whole numbers.
  template <std::size_t Count>
  void read_item(Json& item, const std::array<std::string_view, Count>& names) {
    scores_.clear();
    read_fields(item, names, Count, [&](std::size_t field, Json& value) {
      if (field == 0) return value.scores(scores_);
      numbers_.at(field - 1) = value.integer();
    });
  }

  std::vector<double> scores_;
  std::array<int, 2> numbers_{};
};

}  // namespace

template <class Task>
class detail::Parser : public LineParser {
 public:
  bool read(const Task& /*task*/, LineReader& lines, typename Task::Problem& problem) {
    std::string_view line;
    if (!lines.next(line)) return false;
    id = {};
    try {
      json_.parse(line, [&](Json& root) { LineParser::read(root, problem); });
    } catch (const Error& error) {
      lines.fail(error.what());
    }
    return true;
  }

 private:
  JsonParser json_;
};

template class ProblemReader<EntityRelation>;
template class ProblemReader<SemanticRoles>;
template class ProblemReader<Sequence>;

}  // namespace amortix
