// The module, with its tasks and its solver.
#include <system_error>

#include "apps/python/batch.h"
#include "io/json/answer_writer.h"
#include "io/json/schema_reader.h"
#include "io/store/stored.h"
#include "io/streams.h"
#include "io/tables/tuple_tables.h"
#include "io/text/output.h"
#include "search/ranking.h"
#include "tasks/rules_preset.h"

namespace amortix::python {
namespace {

/// If an oracle's exception is the cause of `error`, raises that one again.
bool restore_cause(const std::exception& error) {
  try {
    std::rethrow_if_nested(error);
  } catch (py::error_already_set& cause) {
    cause.restore();
    return true;
  } catch (const std::exception& cause) {
    return restore_cause(cause);
  }
  return false;
}

/// A message may quote bytes of a file that are not UTF-8.
py::object decoded(const std::string& text) { return py::bytes{text}.attr("decode")("utf-8", "replace"); }

void translate(std::exception_ptr thrown) {
  try {
    std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    if (!restore_cause(error)) PyErr_SetObject(PyExc_ValueError, decoded(error.what()).ptr());
  } catch (const std::system_error& error) {
    PyErr_SetObject(PyExc_OSError, py::make_tuple(error.code().value(), decoded(error.what())).ptr());
  }
}

Task task_of(const detail::AnyTask& task) {
  return std::visit([](const auto& own) { return Task{own}; }, task);
}

std::string schema_of(const Task& task) {
  return std::visit(
      []<class Own>(const Own& own) {
        if constexpr (std::is_same_v<Own, Model>)
          return std::string{};
        else
          return to_json(own.schema());
      },
      task.value);
}

Task with_rules(const Task& task, const std::string& text) {
  const auto add = [&](const auto& own) -> Task {
    if constexpr (requires { own.with_rules(text); }) return {own.with_rules(text)};
    throw Error{"rules can only be added to a built-in task"};
  };
  return std::visit(add, task.value);
}

/// The name, kind, arguments, labels and symmetry of each predicate that a rules task's problems list, and
/// whether it is a partition.
py::list predicates_of(const Task& task) {
  const auto& program = static_cast<const detail::RulesPreset&>(*detail::preset_of(task.value)).program;
  py::list predicates;
  for (const detail::rules::Predicate& own : program.predicates) {
    if (own.fixed) continue;
    py::list labels;
    for (int label = 0; label < own.labels.rows(); ++label) {
      const py::str name{own.label_names[label]};
      const bool is_string = program.symbols.plain(*own.labels[label]).is_string;
      labels.append(is_string ? py::object{name} : py::module_::import("json").attr("loads")(name));
    }
    predicates.append(py::make_tuple(own.name, detail::rules::kKindWords.at(static_cast<int>(own.kind)),
                                     own.arguments, labels, own.symmetric,
                                     program.is_partition(program.find(own.name))));
  }
  return predicates;
}

/// Enumerations come as their numbers.
Options options_of(int split, int oracle, const std::optional<std::vector<int>>& reuse, double epsilon,
                   std::optional<std::size_t> memory, double time_limit, int threads) {
  Options options{static_cast<Split>(split),
                  static_cast<BaseSolver>(oracle),
                  std::nullopt,
                  epsilon,
                  memory,
                  time_limit,
                  nullptr,
                  threads};
  if (reuse) options.reuse.emplace();
  for (const int condition : reuse.value_or(std::vector<int>{}))
    options.reuse->push_back(static_cast<Condition>(condition));
  return options;
}

detail::StreamState answer(Session& session, const Task& task, detail::LineReader& lines,
                           const detail::StreamOptions& options, const detail::AnswerSink& write) {
  detail::StreamState state =
      detail::answer_lines(*detail::preset_of(task.value), lines, session.solver, options, write);
  session.errors += state.errors;
  session.warnings = lines.warnings();
  return state;
}

std::int64_t solve_file(Session& session, const Task& task, const std::string& input,
                        const std::string& output, const detail::StreamOptions& options) {
  std::int64_t answers = 0;
  session.signals.during([&] {
    detail::LineReader lines{input};
    detail::Replacement file{output};
    answers = answer(session, task, lines, options, [&](std::string_view text, const auto&) {
                file.write(text);
              }).answers;
    if (!session.signals.raised()) file.commit();
  });
  return answers;
}

py::bytes solve_text(Session& session, const Task& task, const std::string& text,
                     const detail::StreamOptions& options) {
  std::string answers;
  session.signals.during([&] {
    detail::LineReader lines{"problems", text};
    answer(session, task, lines, options, [&](std::string_view more, const auto&) { answers += more; });
  });
  return answers;
}

py::bytes solve_tables(Session& session, const Task& task, const std::map<std::string, detail::Frame>& frames,
                       const detail::StreamOptions& options) {
  const auto& preset = static_cast<const detail::RulesPreset&>(*detail::preset_of(task.value));
  std::string line;
  session.signals.during([&] {
    try {
      detail::Record record;
      detail::TupleTables tables{preset.program, record.problem.write()};
      for (const auto& [predicate, frame] : frames) tables.read(predicate, frame);
      tables.finish();
      const detail::Reply reply = detail::reply_to({preset, record.problem.read()}, session.solver, options);
      detail::AnswerWriter{preset}.write(record, reply, line);
    } catch (const Error& error) {
      if (!options.keep_going) throw;
      detail::AnswerWriter::write_error({}, error.what(), line);
      ++session.errors;
    }
  });
  return line;
}

void bind_solver(py::module_& module) {
  py::class_<Options>(module, "Options").def(py::init(&options_of));
  py::class_<detail::StreamOptions>(module, "StreamOptions")
      .def(py::init([](std::optional<int> best, bool explain, bool keep_going, bool confidence,
                       bool marginals, bool spans) {
        return detail::StreamOptions{best, explain, keep_going, {confidence, marginals, spans}};
      }));
  py::class_<Session>(module, "Solver")
      .def(py::init<const Options&>())
      .def_readonly("errors", &Session::errors)
      .def("solve", solve_batch)
      .def("conflicts", find_conflicts)
      .def("take_warnings",
           [](Session& self) {
             py::list texts;
             for (const std::string& text : std::exchange(self.warnings, {})) texts.append(decoded(text));
             return texts;
           })
      .def("abandon", [](const py::object& self) { self.inc_ref(); })
      .def("solve_file", solve_file)
      .def("solve_text", solve_text)
      .def("solve_tables", solve_tables)
      .def("statistics", [](const Session& self) { return to_json(self.solver.statistics()); })
      .def("load_cache", [](Session& self, const std::string& path) { self.solver.load_cache(path); })
      .def("save_cache", [](const Session& self, const std::string& path) { self.solver.save_cache(path); })
      .def(
          "encode_cache",
          [](Session& self) { return py::bytes{detail::encode_cache(detail::Access::workers(self.solver))}; })
      .def("decode_cache", [](Session& self, const py::bytes& bytes) {
        detail::Input input{"cache", std::string_view{bytes}};
        detail::decode_cache(input, detail::Access::workers(self.solver));
      });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  py::module_::import("atexit").attr("register")(py::cpp_function{Signals::before_exit});
  ::pthread_atfork(nullptr, nullptr, Signals::after_fork);
  module.attr("VERSION") = AMORTIX_VERSION;
  module.attr("MOST_BEST") = detail::kMostRanked;
  module.attr("STATUSES") = detail::kStatusNames;
  module.attr("METHODS") = detail::kByNames;
  module.attr("CONDITIONS") = detail::kConditionNames;
  py::class_<Task>(module, "Task").def("schema", schema_of);
  module.def("parse_task", [](const std::string& text) { return task_of(detail::parse_task("", text)); });
  module.def("read_task", [](const std::string& path) { return task_of(detail::read_task(path)); });
  module.def("parse_rules", [](const std::string& text) { return Task{Rules{text}}; });
  module.def("takes_probabilities", [](const Task& task) {
    return detail::preset_of(task.value)->score_kind == ScoreKind::probabilities;
  });
  module.def("with_rules", with_rules);
  module.def("predicates", predicates_of);
  bind_solver(module);
  bind_models(module);
  bind_learning(module);
  bind_losses(module);
}

}  // namespace amortix::python
