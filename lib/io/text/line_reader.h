#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "amortix/error.h"
#include "base/text.h"
#include "io/text/input.h"
#include "io/text/text_decoder.h"

namespace amortix::detail {

/// A line that is too long, or is no text. The lines after it can still be read.
struct BadLine : Error {
  BadLine(const std::string& message, std::string_view cause) : Error{message}, cause{cause} {}

  std::string cause;
};

/// The lines of a text that are not blank, in valid UTF-8. Every reader of text gets it from here. LF, CRLF
/// and CR end a line. Each line may begin with a byte-order mark, as where files were joined, and that is
/// dropped.
class LineReader {
 public:
  explicit LineReader(const std::filesystem::path& path) : input_{path} {}
  LineReader(std::string name, std::string_view text) : input_{std::move(name), text} {}

  void limit(std::size_t most, std::string refusal) { input_.limit(most, std::move(refusal)); }
  void limit_lines(std::size_t most) { longest_ = most; }
  void stop_when(std::function<bool()> stop) { input_.stop_when(std::move(stop)); }

  /// `line` is valid until the next call. Returns false at the end.
  bool next(std::string_view& line);

  /// Checks all lines, and returns the whole text with its blank lines, line ends and marks. It takes the
  /// place of `next`.
  [[nodiscard]] std::string whole_text();

  /// Whether `next` can return a line without reading.
  [[nodiscard]] bool ready() const;

  /// An estimate from the file's size. It is 0 for a pipe, since what has arrived there is a matter of
  /// timing.
  [[nodiscard]] std::int64_t lines_left() const;

  [[nodiscard]] const std::string& name() const { return input_.name(); }

  /// The last line's number, from 1.
  [[nodiscard]] std::int64_t number() const { return number_; }

  /// Throws an `Error` for that line.
  [[noreturn]] void fail(std::string_view cause) const { fail(number_, cause); }
  [[noreturn]] void fail(std::int64_t line, std::string_view cause) const;

  /// Notes something doubtful about a line, for whoever reads `warnings`.
  void warn(std::int64_t line, std::string_view cause);
  [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  bool next_raw(std::string_view& line);
  bool fill();
  [[noreturn]] void refuse(std::string_view cause) const;
  [[noreturn]] void refuse_bytes(std::string_view line) const;

  Input input_;
  TextDecoder decoder_{input_};
  std::optional<std::string> transcript_;  // If it is set, it gets all text as it arrives.
  std::vector<std::string> warnings_;
  std::string text_;
  std::size_t longest_ = kMostTextBytes;
  std::size_t start_ = 0;  // The text from here on has not been handed out.
  std::int64_t number_ = 0;
  std::size_t last_length_ = 1;  // This is the length of the last line that was not blank.
  bool after_return_ = false;
  bool discarding_ = false;  // The rest of a line that was too long is being skipped.
  bool ended_ = false;
};

}  // namespace amortix::detail
