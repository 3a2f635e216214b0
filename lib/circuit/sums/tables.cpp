#include "circuit/sums/tables.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace amortix::detail::sum {
namespace {

// Each entry takes up to 64 bytes in a pass.
constexpr std::int64_t kMostEntries = 12'000'000;

// A wider row is better left to a diagram, which need only remember its sum.
constexpr std::int64_t kMostEntriesOfRow = 100'000;

}  // namespace

class Tables::Planner {
 public:
  Planner(const Structure& structure, std::int64_t most_work, const Deadline& deadline)
      : structure_{structure},
        layout_{structure.layout},
        most_work_{most_work},
        deadline_{deadline},
        neighbours_(layout_.groups()),
        tables_of_(layout_.groups()) {}

  /// The group that leaves the smallest table goes first.
  std::optional<Tables> plan() && {
    if (!add_rows()) return std::nullopt;
    std::vector<std::int64_t> sizes(layout_.groups());
    std::set<std::pair<std::int64_t, int>> left;
    for (int g = 0; g < layout_.groups(); ++g) left.emplace(sizes[g] = entries_of(neighbours_[g]), g);
    while (!left.empty()) {
      const auto [size, group] = left.extract(left.begin()).value();
      if (plan_.entries_ + size > kMostEntries) return std::nullopt;
      const Scope scope(neighbours_[group].begin(), neighbours_[group].end());
      add_step(group, scope);
      plan_.work_ += size * layout_.size(group) * (1 + std::ssize(plan_.steps_.back().inputs));
      if (plan_.work_ > most_work_ || deadline_.passed()) return std::nullopt;
      for (const int g : scope) {
        neighbours_[g].erase(group);
        left.erase({sizes[g], g});
        left.emplace(sizes[g] = entries_of(neighbours_[g]), g);
      }
    }
    tabulate_rows();
    return std::move(plan_);
  }

 private:
  using Scope = std::vector<int>;  // A table's groups are in ascending order.

  struct Table {
    Scope scope;
    int start;
    bool is_used = false;
  };

  template <class Groups>
  [[nodiscard]] std::int64_t entries_of(const Groups& groups) const {
    std::int64_t count = 1;
    for (auto g = groups.begin(); g != groups.end() && count <= kMostEntries; ++g) count *= layout_.size(*g);
    return count;
  }

  int add_table(const Scope& scope) {
    const auto table = static_cast<int>(tables_.size());
    tables_.push_back(
        {scope, std::exchange(plan_.entries_, plan_.entries_ + static_cast<int>(entries_of(scope)))});
    for (const int g : scope) {
      tables_of_[g].push_back(table);
      neighbours_[g].insert(scope.begin(), scope.end());
      neighbours_[g].erase(g);
    }
    return latest_[scope] = table;
  }

  /// Rows over the same groups share a table.
  bool add_rows() {
    constexpr std::size_t kMostGroupsOfRow = 32;
    std::int64_t work = 0;
    for (int r = 0; r < structure_.rows.size(); ++r) {
      Scope scope;
      structure_.rows[r].each_group([&](int group, auto) { scope.push_back(group); });
      const std::int64_t size = entries_of(scope);
      work += size * std::ssize(structure_.rows[r].terms);
      if (size > kMostEntriesOfRow || scope.size() > kMostGroupsOfRow ||
          plan_.entries_ + size > kMostEntries || work > most_work_)
        return false;
      const auto known = latest_.find(scope);
      table_of_row_.push_back(known != latest_.end() ? known->second : add_table(scope));
    }
    row_entries_ = plan_.entries_;
    return true;
  }

  /// A step also uses up a table over just its neighbours, so that those do not pile up.
  void add_step(int group, const Scope& scope) {
    std::vector<int> inputs = std::move(tables_of_[group]);
    if (const auto alike = latest_.find(scope); alike != latest_.end()) inputs.push_back(alike->second);
    std::erase_if(inputs, [this](int table) { return std::exchange(tables_[table].is_used, true); });
    std::ranges::sort(inputs);
    Step step{group, layout_.size(group), layout_.variable(group, 0), plan_.entries_};
    for (const int g : scope) step.neighbours.push_back({g, layout_.size(g), {}});
    for (const int input : inputs) {
      const auto stride_of = [&](int wanted) {
        int stride = 0;
        for (const int g : tables_[input].scope) stride = g == wanted ? 1 : stride * layout_.size(g);
        return stride;
      };
      step.inputs.push_back({tables_[input].start, stride_of(group)});
      step.rows += tables_[input].start < row_entries_ ? 1 : 0;
      for (Neighbour& own : step.neighbours) own.strides.push_back(stride_of(own.group));
    }
    plan_.steps_.push_back(std::move(step));
    add_table(scope);
  }

  void tabulate_rows() {
    plan_.holds_.assign(row_entries_, 1);
    std::vector<int> labels(layout_.groups());
    for (int r = 0; r < structure_.rows.size(); ++r) {
      const auto& [scope, start, is_used] = tables_[table_of_row_[r]];
      for (char& holds : std::span{plan_.holds_}.subspan(start, entries_of(scope))) {
        if (holds != 0 && !structure_.rows[r].holds(labels)) holds = 0;
        for (auto g = scope.rbegin(); g != scope.rend() && ++labels[*g] == layout_.size(*g); ++g)
          labels[*g] = 0;
      }
    }
  }

  const Structure& structure_;
  const Layout& layout_;
  std::int64_t most_work_;
  const Deadline& deadline_;
  std::vector<std::set<int>> neighbours_;
  std::vector<std::vector<int>> tables_of_;
  std::vector<Table> tables_;
  std::map<Scope, int> latest_;
  std::vector<int> table_of_row_;
  int row_entries_ = 0;
  Tables plan_;
};

std::optional<Tables> Tables::plan(const Structure& structure, std::int64_t most_work,
                                   const Deadline& deadline) {
  return Planner{structure, most_work, deadline}.plan();
}

std::size_t Tables::bytes() const {
  std::size_t sum = holds_.size();
  for (const Step& step : steps_)
    sum += sizeof(Step) +
           (1 + step.neighbours.size()) * (sizeof(Neighbour) + step.inputs.size() * sizeof(Input));
  return sum;
}

int Tables::locate(const Step& step, Labels labels, std::vector<int>& places) {
  places.resize(step.inputs.size());
  std::ranges::transform(step.inputs, places.begin(), &Input::start);
  int entry = 0;
  for (const Neighbour& own : step.neighbours) {
    entry = entry * own.labels + labels[own.group];
    for (std::size_t i = 0; i < places.size(); ++i) places[i] += labels[own.group] * own.strides[i];
  }
  return step.start + entry;
}

}  // namespace amortix::detail::sum
