// From a stream of problems to a stream of answers. Each thread takes some lines, parses, solves and
// prints them, and hands the text in; it is written in the order of the lines.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "amortix/model.h"
#include "amortix/solver.h"
#include "io/text/line_reader.h"

namespace amortix::detail {

inline constexpr std::string_view kProbabilitiesWarning =
    "the scores look like probabilities, whose sum picks other answers than that of their logarithms; "
    R"(if they are, add "scores": "probabilities" to the schema)";

struct StreamOptions {
  std::optional<int> best;
  bool explain = false;
  bool keep_going = false;  ///< A bad line gets an answer with the status "error".
};

struct StreamState {
  std::int64_t answers = 0;
  std::int64_t errors = 0;
  std::string first_error;
  bool looks_like_probabilities = false;  ///< The first hundred problems of some thread did.
};

/// Gets whole answers, from one thread at a time.
using AnswerSink = std::function<void(std::string_view text, const StreamState& state)>;

/// Ends early, after whole answers, once `Options::stop` says so. Throws for a bad line, after the answers
/// before it.
template <class Task>
StreamState answer_stream(const Task& task, LineReader& lines, Solver& solver, const StreamOptions& options,
                          const AnswerSink& write);

/// The answer to a model's own objective.
[[nodiscard]] std::string answer_model(const Model& model, Solver& solver, const StreamOptions& options);

}  // namespace amortix::detail
