#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <array>
#include <utility>

#include "amortix/read.h"
#include "io/json.h"
#include "io/line_reader.h"

namespace amortix {
namespace {

using detail::Json;

/// Calls `read(index, value)` for each field that `names` lists, and skips the others. The first
/// `required` names must be there. Another is missed only if it stands in a different letter case.
template <std::size_t Count, class Read>
void read_fields(Json& object, const std::array<std::string_view, Count>& names, std::size_t required,
                 const Read& read) {
  std::array<bool, Count> seen{};
  std::array<std::string_view, Count> lookalikes{};
  object.each_field([&](std::string_view key, Json& value) {
    for (std::size_t i = 0; i < Count; ++i) {
      if (key.size() != names[i].size()) continue;
      if (key == names[i]) {
        if (std::exchange(seen[i], true)) value.fail("the field stands twice");
        if (i < required || !value.is_null()) read(i, value);
        return;
      }
      if (strncasecmp(key.data(), names[i].data(), key.size()) == 0) lookalikes[i] = key;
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
struct ProblemReader<Task>::State {
  State(Task task, const std::filesystem::path& path) : task{std::move(task)}, lines{path} {}

  Task task;
  detail::LineReader lines;
  detail::JsonParser json;
  LineParser parser;
  detail::ViewSlot view;
};

template <class Task>
ProblemReader<Task>::ProblemReader(Task task, const std::filesystem::path& path)
    : state_{std::make_unique<State>(std::move(task), path)} {}

template <class Task>
ProblemReader<Task>::ProblemReader(ProblemReader&& other) noexcept = default;

template <class Task>
ProblemReader<Task>& ProblemReader<Task>::operator=(ProblemReader&& other) noexcept = default;

template <class Task>
ProblemReader<Task>::~ProblemReader() = default;

template <class Task>
bool ProblemReader<Task>::next(typename Task::Problem& problem) {
  std::string_view line;
  if (!state_->lines.next(line)) return false;
  problem.clear();
  state_->parser.id = {};
  try {
    state_->json.parse(line, [&](Json& root) { state_->parser.read(root, problem); });
    detail::Access::view(state_->task, problem, state_->view);  // finds faults while the line is known
  } catch (const Error& error) {
    state_->lines.fail(error.what());
  }
  return true;
}

template <class Task>
std::string_view ProblemReader<Task>::id() const {
  return state_->parser.id;
}

template <class Task>
std::string ProblemReader<Task>::location() const {
  return fmt::format("{}:{}", state_->lines.name(), state_->lines.number());
}

template <class Task>
bool ProblemReader<Task>::ready() const {
  return state_->lines.ready();
}

template class ProblemReader<EntityRelation>;
template class ProblemReader<SemanticRoles>;

}  // namespace amortix
