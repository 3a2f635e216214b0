#include "apps/cli/cache.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "amortix/solver.h"
#include "apps/cli/file_lock.h"
#include "apps/cli/paths.h"
#include "programs/programs.h"

namespace amortix::cli {

void describe_cache(const std::string& path) {
  Solver solver;
  solver.load_cache(path);
  std::vector<CacheStatistics> classes = solver.statistics().caches;
  std::ranges::stable_sort(classes, std::greater{}, &CacheStatistics::entries);
  CacheStatistics total;
  std::string table =
      fmt::format("{:>10}{:>10}{:>11}{:>10}  kind\n", "variables", "rows", "solutions", "entries");

  for (const CacheStatistics& item : classes) {
    table += fmt::format("{:10}{:10}{:11}{:10}  {}{}\n", item.variables, item.rows, item.solutions,
                         item.entries, programs::json_string(item.kind),
                         item.oracle == "diagram" ? fmt::format(", with a diagram of {} nodes", item.nodes)
                         : item.way.empty()
                             ? ""
                             : fmt::format(", best solved by {}, with {} cuts", item.way, item.cuts));
    total.solutions += item.solutions;
    total.entries += item.entries;
    total.bytes += item.bytes;
  }
  detail::Output{"-"}.write(fmt::format("classes: {}\nsolutions: {}\nentries: {}\nmemory: {:.2f} MiB\n\n{}",
                                        classes.size(), total.solutions, total.entries,
                                        static_cast<double>(total.bytes) / (1U << 20U), table));
}

void merge_caches(const MergeRequest& request) {
  Solver solver{request.options};
  expect_replaceable(request.output);
  const FileLock lock{request.output};
  if (std::filesystem::exists(request.output)) solver.load_cache(request.output);
  for (const std::string& input : request.inputs) solver.load_cache(input);
  solver.save_cache(request.output);
}

}  // namespace amortix::cli
