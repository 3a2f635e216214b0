// The module, with its tasks and its solver.
#include <system_error>

#include "apps/python/batch.h"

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
  py::list predicates;
  for (const programs::Predicate& own : programs::listed_predicates(task.value)) {
    py::list labels;
    for (const auto& [text, is_string] : own.labels)
      labels.append(is_string ? py::object{py::str{text}} : py::module_::import("json").attr("loads")(text));
    predicates.append(py::make_tuple(own.name, own.kind, own.arguments, labels, own.symmetric, own.partition,
                                     own.has_open_labels, own.parts, own.are_items, own.named_item));
  }
  return predicates;
}

/// Enumerations come as their numbers.
Options options_of(int split, int oracle, const std::optional<std::vector<int>>& reuse, double epsilon,
                   std::optional<std::size_t> memory, double time_limit, int threads, double gap,
                   std::optional<std::size_t> memory_limit, double estimate, std::uint64_t seed) {
  Options options{static_cast<Split>(split),
                  static_cast<BaseSolver>(oracle),
                  std::nullopt,
                  epsilon,
                  memory,
                  time_limit,
                  nullptr,
                  threads,
                  gap,
                  memory_limit,
                  estimate,
                  seed};
  if (reuse) options.reuse.emplace();
  for (const int condition : reuse.value_or(std::vector<int>{}))
    options.reuse->push_back(static_cast<Condition>(condition));
  return options;
}

std::int64_t answer(Session& session, programs::Problems& problems, const programs::Wanted& wanted,
                    const std::function<void(std::string_view)>& write) {
  const programs::Answered answered =
      problems.solve(session.solver, wanted, [&](std::string_view text, std::int64_t done) {
        write(text);
        session.signals.done = done;
      });
  session.errors += answered.errors;
  session.warnings = problems.warnings();
  return answered.answers;
}

std::int64_t solve_file(Session& session, const Task& task, const std::string& input,
                        const std::string& output, const py::dict& given) {
  const Settings settings{session, given};
  std::int64_t answers = 0;
  session.signals.during([&] {
    programs::Problems problems{{task.value, input}};
    detail::Replacement file{output};
    answers = answer(session, problems, settings.wanted, [&](std::string_view text) { file.write(text); });
    if (!session.signals.raised()) file.commit();
  });
  return answers;
}

void solve_text(Session& session, const Task& task, const std::string& text, const py::dict& given) {
  const Settings settings{session, given};
  session.answers.clear();
  session.signals.during([&] {
    programs::Problems problems{task.value, text};
    answer(session, problems, settings.wanted, [&](std::string_view more) { session.answers += more; });
  });
}

void solve_tables(Session& session, const Task& task, const std::map<std::string, programs::Frame>& frames,
                  const py::dict& given) {
  const Settings settings{session, given};
  session.answers.clear();
  const auto keep = [&](std::string_view text, auto) { session.answers = text; };
  session.signals.during([&] {
    session.errors +=
        programs::solve_frames(std::get<Rules>(task.value), frames, session.solver, settings.wanted, keep)
            .errors;
  });
}

py::dict read_ids(const Task& task,
                  const std::map<std::string, std::vector<std::vector<std::string>>>& cells) {
  py::dict all;
  for (const auto& [predicate, columns] : programs::read_ids(std::get<Rules>(task.value), cells)) {
    py::list lists;
    for (const std::vector<programs::Id>& column : columns) {
      py::list ids;
      for (const auto& [text, number, is_string] : column)
        ids.append(number      ? py::object{py::float_{*number}}
                   : is_string ? py::object{py::str{text}}
                               : py::int_{py::str{text}});
      lists.append(ids);
    }
    all[py::str{predicate}] = lists;
  }
  return all;
}

std::vector<Solver*> solvers_of(const std::vector<Session*>& sessions) {
  std::vector<Solver*> solvers(sessions.size());
  std::ranges::transform(sessions, solvers.begin(), [](Session* own) { return &own->solver; });
  return solvers;
}

void bind_solver(py::module_& module) {
  py::class_<Options>(module, "Options").def(py::init(&options_of));
  py::class_<Session>(module, "Solver")
      .def(py::init<const Options&>())
      .def("sibling", [](Session& self) { return std::make_unique<Session>(&self); })
      .def_readonly("errors", &Session::errors)
      .def("solve", solve_batch)
      .def("conflicts", find_conflicts)
      .def("audit", audit_batch)
      .def("take_warnings",
           [](Session& self) {
             py::list texts;
             for (const std::string& text : std::exchange(self.warnings, {})) texts.append(decoded(text));
             return texts;
           })
      .def("take_answers", [](Session& self) { return py::bytes{std::exchange(self.answers, {})}; })
      .def("abandon", [](const py::object& self) { self.inc_ref(); })
      .def("solve_file", solve_file)
      .def("solve_text", solve_text)
      .def("solve_tables", solve_tables)
      .def("load_cache", [](Session& self, const std::string& path) { self.solver.load_cache(path); })
      .def("decode_cache", [](Session& self, const py::bytes& bytes) {
        programs::decode_cache(std::string_view{bytes}, self.solver);
      });
  module.def("read_ids", read_ids);
  module.def("statistics", [](const std::vector<Session*>& all) {
    return to_json(programs::statistics_of(solvers_of(all)));
  });
  module.def("encode_cache", [](const std::vector<Session*>& all) {
    return py::bytes{programs::encode_cache(solvers_of(all))};
  });
  module.def("replace_file", [](const std::string& path, const py::bytes& bytes) {
    detail::Replacement file{path};
    file.write(std::string_view{bytes});
    file.commit();
  });
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  py::register_local_exception_translator(translate);
  py::module_::import("atexit").attr("register")(py::cpp_function{Signals::before_exit});
  ::pthread_atfork(nullptr, nullptr, Signals::after_fork);
  module.attr("VERSION") = AMORTIX_VERSION;
  module.attr("MOST_BEST") = programs::kMostAnswers;
  module.attr("STATUSES") = detail::kStatusNames;
  module.attr("METHODS") = detail::kByNames;
  module.attr("CONDITIONS") = detail::kConditionNames;
  py::class_<Task>(module, "Task").def("schema", schema_of);
  module.def("parse_task", [](const std::string& text) { return Task{programs::parse_task(text)}; });
  module.def("read_task", [](const std::string& path) { return Task{programs::read_task(path)}; });
  module.def("parse_rules", [](const std::string& text) { return Task{Rules{text}}; });
  module.def("takes_probabilities",
             [](const Task& task) { return programs::score_kind(task.value) == ScoreKind::probabilities; });
  module.def("with_rules", with_rules);
  module.def("predicates", predicates_of);
  bind_solver(module);
  bind_models(module);
  bind_learning(module);
  bind_losses(module);
}

}  // namespace amortix::python
