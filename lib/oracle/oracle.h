// An oracle maximises a linear objective over the feasible set of one class. Base solvers are
// oracles, and so is a cache in front of one.
#pragma once

#include <cstdint>
#include <span>

#include "amortix/result.h"
#include "model/layout.h"
#include "model/status.h"
#include "oracle/deadline.h"

namespace amortix::detail {

struct Query {
  Objective scores;  ///< Masks and branching fix variables through `kForbidden`.
  Labels incumbent =
      {};  ///< A feasible labelling with no forbidden label, or empty. Caches look there first.
  Deadline deadline = {};
  Labels excluded = {};  ///< A labelling to leave out, which asks for the runner-up; or empty.
  double epsilon = 0;    ///< If positive, a cache may answer approximately.
  Labels argmax = {};    ///< Each group's best label, if the caller knows them; or empty.
};

struct Outcome {
  Status status;
  By by;
  double gap = 0;         ///< The bound minus the score.
  std::int64_t work = 0;  ///< Counted operations, each of the order of a nanosecond.

  [[nodiscard]] bool feasible() const { return has_labels(status); }
};

class Oracle {
 public:
  virtual ~Oracle() = default;

  /// Writes a label for each group if the outcome is feasible, and may write anything if not.
  /// `labels` does not overlap the incumbent.
  virtual Outcome maximise(const Query& query, std::span<int> labels) = 0;
};

}  // namespace amortix::detail
