#pragma once

#include <xxhash.h>

#include <cstdint>
#include <span>

namespace amortix::detail {

/// Hashes the bytes of a contiguous range, whose elements must have no padding.
template <class Range>
[[nodiscard]] std::uint64_t hash_of(const Range& values, std::uint64_t seed = 0) {
  const auto bytes = std::as_bytes(std::span{values});
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

}  // namespace amortix::detail
