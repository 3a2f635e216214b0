
#include "io/store/stored.h"
#include "model/linear_program.h"
#include "programs/programs.h"
#include "solver/worker_pool.h"
#include "tasks/model_preset.h"

namespace amortix::programs {

Solver sibling_of(Solver& solver, std::function<bool()> stop) {
  return detail::Access::solver_of<Solver>(detail::Access::workers(solver).sibling(std::move(stop)));
}

Statistics statistics_of(std::span<Solver* const> solvers) {
  Statistics total;
  for (const Solver* solver : solvers) detail::add_statistics(solver->statistics(), total);
  return total;
}

std::string encode_cache(std::span<Solver* const> solvers) {
  std::vector<const detail::WorkerPool*> pools(solvers.size());
  std::ranges::transform(solvers, pools.begin(), [](Solver* own) { return &detail::Access::workers(*own); });
  return detail::encode_cache(*pools[0], std::span{pools}.subspan(1));
}

void decode_cache(std::string_view bytes, Solver& solver) {
  detail::Input input{"cache", bytes};
  detail::decode_cache(input, detail::Access::workers(solver));
}

std::string encode_weights(const Weights& weights) { return detail::encode_weights(weights); }

Weights decode_weights(std::string_view bytes) {
  detail::Input input{"weights", bytes};
  return detail::decode_weights(input);
}

ModelData data_of(const Model& model) {
  const auto& program = static_cast<const detail::ModelPreset&>(*detail::Access::preset(model)).form.program;
  ModelData data{program.sense == Sense::minimise, program.constant};
  for (const auto& [name, cost, fixed] : program.columns) data.columns.emplace_back(name, cost, fixed);
  for (const auto& [name, terms, limits, linking] : program.constraints) {
    ModelData::Terms pairs;
    for (const Term& term : terms) pairs.emplace_back(term.variable.index, term.coefficient);
    data.rows.emplace_back(name, std::move(pairs), limits.lower, limits.upper, linking);
  }
  data.states = program.states;
  for (const auto& [scope, scores] : program.tables) data.tables.emplace_back(scope, scores);
  std::map<const void*, int> places;
  for (const auto& [component, variables] : program.components) {
    const auto [place, is_new] = places.try_emplace(component.get(), data.parts.size());
    if (is_new)
      data.parts.emplace_back(component->name, component->variables, component->oracle,
                              component->fixing == Fixing::by_scores);
    data.uses.push_back({place->second, {}});
    for (const Variable variable : variables) data.uses.back().second.push_back(variable.index);
  }
  return data;
}

Model model_from(const ModelData& data) {
  detail::LinearProgram program{data.minimise ? Sense::minimise : Sense::maximise, data.constant, {}, {}, {}};
  for (const auto& [name, cost, fixed] : data.columns) program.columns.push_back({name, cost, fixed});
  for (const auto& [name, terms, lower, upper, linking] : data.rows) {
    program.constraints.push_back({name, {}, {lower, upper}, linking});
    for (const auto& [index, coefficient] : terms)
      program.constraints.back().terms.push_back({coefficient, {index}});
  }
  std::vector<std::shared_ptr<const detail::UserComponent>> components;
  components.reserve(data.parts.size());
  for (const auto& [name, variables, oracle, fixable] : data.parts) {
    components.push_back(std::make_shared<detail::UserComponent>(
        detail::UserComponent{name, variables, oracle, fixable ? Fixing::by_scores : Fixing::never}));
  }
  for (const auto& [place, indices] : data.uses) {
    program.components.push_back({components.at(place), {}});
    for (const int index : indices) program.components.back().variables.push_back({index});
  }
  program.states = data.states;
  for (const auto& [scope, scores] : data.tables) program.tables.push_back({scope, scores});
  return std::move(program).build();
}

}  // namespace amortix::programs
