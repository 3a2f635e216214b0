#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include "base/meter.h"

namespace amortix::detail {

/// What one attempt to compile may spend. Its tables are allocated from it, so their bytes are counted.
/// Whoever passes a limit gets `Exhausted`, and unwinding frees all that the attempt held.
class Budget final : public std::pmr::memory_resource {
 public:
  enum class Limit { work, memory, time };
  struct Exhausted {
    Limit limit;
  };

  /// The attempt may take `time_share` of the time that is left. `deadline` must outlive it.
  Budget(std::int64_t work, std::size_t bytes, const Deadline& deadline = kNoDeadline, double time_share = 1)
      : meter_{deadline, work, 0},
        most_bytes_{bytes},
        deadline_{deadline},
        seconds_kept_{deadline.seconds_left() == kInfinity ? 0 : (1 - time_share) * deadline.seconds_left()} {
  }

  /// Work is counted as in `Outcome::work`, and its limit may be `kEndless`.
  void spend(std::int64_t work) {
    work_ += work;
    const auto keep_time = [this] {
      if (deadline_.seconds_left() < seconds_kept_) throw Exhausted{Limit::time};
    };
    if (meter_.is_spent(work_, keep_time)) [[unlikely]]
      throw Exhausted{work_ > most_work() ? Limit::work : Limit::time};
  }

  [[nodiscard]] std::int64_t work() const { return work_; }
  [[nodiscard]] std::int64_t most_work() const { return meter_.most_work(); }
  [[nodiscard]] std::size_t most_bytes() const { return most_bytes_; }

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    if (bytes > most_bytes_ - bytes_) throw Exhausted{Limit::memory};
    bytes_ += bytes;
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }

  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    bytes_ -= bytes;
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }

  Meter meter_;
  std::size_t most_bytes_;
  const Deadline& deadline_;
  double seconds_kept_;
  std::int64_t work_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace amortix::detail
