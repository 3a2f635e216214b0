#pragma once

#include <fmt/core.h>

#include <random>
#include <string>
#include <vector>

namespace amortix::bench {

/// The names "T0", "T1" and so on.
inline std::vector<std::string> numbered(std::string_view stem, int count) {
  std::vector<std::string> names(count);
  for (int i = 0; i < count; ++i) names[i] = fmt::format("{}{}", stem, i);
  return names;
}

/// A model that knows a hidden labelling only through noise. The seed is fixed.
class Noise {
 public:
  /// Standard normal scores, among which the `hidden` label gets `lead` more.
  std::vector<double> scores(int labels, int hidden, double lead) {
    std::vector<double> values(labels);
    for (int label = 0; label < labels; ++label)
      values[label] = normal_(random_) + (label == hidden ? lead : 0);
    return values;
  }

  int below(int count) { return static_cast<int>(random_() % count); }
  bool chance(double probability) { return std::bernoulli_distribution{probability}(random_); }

 private:
  std::mt19937 random_{1};
  std::normal_distribution<> normal_;
};

}  // namespace amortix::bench
