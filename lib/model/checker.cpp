#include <fmt/core.h>

#include <algorithm>

#include "amortix/check.h"
#include "amortix/error.h"
#include "model/view.h"

namespace amortix::detail {

std::vector<std::string> check(const View& view, Labels labels) {
  const Layout& layout = view.layout();
  if (std::ssize(labels) != layout.groups()) {
    throw Error{
        fmt::format("the answer has {} labels, and the problem needs {}", labels.size(), layout.groups())};
  }
  std::vector<std::string> broken;
  for (int g = 0; g < layout.groups(); ++g) {
    if (labels[g] == kNoLabel) {
      broken.push_back(view.group_name(g));
      continue;
    }
    if (labels[g] < 0 || labels[g] >= layout.size(g)) {
      throw Error{fmt::format("{}: there is no label {}", view.group_name(g), labels[g])};
    }
    if (view.scores()[layout.variable(g, labels[g])] == kForbidden) {
      broken.push_back(
          fmt::format("forbidden: {} may not be {}", view.group_name(g), view.label_name(g, labels[g])));
    }
  }
  if (std::ranges::find(labels, kNoLabel) != labels.end()) return broken;  // rows cannot be summed
  view.each_row([&](RowKey key, const Row& row) {
    if (!row.holds(labels)) broken.push_back(view.describe(key));
  });
  return broken;
}

}  // namespace amortix::detail
