#pragma once

#include <string>
#include <string_view>

namespace amortix::detail {

/// Rules order text letter by letter, which puts 10:00 before 9:00. This sees all texts that rules order
/// against each other, and refuses those with digits unless they are written to one pattern.
class TextOrder {
 public:
  /// Ids are often ordered only to name each pair once, so among them only dates and times count.
  void add(std::string_view text, bool is_id);

 private:
  std::string longest_;
};

}  // namespace amortix::detail
