#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

#include "base/deadline.h"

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
      : most_work_{work},
        most_bytes_{bytes},
        deadline_{deadline},
        seconds_kept_{deadline.seconds_left() == kInfinity ? 0 : (1 - time_share) * deadline.seconds_left()} {
  }

  /// Work is counted as in `Outcome::work`, and its limit may be `kEndless`.
  void spend(std::int64_t work) {
    work_ += work;
    if (work_ > next_look_) [[unlikely]]
      look();
  }

  [[nodiscard]] std::int64_t work() const { return work_; }
  [[nodiscard]] std::int64_t most_work() const { return most_work_; }
  [[nodiscard]] std::size_t most_bytes() const { return most_bytes_; }

 private:
  void look() {
    constexpr std::int64_t kWorkBetweenLooks = 100'000;
    if (work_ > most_work_) throw Exhausted{Limit::work};
    if (deadline_.passed() || deadline_.seconds_left() < seconds_kept_) throw Exhausted{Limit::time};
    next_look_ = std::min(work_ + kWorkBetweenLooks, most_work_);
  }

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

  std::int64_t most_work_;
  std::size_t most_bytes_;
  const Deadline& deadline_;
  double seconds_kept_;
  std::int64_t work_ = 0;
  std::int64_t next_look_ = 0;
  std::size_t bytes_ = 0;
};

}  // namespace amortix::detail
