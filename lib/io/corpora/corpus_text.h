#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace amortix::detail {

/// A whole file, unpacked and in UTF-8, but otherwise as it is.
class CorpusText {
 public:
  /// Replaces `old`, which lies in `body()`.
  struct Edit {
    std::string_view old;
    std::string text;
  };

  explicit CorpusText(const std::filesystem::path& path);
  CorpusText(const CorpusText&) = delete;
  CorpusText& operator=(const CorpusText&) = delete;

  /// Without a byte-order mark.
  [[nodiscard]] std::string_view body() const;

  [[nodiscard]] std::string place(std::int64_t line, std::string_view sentence) const;
  [[nodiscard]] const std::string& name() const { return name_; }

  /// The edits may come in any order, and must not overlap.
  [[nodiscard]] std::string edited(std::vector<Edit> edits) const;

 private:
  std::string name_;
  std::string bytes_;
};

}  // namespace amortix::detail
