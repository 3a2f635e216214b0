#include "base/misspelling.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cstdlib>
#include <numeric>

namespace amortix::detail {
namespace {

constexpr std::size_t kMostComparedBytes = 64;

/// The fewest bytes to insert, delete, replace or swap with a neighbour, whatever their letter case.
int edits(std::string_view from, std::string_view to) {
  from = from.substr(0, kMostComparedBytes);
  to = to.substr(0, kMostComparedBytes);
  const auto same = [&](std::size_t i, std::size_t j) {
    return std::tolower(static_cast<unsigned char>(from[i - 1])) ==
           std::tolower(static_cast<unsigned char>(to[j - 1]));
  };
  std::array<std::array<int, kMostComparedBytes + 1>, 3> rows;  // The row of `i` is at `i % 3`.
  std::iota(rows[0].begin(), rows[0].begin() + std::ssize(to) + 1, 0);
  for (std::size_t i = 1; i <= from.size(); ++i) {
    auto& own = rows[i % 3];
    const auto &last = rows[(i + 2) % 3], &before = rows[(i + 1) % 3];
    own[0] = static_cast<int>(i);
    for (std::size_t j = 1; j <= to.size(); ++j) {
      own[j] = std::min({last[j - 1] + (same(i, j) ? 0 : 1), last[j] + 1, own[j - 1] + 1});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) own[j] = std::min(own[j], before[j - 2] + 1);
    }
  }
  return rows[from.size() % 3][to.size()];
}

}  // namespace

int nearest(std::string_view word, std::span<const std::string> candidates) {
  const auto best =
      std::ranges::min_element(candidates, {}, [word](const std::string& own) { return edits(word, own); });
  return candidates.empty() ? -1 : static_cast<int>(best - candidates.begin());
}

bool is_nearly(std::string_view word, std::string_view name) {
  const int most = name.size() < 3 ? 0 : name.size() < 8 ? 1 : 2;
  const auto is_plural = [](std::string_view longer, std::string_view shorter) {
    const std::string_view stem = shorter.substr(0, shorter.size() - (shorter.ends_with('y') ? 1 : 0));
    return longer.starts_with(stem) && longer.size() <= shorter.size() + 2 && longer.ends_with("es");
  };
  if (std::abs(std::ssize(word) - std::ssize(name)) > 2) return false;
  return is_plural(word, name) || is_plural(name, word) || edits(word, name) <= most;
}

}  // namespace amortix::detail
