#pragma once

#include <cstdint>

#include "base/deadline.h"

namespace amortix::detail {

/// Tells a search when its work or its time is spent. Work is counted in operations of about a nanosecond.
/// Asking the deadline costs more than many of those, so a meter looks at it only now and then.
class Meter {
 public:
  static constexpr std::int64_t kWorkBetweenLooks = 100'000;

  /// `deadline` must outlive it. A job that ends before the `first_look` never reads the clock.
  explicit Meter(const Deadline& deadline, std::int64_t most_work = kEndless,
                 std::int64_t first_look = kWorkBetweenLooks)
      : deadline_{deadline}, most_work_{most_work}, next_look_{first_look} {}

  /// `work` is all that has been done so far. At each look it calls `on_look()`, such as to show progress.
  template <class OnLook>
  [[nodiscard]] bool is_spent(std::int64_t work, const OnLook& on_look) {
    if (work >= next_look_ && !is_late_) [[unlikely]] {
      next_look_ = work + kWorkBetweenLooks;
      is_late_ = deadline_.passed();
      on_look();
    }
    return is_late_ || work > most_work_;
  }

  [[nodiscard]] bool is_spent(std::int64_t work) {
    return is_spent(work, [] {});
  }

  [[nodiscard]] std::int64_t most_work() const { return most_work_; }

 private:
  const Deadline& deadline_;
  std::int64_t most_work_;
  std::int64_t next_look_;
  bool is_late_ = false;
};

}  // namespace amortix::detail
