#include "model/kernels.h"

#include <doctest/doctest.h>
#include <hwy/targets.h>

#include <algorithm>
#include <cmath>

#include "tests/support/random.h"

namespace amortix::test {
namespace {

void compare_with_plain_loops(int width, Random& random) {
  const std::vector<double> scores = random.scores(width * width, random.style());
  const std::vector<double> before = random.scores(width, Style::forbidden);
  std::vector<int> labels(width);
  std::vector<double> best(width);
  double total = 0.1, plain_total = total;
  const bool allowed = detail::argmax_of_groups(scores.data(), width, labels, total);
  detail::best_steps(before.data(), scores.data(), std::vector<double>(scores.size()).data(), best);

  std::vector<double> relative(scores.size());
  if (allowed) detail::subtract_labels(scores.data(), width, labels, relative.data());

  bool all_allowed = true;
  double magnitude = 0;
  for (int i = 0; i < width; ++i) {
    const auto group = std::span{scores}.subspan(i * width, width);
    REQUIRE(labels[i] == std::ranges::max_element(group) - group.begin());
    all_allowed &= group[labels[i]] != kForbidden;
    plain_total += group[labels[i]];
    for (int label = 0; allowed && label < width; ++label)
      REQUIRE(relative[i * width + label] == group[label] - group[labels[i]]);
    double top = kForbidden;
    for (int from = 0; from < width; ++from) top = std::max(top, before[from] + scores[from * width + i]);
    REQUIRE(best[i] == top);
    for (const double score : group)
      magnitude = std::max(magnitude, score == kForbidden ? 0 : std::abs(score));
  }
  REQUIRE(allowed == all_allowed);
  REQUIRE(total == plain_total);
  REQUIRE(detail::magnitude_of(scores) == magnitude);

  std::vector<float> floats(before.begin(), before.end());
  detail::copy_scores(floats, best.data());
  REQUIRE(std::ranges::equal(floats, best));
  floats[random.between(0, width - 1)] = random.chance(0.5) ? NAN : INFINITY;
  REQUIRE(detail::copy_scores(floats, best.data()) == detail::kInfinity);
}

void compare_choices_with_plain_loop(int items, Random& random) {
  std::vector<int> labels(items);
  std::ranges::generate(labels, [&] { return random.between(0, 2); });
  std::vector<detail::ItemLabel> choices(items);
  const detail::ItemLabel* const end = detail::list_choices(labels, 1, choices.data());
  REQUIRE(end - choices.data() == items - std::ranges::count(labels, 1));
  for (int item = 0, next = 0; item < items; ++item) {
    if (labels[item] == 1) continue;
    REQUIRE(choices[next].item == item);
    REQUIRE(choices[next++].label == labels[item]);
  }
}

TEST_CASE("the kernels of every instruction set equal plain loops") {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    Random random{1};
    for (int trial = 0; trial < 700; ++trial) compare_with_plain_loops(1 + trial % 70, random);
    for (int items = 8; items < 200; ++items) compare_choices_with_plain_loop(items, random);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace amortix::test
