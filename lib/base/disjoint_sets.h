#pragma once

#include <utility>
#include <vector>

namespace amortix::detail {

/// Sets of the numbers below some count, which can be joined. Each set has one of them as its *root*.
class DisjointSets {
 public:
  explicit DisjointSets(int count = 0) { reset(count); }

  /// Puts each number into a set of its own.
  void reset(int count) { parents_.assign(count, -1); }

  [[nodiscard]] int root(int member) {
    for (int parent = parents_[member]; parent >= 0; parent = parents_[member]) {
      if (parents_[parent] < 0) return parent;
      member = parents_[member] = parents_[parent];
    }
    return member;
  }

  /// Returns the root of the joined set, which is that of the larger one.
  int join(int a, int b) {
    a = root(a);
    b = root(b);
    if (a == b) return a;
    if (parents_[a] > parents_[b]) std::swap(a, b);
    parents_[a] += std::exchange(parents_[b], a);
    return a;
  }

  [[nodiscard]] int size(int member) { return -parents_[root(member)]; }

  /// The root of each number.
  [[nodiscard]] std::vector<int> roots() {
    std::vector<int> all(parents_.size());
    for (int member = 0; member < std::ssize(all); ++member) all[member] = root(member);
    return all;
  }

 private:
  std::vector<int> parents_;  // A root has minus the size of its set.
};

/// `sets` has a number below its size for each member. This numbers the sets from 0 in the order in which
/// they appear, and returns how many there are.
inline int renumber(std::vector<int>& sets) {
  std::vector<int> numbers(sets.size(), -1);
  int count = 0;
  for (int& own : sets) own = numbers[own] >= 0 ? numbers[own] : numbers[own] = count++;
  return count;
}

}  // namespace amortix::detail
