#include "bench/peers/flat_stream.h"

#include <unordered_map>

#include "search/split.h"

namespace amortix::bench {

FlatStream::FlatStream(const Workload& workload) {
  std::unordered_map<detail::Structure, std::size_t, detail::Structure::Hash> classes;
  for (std::size_t i = 0; i < workload.problems; ++i) {
    const detail::View& view = workload.view(i);
    const auto [item, is_new] = classes.try_emplace(detail::whole_structure(view), classes.size());
    if (is_new) {
      structures.push_back(item->first);
      programs.emplace_back(item->first);
    }
    const double sign = view.user_score(detail::kInfinity) > 0 ? 1 : -1;
    instances.push_back(
        {item->second, {view.scores().begin(), view.scores().end()}, {}, sign, view.user_score(0)});
  }
  // Afterwards, so that the scores lie together in memory, as they do for amortix.
  for (Instance& instance : instances)
    instance.objective = programs[instance.program].objective(instance.scores);
}

}  // namespace amortix::bench
