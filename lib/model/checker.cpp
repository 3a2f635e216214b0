#include "model/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "amortix/check.h"
#include "amortix/error.h"
#include "model/preset.h"

namespace amortix::detail {

std::string describe_forbidden(const Instance& instance, Place place) {
  return fmt::format("forbidden: {} may not be {}", instance.group_name(place.group),
                     instance.label_name(place.group, place.label));
}

std::vector<std::string> check(const Instance& instance, Labels labels) {
  const Layout& layout = instance.layout;
  if (std::ssize(labels) != layout.groups()) {
    throw Error{
        fmt::format("the answer has {} labels, and the problem needs {}", labels.size(), layout.groups())};
  }
  std::vector<std::string> broken;
  for (int g = 0; g < layout.groups(); ++g) {
    if (labels[g] == kNoLabel) {
      broken.push_back(instance.group_name(g));
      continue;
    }
    if (labels[g] < 0 || labels[g] >= layout.size(g)) {
      throw Error{fmt::format("{}: there is no label {}", instance.group_name(g), labels[g])};
    }
    if (layout.score(instance.scores, g, labels[g]) == kForbidden)
      broken.push_back(describe_forbidden(instance, {g, labels[g]}));
  }
  if (std::ranges::find(labels, kNoLabel) != labels.end()) return broken;  // The rows cannot be summed.
  each_row(instance, Listing::all, [&](RowId id, const Row& row) {
    if (!row.holds(labels)) broken.push_back(instance.describe(id));
  });
  return broken;
}

std::vector<std::string> check(ProblemRef problem, const Result& answer) {
  Instance instance;
  load(problem, instance);
  return check(instance, problem.preset.pack(instance, answer));
}

}  // namespace amortix::detail
