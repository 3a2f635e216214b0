// Models, their builder, and Python functions as oracles.
#include <algorithm>
#include <map>
#include <tuple>

#include "apps/python/batch.h"
#include "model/linear_program.h"
#include "tasks/any_task.h"
#include "tasks/model_preset.h"

namespace amortix::python {
namespace {

/// It may be called, copied and destroyed without the GIL.
class PythonOracle {
 public:
  explicit PythonOracle(const py::object& function)
      : function_{new py::object{function}, [](const py::object* doomed) {
                    const auto gil = take_gil();
                    delete doomed;
                  }} {}

  std::optional<std::vector<int>> operator()(std::span<const double> scores) const {
    const auto gil = take_gil();
    const auto bytes = std::as_bytes(scores);
    try {
      const py::bytearray copy{reinterpret_cast<const char*>(bytes.data()), bytes.size()};
      return call_back(*function_, py::make_tuple(copy)).cast<std::optional<std::vector<int>>>();
    } catch (const py::error_already_set& error) {
      if (!error.matches(PyExc_Exception))
        Signals::interrupt();  // An exception such as Ctrl-C's is no fault of one problem.
      throw;
    }
  }

  [[nodiscard]] py::object function() const { return *function_; }

 private:
  std::shared_ptr<const py::object> function_;
};

using Indices = std::vector<int>;
using Terms = std::vector<std::pair<int, double>>;

std::vector<Variable> variables_of(const Indices& indices) {
  std::vector<Variable> variables(indices.size());
  std::ranges::transform(indices, variables.begin(), [](int index) { return Variable{index}; });
  return variables;
}

Indices indices_of(const std::vector<Variable>& variables) {
  Indices indices(variables.size());
  std::ranges::transform(variables, indices.begin(), &Variable::index);
  return indices;
}

std::vector<Term> terms_of(const Terms& given) {
  std::vector<Term> terms(given.size());
  std::ranges::transform(given, terms.begin(), [](auto term) { return Term{term.second, {term.first}}; });
  return terms;
}

/// A model as plain data, for pickling. A use names its component by its place in the list.
struct Pickled {
  using Column = std::tuple<std::string, double, std::optional<double>>;
  using Row = std::tuple<std::string, Terms, double, double, bool>;
  using Part = std::tuple<std::string, int, py::object, bool>;
  using State = std::tuple<bool, double, std::vector<Column>, std::vector<Row>, std::vector<Part>,
                           std::vector<std::pair<int, Indices>>>;

  static State of(const Task& task) {
    const auto& preset = detail::Access::preset(std::get<Model>(task.value));
    const detail::LinearProgram& program = static_cast<const detail::ModelPreset&>(*preset).form.program;
    State state{program.sense == Sense::minimise, program.constant, {}, {}, {}, {}};
    auto& [minimise, constant, columns, rows, parts, uses] = state;
    for (const auto& [name, cost, fixed] : program.columns) columns.emplace_back(name, cost, fixed);
    for (const auto& [name, terms, limits, linking] : program.constraints) {
      rows.emplace_back(name, Terms{}, limits.lower, limits.upper, linking);
      for (const Term& term : terms)
        std::get<Terms>(rows.back()).emplace_back(term.variable.index, term.coefficient);
    }
    std::map<const void*, int> places;
    for (const auto& [component, variables] : program.components) {
      const auto [place, is_new] = places.try_emplace(component.get(), parts.size());
      if (is_new)
        parts.emplace_back(component->name, component->variables,
                           component->oracle.target<PythonOracle>()->function(),
                           component->fixing == Fixing::by_scores);
      uses.emplace_back(place->second, indices_of(variables));
    }
    return state;
  }

  static Task model(const State& state) {
    const auto& [minimise, constant, columns, rows, parts, uses] = state;
    detail::LinearProgram program{minimise ? Sense::minimise : Sense::maximise, constant, {}, {}, {}};
    for (const auto& [name, cost, fixed] : columns) program.columns.push_back({name, cost, fixed});
    for (const auto& [name, terms, lower, upper, linking] : rows)
      program.constraints.push_back({name, terms_of(terms), {lower, upper}, linking});
    std::vector<std::shared_ptr<const detail::UserComponent>> components;
    components.reserve(parts.size());
    for (const auto& [name, variables, function, fixable] : parts) {
      components.push_back(std::make_shared<detail::UserComponent>(detail::UserComponent{
          name, variables, PythonOracle{function}, fixable ? Fixing::by_scores : Fixing::never}));
    }
    for (const auto& [place, variables] : uses)
      program.components.push_back({components.at(place), variables_of(variables)});
    return {std::move(program).build()};
  }
};

Indices include(ModelBuilder& builder, const Task& task, const py::dict& arrays, const std::string& prefix) {
  return std::visit(
      [&]<class Own>(const Own& own) {
        typename Own::Problem problem;
        Places places;
        Batch{arrays}.read(0, places, problem);
        return indices_of(builder.include(own, problem, prefix));
      },
      task.value);
}

}  // namespace

void bind_models(py::module_& module) {
  module.def("read_model",
             [](const std::string& path, bool binary) { return Task{read_model(path, binary)}; });
  module.def("model_state", Pickled::of);
  module.def("model_from", Pickled::model);
  module.def("with_linking_rows", [](const Task& task, const std::vector<std::string>& names) {
    return Task{std::get<Model>(task.value).with_linking_rows(names)};
  });
  module.def("constant_variable", [](const Task& task) {
    return static_cast<const detail::ModelPreset&>(*detail::preset_of(task.value)).form.constant_column;
  });
  module.def("variable_names", [](const Task& task) {
    const auto& model = std::get<Model>(task.value);
    std::vector<std::string> names(model.variables());
    for (int j = 0; j < model.variables(); ++j) names[j] = model.name({j});
    return names;
  });

  py::class_<Component>(module, "Component")
      .def(py::init([](std::string name, int variables, const py::object& function, bool fixable) {
        return Component{std::move(name), variables, PythonOracle{function},
                         fixable ? Fixing::by_scores : Fixing::never};
      }));
  py::class_<ModelBuilder>(module, "ModelBuilder")
      .def(py::init([](bool minimise) { return ModelBuilder{minimise ? Sense::minimise : Sense::maximise}; }))
      .def("add_variable", [](ModelBuilder& self, std::string name,
                              double cost) { return self.add_variable(std::move(name), cost).index; })
      .def("set_constant", &ModelBuilder::set_constant)
      .def("add_row",
           [](ModelBuilder& self, const Terms& terms, double lower, double upper, std::string name) {
             self.add_row(terms_of(terms), {lower, upper}, std::move(name));
           })
      .def("add_component",
           [](ModelBuilder& self, const Component& component, const Indices& indices) {
             self.add_component(component, variables_of(indices));
           })
      .def("include", include)
      .def("build", [](const ModelBuilder& self) { return Task{self.build()}; });
}

}  // namespace amortix::python
