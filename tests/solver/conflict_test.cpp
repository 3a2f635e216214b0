#include <doctest/doctest.h>

#include <set>

#include "tests/support/cases.h"
#include "tests/support/model_case.h"

namespace amortix::test {
namespace {

using NameList = std::vector<std::string>;

/// Tries every labelling of groups of these sizes. `broken` names what a labelling breaks.
void require_conflict(const NameList& conflict, const std::vector<int>& sizes,
                      const std::function<NameList(std::span<const int>)>& broken) {
  const std::set<std::string> members(conflict.begin(), conflict.end());
  REQUIRE(members.size() == conflict.size());
  std::set<std::string> needed;
  std::vector<int> labels(sizes.size());
  for (bool more = true; more;) {
    std::set<std::string> broken_members;
    for (const std::string& name : broken(labels)) {
      if (members.contains(name)) broken_members.insert(name);
    }
    REQUIRE(!broken_members.empty());
    if (broken_members.size() == 1) needed.merge(broken_members);
    more = false;
    for (std::size_t g = 0; !more && g < sizes.size(); ++g)
      more = (labels[g] = (labels[g] + 1) % sizes[g]) != 0;
  }
  REQUIRE(needed == members);
}

TEST_CASE("a model's conflict is infeasible by brute force, and feasible without any one member") {
  int conflicts = 0;
  for (unsigned seed = 0; seed < 1500; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    const ModelCase example{random, 7};
    const std::vector<double> gains = random.scores(example.variables, Style::forbidden);
    const NameList conflict = Solver{}.conflict(example.builder.build(), example.problem(gains)).value();
    REQUIRE(conflict.empty() != example.brute_force(gains).infeasible());
    if (conflict.empty()) continue;
    ++conflicts;
    require_conflict(conflict, std::vector(example.variables, 2), [&](std::span<const int> values) {
      NameList names = example.broken(values);
      for (int j = 0; j < example.variables; ++j) {
        if (values[j] == 1 && gains[j] == kForbidden)
          names.push_back("forbidden: x" + std::to_string(j) + " may not be 1");
      }
      return names;
    });
  }
  CHECK(conflicts > 200);
}

TEST_CASE_TEMPLATE("a task's conflict is infeasible by brute force, and feasible without any one member",
                   Case, EVERY_TASK) {
  int with_rows = 0;
  for (unsigned seed = 0; seed < 300; ++seed) {
    CAPTURE(seed);
    Random random{seed};
    auto example = sized_case<Case>(random, seed % 10 == 0 ? Size::small : Size::tiny);
    rescore_case(example, random, Style::forbidden);
    std::vector<int> sizes;
    double labellings = 1;
    for (auto& group : example.scores) {
      sizes.push_back(static_cast<int>(group.size()));
      labellings *= sizes.back();
      // One label is left, so that rows take part. A relation that is off cannot be forbidden.
      const int kept = group.size() == 2 ? 0 : random.between(0, sizes.back() - 1);
      for (int label = 0; label < sizes.back(); ++label)
        group[label] = label == kept ? 0 : random.chance(0.7) ? kForbidden : group[label];
    }
    const auto problem = example.problem();
    const NameList conflict = Solver{}.conflict(example.task, problem).value();
    REQUIRE(conflict.empty() != brute_force(example).infeasible());
    if (conflict.empty() || labellings > 5000) continue;
    with_rows +=
        std::ranges::any_of(conflict, [](auto& name) { return !name.starts_with("forbidden"); }) ? 1 : 0;
    require_conflict(conflict, sizes,
                     [&](auto labels) { return check(example.task, problem, example.answer(labels)); });
  }
  CHECK(with_rows > 5);
}

TEST_CASE("a conflict can be a long chain of rows") {
  // The last token continues a chunk that no token may begin.
  constexpr int kTokens = 60;
  const Sequence task{{.tags = {"O", "B-X", "I-X"}, .scheme = Sequence::Scheme::bio}};
  Sequence::Problem problem;
  for (int t = 0; t < kTokens; ++t) problem.add_token({1, kForbidden, 0});
  problem.add_row({{1, problem.tag_is(kTokens - 1, 2)}}, {.lower = 1}, "mine");
  const NameList conflict = Solver{}.conflict(task, problem).value();
  const auto count = [&](std::string_view start) {
    return std::ranges::count_if(conflict, [&](const std::string& name) { return name.starts_with(start); });
  };
  CHECK(count("mine") == 1);
  CHECK(count("scheme") == kTokens);
  CHECK(count("forbidden") == kTokens - 1);
  CHECK(!Solver{{.time_limit = 0}}.conflict(task, problem));
}

TEST_CASE("rows that share a name are one member, and so is a user's component") {
  const Component one{"just one", 2, [](std::span<const double> scores) {
                        return scores[0] > scores[1] ? std::vector{1, 0} : std::vector{0, 1};
                      }};
  ModelBuilder builder;
  const Variable a = builder.add_variable("a"), b = builder.add_variable("b"), c = builder.add_variable("c");
  builder.add_component(Component{"anything", 2,
                                  [](auto scores) {
                                    return std::vector<int>{scores[0] > 0, scores[1] > 0};
                                  }},
                        {a, c});
  builder.add_component(one, {a, b});
  builder.at_least(1, {a}, "both");
  builder.at_least(1, {c}, "harmless");
  builder.at_least(1, {b}, "both");
  CHECK(Solver{}.conflict(builder.build(), {}) == NameList{"both", "just one"});
}

}  // namespace
}  // namespace amortix::test
