// The losses of a batch, with their gradients as padded arrays.
#include <algorithm>
#include <array>
#include <functional>

#include "apps/python/results.h"
#include "learn/losses.h"
#include "solver/worker_pool.h"

namespace amortix::python {
namespace {

struct LossArrays {
  Batch batch;
  std::vector<Array> gold;  // These two have an array for each kind of item.
  std::vector<Array> gradients;
  Array values, transitions;
};

/// One example, as it waits in a lane.
template <class Task>
struct Lane {
  void begin(const Task& task, const LossArrays& arrays, std::size_t index, detail::Worker& worker,
             std::size_t lane) {
    problem.clear();
    arrays.batch.read(index, places, problem);
    const detail::Instance& instance = worker.load(detail::Access::refer(task, problem), lane);
    gold.resize(arrays.gold.size());
    for (std::size_t list = 0; list < gold.size(); ++list) {
      const auto* given = arrays.gold[list].of<const std::int32_t>(index);
      const int width =
          !instance.lists.empty() && instance.lists[list].multi_label ? instance.lists[list].width() : 1;
      gold[list].assign(given, given + (places.of(list).empty() ? arrays.gold[list].part() : 0));
      for (const int place : places.of(list))
        gold[list].insert(gold[list].end(), given + place * width, given + (place + 1) * width);
    }
    loss.begin(instance, gold);
  }

  void write(const LossArrays& arrays, std::size_t index) const {
    *arrays.values.of<double>(index) = loss.value;
    scatter_values(loss.gradient, places, 0, arrays.gradients, index);
    if (arrays.transitions) std::ranges::copy(loss.of_transitions, arrays.transitions.of<double>(index));
  }

  typename Task::Problem problem;
  Places places;
  std::vector<std::vector<int>> gold;
  detail::Loss loss;
};

/// With a cost it is the hinge, and otherwise the likelihood.
void find_losses(Session& session, const Task& task, const py::dict& problems, const py::dict& given,
                 std::optional<double> cost) {
  const LossArrays arrays{Batch{problems},
                          arrays_in(given, "gold"),
                          arrays_in(given, "gradients"),
                          {given, "values"},
                          {given, "transitions"}};
  std::size_t size = arrays.batch.size();
  const auto find_all = [&]<class Own>(const Own& own) {
    arrays.batch.examine_scores(own, session.solver);
    detail::Access::workers(session.solver)
        .run_batch(size, [&](detail::Worker& worker, std::size_t& next, std::size_t end) {
          std::array<Lane<Own>, detail::kLanes> lanes;
          const auto pose = [&](std::size_t index, std::size_t lane) {
            lanes[lane].begin(own, arrays, index, worker, lane);
            return lanes[lane].loss.augmented(cost.value_or(0));
          };
          const auto give = [&](std::size_t index, std::size_t lane, const detail::Instance&,
                                const Result& result, detail::Labels labels) {
            lanes[lane].loss.find_hinge(result, labels, worker);
            lanes[lane].write(arrays, index);
          };
          while (next < end) {
            if (session.signals.poll()) throw Error{"interrupted"};
            if (cost) {
              worker.solve_some(next, end, pose, give);
            } else {
              lanes[0].begin(own, arrays, next, worker, 0);
              lanes[0].loss.find_likelihood(worker);
              lanes[0].write(arrays, next++);
            }
          }
        });
  };
  session.signals.during([&] { std::visit(find_all, task.value); });
}

/// Adds learnt scores to a sequence's own transitions. Each may be empty.
Task plus_transitions(const Task& task, const std::vector<std::vector<double>>& steps,
                      const std::vector<double>& starts, const std::vector<double>& ends) {
  const auto add = [](const std::vector<double>& more, std::vector<double>& own) {
    own.resize(std::max(own.size(), more.size()));
    std::transform(more.begin(), more.end(), own.begin(), own.begin(), std::plus{});
  };
  Sequence::Schema schema = std::get<Sequence>(task.value).schema();
  schema.transitions.resize(std::max(schema.transitions.size(), steps.size()));
  for (std::size_t from = 0; from < steps.size(); ++from) add(steps[from], schema.transitions[from]);
  add(starts, schema.start_transitions);
  add(ends, schema.end_transitions);
  return {Sequence{std::move(schema)}};
}

}  // namespace

void bind_losses(py::module_& module) {
  module.def("find_losses", find_losses);
  module.def("plus_transitions", plus_transitions);
}

}  // namespace amortix::python
