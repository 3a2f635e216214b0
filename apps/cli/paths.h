#pragma once

#include <string>
#include <vector>

namespace amortix::cli {

/// Throws if an output would overwrite an input or another output, or if standard input would be
/// read twice. An empty path is one that was not given, and "-" is the standard stream.
void refuse_clashes(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs);

/// Throws, before any work is spent, if caches or weights could not be saved under this path.
void expect_replaceable(const std::string& path);

}  // namespace amortix::cli
