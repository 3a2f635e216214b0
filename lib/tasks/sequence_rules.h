#pragma once

#include <string>
#include <vector>

#include "amortix/row_limits.h"
#include "amortix/sequence.h"
#include "oracle/chain.h"

namespace amortix::detail {

/// A chunk's tag is a letter, alone or with "-" or "_" and a type. Any other tag, such as O, is outside.
struct ChunkTag {
  char prefix = 0;  ///< In upper case; 0 outside.
  std::string_view type;
};

[[nodiscard]] ChunkTag chunk_tag(std::string_view tag);

/// Names the tags that no labelling under the scheme has; empty if there are none.
[[nodiscard]] std::string warning_for(const Sequence::Schema& schema);

/// A sequence schema, checked and turned into indices.
struct SequenceRules {
  struct Count {
    int tag;
    Limits limits;
  };

  /// `tag` needs `other` on another token or, with `earlier`, on one before it.
  struct Need {
    int tag;
    int other;
    bool earlier;
  };

  explicit SequenceRules(Sequence::Schema given);

  Sequence::Schema schema;
  ChainRules chain;
  ChainRules unconstrained;
  std::vector<double> transitions;        ///< From × to, flat; or empty.
  std::vector<double> transition_losses;  ///< The same, measured from the best.
  std::vector<Count> counts;              ///< One for each entry of `at_most` and of `at_least`.
  std::vector<Need> needs;
  double magnitude = 0;  ///< Of the finite transitions.
};

}  // namespace amortix::detail
