#include "search/marginal_map.h"

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "circuit/sums/parts.h"
#include "search/traced_search.h"

namespace amortix::detail {
namespace {

using sum::Best;
using sum::Wide;

Best best_of(const Wide& weight) { return {weight.strides, std::log(weight.digits)}; }

bool outweighs(const Best& a, const Best& b) { return a.rest != kForbidden && (a / b).score() > 0; }
bool outweighs(const Wide& a, const Wide& b) { return outweighs(best_of(a), best_of(b)); }

/// What a circuit's `complete` needs to take the first of the heaviest choices.
struct Heaviest {
  template <class Weight>
  auto operator()(Weight /*total*/) const {
    return [most = Weight{}](Weight own) mutable { return outweighs(own, most) && (most = own, true); };
  }
};

std::optional<double> by_elimination(const Buckets& plan, std::span<const char> is_maximised,
                                     sum::Pass<Wide>& sums, const Deadline& deadline, std::span<int> labels) {
  std::vector<int> room;
  int step = 0;
  plan.prepare(sums);
  for (; step < plan.steps() && is_maximised[plan.group_of_step(step)] == 0 && !deadline.passed(); ++step)
    plan.carry_out(step, sums, room);
  sum::Pass<Best> maxima{std::vector<Best>(sums.weights.size()), {}, std::vector<Best>(sums.inside.size())};
  std::ranges::transform(sums.weights, maxima.weights.begin(), best_of);
  std::ranges::transform(std::exchange(sums.inside, {}), maxima.inside.begin(), best_of);
  for (; step < plan.steps() && !deadline.passed(); ++step) plan.carry_out(step, maxima, room);
  if (deadline.passed()) return std::nullopt;
  plan.complete(maxima, labels, room, Heaviest{});
  return plan.result(maxima).score();
}

double by_branching(const TracedSearch& traced, sum::Pass<Wide>& pass, std::span<int> labels) {
  const Wide total = traced.circuit.evaluate(pass, [&](Wide& sum, const Wide& term, int node) {
    if (traced.is_early[node] == 0) {
      sum += term;
    } else if (outweighs(term, sum)) {
      sum = term;
    }
  });
  if (total != Wide{}) traced.circuit.complete(traced.circuit.root(), pass, labels, Heaviest{});
  return total.score();
}

}  // namespace

std::optional<double> find_marginal_map(const Instance& instance, std::span<const char> is_maximised,
                                        const Deadline& deadline, std::span<int> labels) {
  if (instance.plan.user_components) return std::nullopt;
  sum::Part whole = sum::whole_part({instance.layout.compact(), {}});
  for (int c = 0; c < std::ssize(instance.constraints); ++c) {
    if (!sum::append_rows(instance, c, deadline, whole.structure.rows)) return std::nullopt;
  }
  const Structure& structure = whole.structure;
  const std::int64_t most_work = sum::most_work_for(instance);
  std::vector<double> scores;
  whole.gather(instance, instance.scores, scores);
  // Vast scores all count alike, which does no harm to masks that the answer avoids.
  if (std::ranges::any_of(scores, [](double score) { return score > sum::kVastScore; })) return std::nullopt;
  sum::Pass<Wide> pass{std::vector<Wide>(scores.size())};
  std::ranges::transform(scores, pass.weights.begin(), Wide::of_score);
  Buckets::Limits limits = sum::limits_of_sum(most_work);
  limits.entries = std::min<std::int64_t>(
      limits.entries,
      static_cast<std::int64_t>(sum::most_bytes_to_sum(deadline) / (sizeof(Wide) + sizeof(Best))));
  limits.last = is_maximised;
  std::optional<double> total;
  if (const std::optional<Buckets> plan = Buckets::plan(structure, limits, deadline);
      plan && plan->steps() > 0) {
    total = by_elimination(*plan, is_maximised, pass, deadline, labels);
  } else if (Budget budget{most_work, sum::most_bytes_to_sum(deadline), deadline};
             const std::optional<TracedSearch> traced = trace_search(structure, is_maximised, budget)) {
    total = by_branching(*traced, pass, labels);
  }
  return total && *total != kForbidden && *total < -sum::kVastScore / 2 ? std::nullopt : total;
}

}  // namespace amortix::detail
