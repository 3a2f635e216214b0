#pragma once

#include <chrono>
#include <functional>

#include "model/layout.h"

namespace amortix::detail {

/// A time limit, and the user's wish to stop. Without a limit the clock is never read, so the same
/// input gives the same answer.
class Deadline {
 public:
  Deadline() = default;

  /// `stop` must outlive it.
  explicit Deadline(double seconds, const std::function<bool()>* stop = nullptr)
      : end_{seconds == kInfinity ? kInfinity : now() + seconds}, stop_{stop} {}

  [[nodiscard]] double seconds_left() const { return end_ == kInfinity ? kInfinity : end_ - now(); }
  [[nodiscard]] bool passed() const { return seconds_left() <= 0 || stopped(); }

 private:
  /// Once it is true, it stays so.
  [[nodiscard]] bool stopped() const {
    return stopped_ = stopped_ || (stop_ != nullptr && *stop_ && (*stop_)());
  }

  static double now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
  }

  double end_ = kInfinity;
  const std::function<bool()>* stop_ = nullptr;
  mutable bool stopped_ = false;
};

}  // namespace amortix::detail
