#include "io/text/line_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "amortix/error.h"
#include "base/json_strings.h"
#include "base/typed_text.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kChunkBytes = std::size_t{1} << 17U;
constexpr std::string_view kBlank = " \t\n";

}  // namespace

bool LineReader::next(std::string_view& line) {
  while (next_raw(line)) {
    if (!is_utf8(line) || line.find('\0') != std::string_view::npos) refuse_bytes(line);
    line = without_mark(line);
    if (line.find_first_not_of(kBlank) == std::string_view::npos) continue;
    last_length_ = line.size() + 1;
    return true;
  }
  return false;
}

std::string LineReader::whole_text() {
  transcript_.emplace();
  for (std::string_view line; next(line);) {
  }
  return std::move(*transcript_);
}

bool LineReader::ready() const {
  return text_.find('\n', text_.find_first_not_of(kBlank, start_)) != std::string::npos;
}

std::int64_t LineReader::lines_left() const {
  const std::optional<double> unread = decoder_.bytes_left();
  return unread ? static_cast<std::int64_t>((*unread + static_cast<double>(text_.size() - start_)) /
                                            static_cast<double>(last_length_))
                : 0;
}

void LineReader::fail(std::int64_t line, std::string_view cause) const {
  throw Error{fmt::format("{}:{}: {}", name(), std::max<std::int64_t>(line, 1), cause)};
}

void LineReader::warn(std::int64_t line, std::string_view cause) {
  warnings_.push_back(fmt::format("{}:{}: {}", name(), line, cause));
}

void LineReader::refuse(std::string_view cause) const {
  throw BadLine{fmt::format("{}:{}: {}", name(), number_, cause), cause};
}

void LineReader::refuse_bytes(std::string_view line) const {
  // These begin an .xlsx or .ods file, which is a zip archive, and an .xls file.
  if (number_ == 1 && (line.starts_with("PK\x03\x04") || line.starts_with("\xD0\xCF\x11\xE0")))
    fail("this is a spreadsheet's workbook or a zip archive, and not text; save the sheet as CSV");
  refuse("this is not UTF-8 text; save the file as UTF-8, or as UTF-16 with a byte-order mark");
}

bool LineReader::next_raw(std::string_view& line) {
  while (discarding_ && fill()) {
    const std::size_t end = text_.find('\n');
    discarding_ = end == std::string::npos;
    text_.erase(0, discarding_ ? end : end + 1);
  }
  std::size_t end = text_.find('\n', start_);
  while (end == std::string::npos) {
    text_.erase(0, std::exchange(start_, 0));
    const std::size_t searched = text_.size();
    if (searched > longest_) {
      text_.clear();
      discarding_ = true;
      ++number_;
      refuse(fmt::format("the line is longer than {} MiB", longest_ >> 20U));
    }
    if (!fill()) {
      if (text_.empty()) return false;
      text_ += '\n';
    }
    end = text_.find('\n', searched);
  }
  line = std::string_view{text_}.substr(start_, end - start_);
  start_ = end + 1;
  ++number_;
  return true;
}

/// Appends what has arrived, with every line end as LF. Returns false at the end of the input.
bool LineReader::fill() {
  if (ended_) return false;
  const std::size_t first = text_.size();
  text_.resize(first + kChunkBytes);
  try {
    text_.resize(first + decoder_.read(std::span{text_}.subspan(first)));
  } catch (const Error& error) {
    text_.clear();
    ended_ = true;
    fail(number_ + 1, error.what());
  }
  ended_ = text_.size() == first;
  if (transcript_) transcript_->append(text_, first);
  if (after_return_ || text_.find('\r', first) != std::string::npos) {
    std::size_t kept = first;
    for (const char c : std::string_view{text_}.substr(first)) {
      if (c != '\n' || !after_return_) text_[kept++] = c == '\r' ? '\n' : c;
      after_return_ = c == '\r';
    }
    text_.resize(kept);
  }
  return !ended_;
}

}  // namespace amortix::detail
