#include "bench/peers/flat_stream.h"

#include <unordered_map>

#include "search/split.h"

namespace amortix::bench {

FlatStream::FlatStream(const Workload& workload) {
  std::unordered_map<detail::Structure, std::size_t, detail::Structure::Hash> classes;
  for (std::size_t i = 0; i < workload.problems; ++i) {
    const detail::Instance& instance = workload.instance(i);
    const auto [item, is_new] = classes.try_emplace(
        *detail::whole_structure(instance, detail::kNoDeadline, detail::Listing::all), classes.size());
    if (is_new) {
      structures.push_back(item->first);
      programs.emplace_back(item->first);
    }
    std::vector<double> scores;
    instance.layout.expand(instance.scores, scores);
    problems.push_back({item->second, std::move(scores), {}, instance.sign, instance.constant});
  }
  // Afterwards, so that the scores lie together in memory, as they do for amortix.
  for (Problem& problem : problems) problem.objective = programs[problem.program].objective(problem.scores);
}

}  // namespace amortix::bench
