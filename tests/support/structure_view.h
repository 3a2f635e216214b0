#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "model/structure.h"
#include "model/view.h"

namespace amortix::test {

/// Presents any structure to the engine.
class StructureView final : public detail::View {
 public:
  StructureView(const detail::Structure& structure, detail::Objective scores) : rows_{structure.rows} {
    std::ranges::copy(scores, start_over(structure.layout, {}).begin());
    measure_scores();
  }

  void list_task_rows(std::vector<detail::RowKey>& keys) const override {
    for (int r = 0; r < rows_.size(); ++r) keys.push_back({r});
  }
  void find_violated_task_rows(detail::Labels labels, std::vector<detail::RowKey>& keys) const override {
    for (int r = 0; r < rows_.size(); ++r) {
      if (!rows_[r].holds(labels)) keys.push_back({r});
    }
  }
  void write_task_row(detail::RowKey key, detail::Rows& rows) const override { rows.append(rows_[key.rule]); }
  void write_coarse_parts(std::vector<detail::Part>& parts) const override { parts.clear(); }
  [[nodiscard]] std::string describe_task_row(detail::RowKey key) const override {
    return std::to_string(key.rule);
  }
  [[nodiscard]] std::string_view group_kind(int /*group*/) const override { return "group"; }
  [[nodiscard]] std::string group_name(int group) const override { return std::to_string(group); }
  [[nodiscard]] std::string label_name(int /*group*/, int /*label*/) const override { return "label"; }

 private:
  detail::Rows rows_;
};

}  // namespace amortix::test
