#pragma once

#include <cstdint>

#include "model/oracle.h"

namespace amortix::detail::cluster {

/// Counts the work on one query, and tells when its work or its time has run out.
class Meter {
 public:
  /// `query` must outlive it.
  explicit Meter(const Query& query) : query_{query} {}

  void add(std::size_t work) { work_ += static_cast<std::int64_t>(work); }
  [[nodiscard]] std::int64_t work() const { return work_; }

  [[nodiscard]] const Query& query() const { return query_; }

  [[nodiscard]] bool is_spent() {
    constexpr std::int64_t kWorkBetweenLooks = 200'000;
    if (work_ >= next_look_ && !late_) {
      next_look_ = work_ + kWorkBetweenLooks;
      late_ = query_.deadline->passed();
      query_.show(-least_loss, -kInfinity);
    }
    return late_ || work_ > query_.work;
  }

  double least_loss = 0;  ///< This bound is shown as progress.
  bool has_branched = false;

 private:
  const Query& query_;
  std::int64_t work_ = 0;
  std::int64_t next_look_ = 0;
  bool late_ = false;
};

}  // namespace amortix::detail::cluster
