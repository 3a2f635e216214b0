#pragma once

namespace amortix::detail {

/// The limit on a size that a file merely states. One short number can call for millions of variables, which
/// is allowed but outlasts a fuzzer's patience. So the build of `./run fuzz` has a low limit.
consteval int lower_if_fuzzed([[maybe_unused]] int limit) {
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
  return 20'000;
#else
  return limit;
#endif
}

}  // namespace amortix::detail
