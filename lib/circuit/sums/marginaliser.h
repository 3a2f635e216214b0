// A feasible labelling y has the probability exp(score(y)) / Z, where the *partition function* Z sums that
// weight over all of them. A variable's *marginal* is the probability of the labellings that have it. These
// are exact, or else out of reach.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <tuple>
#include <vector>

#include "circuit/sums/parts.h"

namespace amortix::detail::sum {

/// What is wanted of one problem's distribution, and the room for it.
struct Request {
  /// It is empty, or as long as the scores. Groups that share their scores get the sum of their marginals.
  std::span<double> marginals = {};

  /// An *event* is that a labelling has none of some variables. `probabilities` has room for each event's.
  const Lists<Place>* events = nullptr;
  std::span<double> probabilities = {};

  /// Each gets a random labelling of the decisions, and must have room for all groups.
  std::span<std::vector<int>> samples = {};
  std::uint64_t seed = 0;
};

class Marginaliser {
 public:
  /// Gets the groups of a part that no pass can serve. The structure, if there is one,
  /// has the part's rows.
  using Fallback = std::function<void(std::span<const int> groups, const Structure* structure)>;

  /// `circuits` must outlive it. The numbers of a pass are kept for the next only if they fit in `memory`
  /// bytes.
  Marginaliser(Circuits& circuits, std::size_t memory) : memory_{memory}, parts_{circuits} {}

  /// Returns log Z, or nothing if that is out of reach. Unless it is finite, the request are not met.
  std::optional<double> sum(const Instance& instance, Objective scores, const Request& request,
                            const Deadline& deadline);

  /// For each variable of the decisions, writes by how much the best labelling with it trails the optimum. It
  /// does so only for parts where a pass is quicker than solving again for each group. Returns false, with
  /// nothing done, if the problem cannot be divided into parts.
  [[nodiscard]] bool write_gaps(const Instance& instance, const Deadline& deadline, std::span<double> gaps,
                                const Fallback& fallback);

 private:
  class PartSum;

  void release_large_passes();

  std::size_t memory_;
  Parts parts_;
  std::tuple<Pass<double>, Pass<long double>, Pass<Wide>, Pass<Best>> passes_;
  std::vector<double> scores_;  // These are the scores of one part.
};

}  // namespace amortix::detail::sum
