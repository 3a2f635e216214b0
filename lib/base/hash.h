#pragma once

#include <xxhash.h>

#include <bit>
#include <cstdint>
#include <span>

namespace amortix::detail {

/// Hashes the bytes of a contiguous range, whose elements must have no padding.
template <class Range>
[[nodiscard]] std::uint64_t hash_of(const Range& values, std::uint64_t seed = 0) {
  const auto bytes = std::as_bytes(std::span{values});
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

/// Adds one number to a hash, whose upper half is the better one. For a key of two or three numbers, it is
/// several times quicker than a call of `hash_of`.
[[nodiscard]] constexpr std::uint64_t mixed(std::uint64_t hash, std::uint64_t number) {
  constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  return (std::rotl(hash, 32) + number) * kGoldenRatio;
}

}  // namespace amortix::detail
