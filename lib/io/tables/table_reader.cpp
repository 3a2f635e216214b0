#include "io/tables/table_reader.h"

#include <algorithm>
#include <utility>

#include "io/tables/cells.h"

namespace amortix::detail {
namespace {

constexpr std::string_view kSeparators = ",;\t|";
constexpr int kMostTitleLines = 20;
constexpr std::string_view kOpenQuote =
    "a quote is not closed on its line; if a cell has a line break inside its quotes, remove that break";

// A row is split again after each line that could close its quote, so these limit that work.
constexpr int kMostLinesOfRow = 1000;
constexpr std::size_t kMostBytesOfLongRow = std::size_t{1} << 20U;

/// Gurobi's x[0,1] is one name, even where nobody thought to quote it.
std::vector<std::string> names_in(const std::vector<std::string>& cells, char separator,
                                  const TableReader::IsName& is_whole) {
  std::vector<std::string> names;
  for (const std::string& cell : cells) {
    const auto count = [&](char c) { return std::ranges::count(names.back(), c); };
    const bool open =
        !names.empty() && !is_whole(names.back()) && count('[') + count('(') > count(']') + count(')');
    if (open) names.back().append(1, separator).append(cell);
    if (!open) names.emplace_back(cell);
  }
  return names;
}

}  // namespace

TableReader::Header TableReader::read_header(LineReader& lines, const IsName& is_known, std::ptrdiff_t enough,
                                             const IsName& is_whole) {
  Header best;
  bool closed = true;
  std::string_view line;
  for (int count = 0; best.known < enough && count <= kMostTitleLines && lines.next(line); ++count) {
    for (const char separator : kSeparators) {
      const bool is_closed = split_row(line, separator, cells);
      Header own{names_in(cells, separator, is_whole), lines.number()};
      own.known = std::ranges::count_if(own.names, is_known);
      if (std::pair{own.known, own.names.size()} <= std::pair{best.known, best.names.size()}) continue;
      best = std::move(own);
      separator_ = separator;
      closed = is_closed;
    }
  }
  if (!closed) lines.fail(best.line, kOpenQuote);
  return best;
}

void TableReader::split(std::string_view line) {
  if (!split_row(line, separator_, cells)) throw Error{std::string{kOpenQuote}};
}

void TableReader::split(std::string_view line, LineReader& lines) {
  if (split_row(line, separator_, cells)) return;
  std::string row{line};
  const std::int64_t first = lines.number();
  for (std::int64_t last = first;
       last - first < kMostLinesOfRow && row.size() < kMostBytesOfLongRow && lines.next(line);) {
    row.append(lines.number() - last, '\n').append(line);
    last = lines.number();
    if (line.find('"') != std::string_view::npos && split_row(row, separator_, cells)) return;
  }
  lines.fail(first, "a quote that opens on this line is not closed");
}

bool TableReader::is_blank() const { return std::ranges::all_of(cells, &std::string::empty); }

}  // namespace amortix::detail
