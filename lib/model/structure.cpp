#include "model/structure.h"

#include "base/hash.h"

namespace amortix::detail {

std::uint64_t Structure::hash() const { return rows.hash(hash_of(layout.starts(), hash_of(class_key))); }

std::size_t Structure::bytes() const {
  return sizeof(Structure) + layout.starts().size_bytes() + layout.runs().size_bytes() + rows.bytes() +
         class_key.size();
}

}  // namespace amortix::detail
