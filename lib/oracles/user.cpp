#include "oracles/user.h"

#include <fmt/core.h>

#include <cmath>

#include "amortix/error.h"

namespace amortix::detail {
namespace {

// No clock may decide, so a user's function is taken to cost about as much as a call of GLPK.
constexpr std::int64_t kWorkPerUserCall = 100'000;
constexpr std::int64_t kWorkPerUserVariable = 500;

}  // namespace

Outcome UserOracle::maximise(const Query& query, std::span<int> labels) {
  Outcome outcome{.status = Status::infeasible,
                  .by = By::oracle,
                  .work = kWorkPerUserCall + kWorkPerUserVariable * std::ssize(labels)};
  write_gains(query.scores);
  const auto assignment = call();
  if (!assignment) return outcome;
  if (assignment->size() != labels.size())
    fail(fmt::format("returned {} values for {} variables", assignment->size(), labels.size()));
  bool keeps_fixings = true;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    labels[i] = (*assignment)[i];
    if (labels[i] != 0 && labels[i] != 1)
      fail(fmt::format("returned {} for variable {}, which is neither 0 nor 1", labels[i], i));
    keeps_fixings &= query.scores[2 * i + labels[i]] != kForbidden;
  }
  // A maximiser gives up a fixing only if no assignment keeps them all.
  if (keeps_fixings) outcome.status = Status::optimal;
  return outcome;
}

void UserOracle::write_gains(Objective scores) {
  gains_.resize(scores.size() / 2);
  double total = 0;
  for (std::size_t i = 0; i < gains_.size(); ++i) {
    gains_[i] = scores[2 * i + 1] - scores[2 * i];
    if (std::isfinite(gains_[i])) total += std::abs(gains_[i]);
  }
  const double decisive = total > 0 ? 2 * total : 1;
  for (double& gain : gains_) {
    if (std::isfinite(gain)) continue;
    if (component_->fixing == Fixing::never)
      fail("would have to fix a variable, which Fixing::never rules out");
    gain = gain > 0 ? decisive : -decisive;
  }
}

std::optional<std::vector<int>> UserOracle::call() const {
  try {
    return component_->oracle(gains_);
  } catch (const std::exception& error) {
    std::throw_with_nested(
        Error{fmt::format("the oracle of {:?} threw: {}", component_->name, error.what())});
  } catch (...) {
    fail("threw something that is no std::exception");
  }
}

void UserOracle::fail(std::string_view cause) const {
  throw Error{fmt::format("the oracle of {:?} {}", component_->name, cause)};
}

}  // namespace amortix::detail
