#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace amortix::detail {

/// Turns a schema's label names into indices. Its errors begin with the schema key at fault.
class LabelList {
 public:
  /// Throws if a name is empty or stands twice. The arguments must outlive the list.
  LabelList(std::string_view key, const std::vector<std::string>& names);

  /// The index of `name`, which the schema uses under `where`.
  [[nodiscard]] int index(std::string_view where, std::string_view name) const;

  /// For each label, the one that `map` gives it, or −1.
  [[nodiscard]] std::vector<int> targets(std::string_view where,
                                         const std::map<std::string, std::string>& map) const;

  [[nodiscard]] int size() const { return static_cast<int>(names_.size()); }

 private:
  std::string_view key_;
  const std::vector<std::string>& names_;
  std::unordered_map<std::string_view, int> indices_;
};

}  // namespace amortix::detail
