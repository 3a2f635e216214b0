#include "circuit/estimates/part_estimates.h"

#include <algorithm>
#include <cmath>

#include "base/hash.h"
#include "circuit/estimates/estimator.h"

namespace amortix::detail::sum {
namespace {

/// Whether the rows of a constraint with a class key are better found where samples break them. That is so
/// for a tree's, which are endless and wide, but not for the triangles of a small partition.
bool are_too_many(const Rows& rows, const Layout& layout) {
  constexpr std::size_t kTermsPerVariable = 20, kTermsOfNarrowRow = 4, kMostNarrowTerms = 1'000'000;
  return rows.nonzeros() > kTermsPerVariable * layout.variables() &&
         rows.nonzeros() > std::min(kMostNarrowTerms, kTermsOfNarrowRow * rows.size());
}

/// `parts_left` counts this one too. They share the time, and all `parts` share the error of the total.
std::optional<Total> estimate_part(const Instance& instance, Objective scores, const Part& part,
                                   bool lacks_rows, std::size_t parts, std::size_t parts_left,
                                   const Request& request, const Deadline& deadline) {
  std::vector<double> own;
  part.gather(instance, scores, own);
  const bool wants_probabilities =
      !request.marginals.empty() || !request.probabilities.empty() || !request.samples.empty();
  EstimateGoal goal{.error_of_total = request.estimate / std::sqrt(static_cast<double>(parts)),
                    .error_of_probabilities = wants_probabilities ? request.estimate : kInfinity,
                    .seed = hash_of(own, mixed(request.seed, parts_left)),
                    .samples = request.samples.size(),
                    .instance = lacks_rows ? &instance : nullptr};
  const Labels optimum = request.find_optimum ? request.find_optimum() : Labels{};
  for (std::size_t g = 0; g < part.groups.size() && !optimum.empty(); ++g)
    goal.optimum.push_back(optimum[part.groups[g]]);
  for (int event = 0; event < std::ssize(request.probabilities); ++event, goal.events.close()) {
    for (const auto [group, label] : (*request.events)[event]) {
      if (part.place_of(group) >= 0) goal.events.add({part.place_of(group), label});
    }
  }
  Budget budget{kEndless, most_bytes_to_sum(deadline), deadline, 1 / static_cast<double>(parts_left)};
  const std::optional<Estimate> made = estimate(part.structure, own, goal, budget);
  if (!made) return std::nullopt;

  if (!request.marginals.empty()) {
    part.each_stretch(instance.layout, request.marginals.size(), [&](int place, int first, int count) {
      for (int v = 0; v < count; ++v) request.marginals[place + v] += made->probabilities[first + v];
    });
  }
  for (std::size_t next = own.size(); double& probability : request.probabilities)
    probability *= made->probabilities[next++];
  for (std::size_t k = 0; k < request.samples.size(); ++k) {
    for (std::size_t g = 0; g < part.groups.size(); ++g)
      request.samples[k][part.groups[g]] = made->samples[k][g];
  }
  return made->total;
}

/// Returns false, with no row appended, if they are too many.
bool append_if_few(const Instance& instance, int constraint, const Deadline& deadline, Rows& all) {
  const bool is_keyed = !instance.constraints[constraint]->class_key().empty();
  Rows rows;
  if (!append_rows(instance, constraint, deadline, rows,
                   [&] { return is_keyed && are_too_many(rows, instance.layout); }))
    return false;
  for (int r = 0; r < rows.size(); ++r) all.append(rows[r]);
  return true;
}

}  // namespace

bool can_estimate_apart(const Instance& instance, std::span<const Part* const> parts) {
  const bool has_keys = std::ranges::any_of(
      instance.constraints, [](const auto& own) { return !own->dormant && !own->class_key().empty(); });
  return std::ranges::all_of(parts, [&](const Part* part) {
    return part->kind == Part::Kind::rows &&
           !(has_keys && are_too_many(part->structure.rows, part->structure.layout));
  });
}

std::optional<Total> estimate_parts(const Instance& instance, Objective scores,
                                    std::span<const Part* const> parts, const Request& request,
                                    const Deadline& deadline) {
  Total total{0};
  for (std::size_t left = parts.size(); const Part* part : parts) {
    const std::optional<Total> own =
        estimate_part(instance, scores, *part, false, parts.size(), left--, request, deadline);
    if (!own) return own;
    total = {total.score + own->score, std::hypot(total.error, own->error)};
  }
  return total;
}

std::optional<Total> estimate_whole(const Instance& instance, Objective scores, const Request& request,
                                    const Deadline& deadline) {
  if (instance.plan.user_components) return std::nullopt;
  Structure structure{instance.layout.compact(), {}};
  bool lacks_rows = false;
  for (int c = 0; c < std::ssize(instance.constraints); ++c)
    lacks_rows |= !instance.constraints[c]->dormant && !append_if_few(instance, c, deadline, structure.rows);
  std::ranges::fill(request.marginals, 0);
  std::ranges::fill(request.probabilities, 1);
  return estimate_part(instance, scores, whole_part(std::move(structure)), lacks_rows, 1, 1, request,
                       deadline);
}

}  // namespace amortix::detail::sum
