#pragma once

#include <cstdint>

#include "base/meter.h"
#include "model/oracle.h"

namespace amortix::detail::cluster {

/// What one query has cost so far, and what that has come to.
class Effort {
 public:
  /// `query` must outlive it.
  explicit Effort(const Query& query) : query_{query}, meter_{*query.deadline, query.work, 0} {}

  void add(std::size_t work) { work_ += static_cast<std::int64_t>(work); }
  [[nodiscard]] std::int64_t work() const { return work_; }

  [[nodiscard]] const Query& query() const { return query_; }

  [[nodiscard]] bool is_spent() {
    return meter_.is_spent(work_, [this] { query_.show(-least_loss, -kInfinity); });
  }

  double least_loss = 0;  ///< This bound is shown as progress.
  bool has_branched = false;

 private:
  const Query& query_;
  Meter meter_;
  std::int64_t work_ = 0;
};

}  // namespace amortix::detail::cluster
