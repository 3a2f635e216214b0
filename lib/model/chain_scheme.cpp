#include "model/chain_scheme.h"

#include <algorithm>

#include "amortix/scores.h"

namespace amortix::detail {

void ChainScheme::index(bool steps) {
  openers.resize(types);
  for (int tag = 0; tag < tags(); ++tag) {
    openers[opens[tag]].push_back({tag, needs[tag]});
    all.push_back({tag, needs[tag]});
    for (int to = 0; steps && to < tags(); ++to)
      bans.push_back(joins(opens[tag], needs[to]) ? 0 : kForbidden);
  }
  std::stable_partition(all.begin(), all.end(), [](Tag tag) { return tag.needs == 0; });
}

}  // namespace amortix::detail
