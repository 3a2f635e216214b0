#include "apps/cli/paths.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "amortix/error.h"
#include "programs/programs.h"

namespace amortix::cli {
namespace {

namespace fs = std::filesystem;

/// Devices and pipes, such as /dev/null, lose nothing by being named twice.
bool same_file(const fs::path& a, const fs::path& b) {
  std::error_code ignored;
  if (a.empty() || b.empty()) return false;
  if (fs::exists(a, ignored) || fs::exists(b, ignored))
    return fs::is_regular_file(a, ignored) && fs::equivalent(a, b, ignored);
  return detail::follow_links(a) == detail::follow_links(b);
}

}  // namespace

void refuse_clashes(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) {
  if (std::ranges::count(inputs, "-") > 1) throw Error{"only one input can be standard input"};
  std::vector<std::string> taken = inputs;
  std::ranges::replace(taken, "-", "/dev/stdin");
  for (const std::string& output : outputs) {
    const std::string path = output == "-" ? "/dev/stdout" : output;
    if (std::ranges::any_of(taken, [&](const std::string& other) { return same_file(path, other); })) {
      throw Error{
          fmt::format("{}: this output is also an input or another output, which it would overwrite", path)};
    }
    taken.push_back(path);
  }
}

void expect_replaceable(const std::string& path) {
  if (path.empty() || path == "-")
    throw Error{path + ": this must be a file in a folder that can be written"};
  detail::replaceable_target(path);
}

}  // namespace amortix::cli
