#include "bench/scenarios.h"

#include <fmt/format.h>

#include <map>

#include "bench/neural.h"

namespace amortix::bench {

Workload scenario(std::string_view name, std::size_t limit) {
  using Overlap = EntityRelation::Overlap;
  const auto some = [limit](std::size_t usual) { return std::min(usual, limit); };
  const std::map<std::string_view, std::function<Workload()>> makers{
      {"spans", [&] { return enumerated_spans(Overlap::none, some(100)); }},
      {"nested-spans", [&] { return enumerated_spans(Overlap::nested, some(100)); }},
      {"documents", [&] { return documents(some(10)); }}};
  const auto found = makers.find(name);
  if (found == makers.end()) {
    std::vector<std::string_view> names(makers.size());
    std::ranges::transform(makers, names.begin(), [](const auto& maker) { return maker.first; });
    throw Error{fmt::format("generated:{}: the generated streams are {}", name, fmt::join(names, ", "))};
  }
  Workload workload = found->second();
  workload.name = name;
  return workload;
}

}  // namespace amortix::bench
