#pragma once

#include <chrono>

#include "model/layout.h"

namespace amortix::detail {

/// A time limit. Without one the clock is never read, so the same input gives the same answer.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(double seconds) : end_{seconds == kInfinity ? kInfinity : now() + seconds} {}

  [[nodiscard]] double seconds_left() const { return end_ == kInfinity ? kInfinity : end_ - now(); }
  [[nodiscard]] bool passed() const { return seconds_left() <= 0; }

 private:
  static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  double end_ = kInfinity;
};

}  // namespace amortix::detail
