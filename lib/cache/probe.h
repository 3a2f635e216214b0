#pragma once

#include <chrono>
#include <cstdint>

namespace amortix::detail {

/// What the benchmarks watch inside a solver. Nothing is decided by it, and without one no clock is read.
struct Probe {
  std::int64_t queries = 0;
  std::int64_t hits = 0;
  double oracle_seconds = 0;  ///< The time in the cached oracles.
  double base_seconds = 0;    ///< The part of it that their base oracles took.
};

/// Returns `action()`, and adds its time to one of the probe's totals.
template <class Action>
auto timed(Probe* probe, double Probe::*total, const Action& action) {
  if (probe == nullptr) return action();
  const auto start = std::chrono::steady_clock::now();
  auto result = action();
  probe->*total += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return result;
}

}  // namespace amortix::detail
