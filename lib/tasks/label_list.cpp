#include "tasks/label_list.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "amortix/error.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kMostLabelsShown = 12;

}  // namespace

LabelList::LabelList(std::string_view key, const std::vector<std::string>& names) : key_{key}, names_{names} {
  for (int i = 0; i < size(); ++i) {
    if (names[i].empty()) throw Error{fmt::format("{}[{}]: a label needs a name", key, i)};
    if (!indices_.emplace(names[i], i).second) {
      throw Error{fmt::format("{}[{}]: the label {:?} stands twice", key, i, names[i])};
    }
  }
}

std::vector<int> LabelList::targets(std::string_view where,
                                    const std::map<std::string, std::string>& map) const {
  std::vector<int> targets(size(), -1);
  for (const auto& [name, target] : map) {
    const std::string key = fmt::format("{}.{}", where, name);
    targets[index(key, name)] = index(key, target);
  }
  return targets;
}

int LabelList::index(std::string_view where, std::string_view name) const {
  if (const auto found = indices_.find(name); found != indices_.end()) return found->second;
  const auto shown = std::span{names_}.first(std::min(names_.size(), kMostLabelsShown));
  throw Error{fmt::format("{}: unknown label {:?}; {} has [{:?}{}]", where, name, key_,
                          fmt::join(shown, ", "), shown.size() < names_.size() ? ", ..." : "")};
}

}  // namespace amortix::detail
