#pragma once

#include <vector>

namespace amortix::detail {

/// Which tag may follow which, in the terms of every chunking scheme: some tags leave a chunk of some
/// type open, and some need one of their type to be open. Type 0 is "none".
struct ChainScheme {
  std::vector<int> opens;  ///< opens[tag] is the type that the tag leaves open.
  std::vector<int> needs;  ///< needs[tag] is the type that must be open before it.
  int types = 1;
  bool strict = false;            ///< An open chunk must be continued, and so cannot end the chain.
  std::vector<double> bans = {};  ///< bans[from × tags + to] is 0 or `kForbidden`.

  struct Tag {
    int tag;
    int needs;
  };
  std::vector<std::vector<Tag>> openers = {};  ///< openers[type] lists the tags that leave it open.
  std::vector<Tag> all = {};                   ///< The tags that need nothing come first.

  /// Fills those lists and, with `steps`, `bans`.
  void index(bool steps);

  [[nodiscard]] int tags() const { return static_cast<int>(opens.size()); }

  /// Whether a tag that needs `needed` may follow one that opens `open`. The ends of the chain open
  /// and need type 0.
  [[nodiscard]] bool joins(int open, int needed) const {
    return (static_cast<int>(open == needed) | static_cast<int>(needed == (strict ? -1 : 0))) != 0;
  }
};

}  // namespace amortix::detail
