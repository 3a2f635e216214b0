#include "bench/workloads/scenarios.h"

#include <fmt/format.h>

#include <map>

#include "bench/workloads/models.h"
#include "bench/workloads/neural.h"
#include "bench/workloads/rules.h"

namespace amortix::bench {
namespace {

struct Maker {
  std::size_t problems;
  std::function<Workload(std::size_t)> make;
};
using Makers = std::map<std::string, Maker, std::less<>>;

Makers hard_makers() {
  constexpr std::size_t kProblems = 1000;
  Makers makers;
  const auto add = [&](const Family& family, std::string_view twist, const Shape& shape) {
    makers[fmt::format("{}-{}", family.name, twist)] = {
        kProblems, [=](std::size_t count) { return family.make(shape, count); }};
  };
  for (const Family& family : kFamilies) {
    add(family, "large", {.scale = 10});
    add(family, "labels", {.labels = 100});
    add(family, "flat", {.scale = 2, .lead = 1.5});
  }
  add(kFamilies[0], "types", {.scale = 2, .labels = 20, .types = 3});
  return makers;
}

std::vector<std::string> names_of(const Makers& makers) {
  std::vector<std::string> names(makers.size());
  std::ranges::transform(makers, names.begin(), &Makers::value_type::first);
  return names;
}

}  // namespace

Workload scenario(std::string_view name, std::size_t limit) {
  using Overlap = EntityRelation::Overlap;
  Makers makers = hard_makers();
  makers["spans"] = {100, [](std::size_t count) { return enumerated_spans(Overlap::none, count); }};
  makers["nested-spans"] = {100, [](std::size_t count) { return enumerated_spans(Overlap::nested, count); }};
  makers["documents"] = {10, documents};
  makers["assignments"] = {1000, assignments};
  makers["schedules"] = {100, schedules};
  makers["event-orders"] = {1000, event_orders};
  makers["hierarchy"] = {200, [](std::size_t count) { return hierarchy(3.5, count); }};
  makers["noisy-hierarchy"] = {50, [](std::size_t count) { return hierarchy(2, count); }};
  makers["clauses"] = {2000, clauses};
  const auto found = makers.find(name);
  if (found == makers.end())
    throw Error{
        fmt::format("generated:{}: the generated streams are {}", name, fmt::join(names_of(makers), ", "))};
  Workload workload = found->second.make(std::min(found->second.problems, limit));
  workload.name = name;
  return workload;
}

std::vector<std::string> hard_scenarios() { return names_of(hard_makers()); }

}  // namespace amortix::bench
