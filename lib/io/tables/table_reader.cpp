#include "io/tables/table_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "io/tables/cells.h"
#include "model/text.h"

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
    if (!open) names.emplace_back(trimmed(cell));
  }
  return names;
}

/// Whether "1,234" or "1.234" could as well be a thousand and something.
bool looks_grouped(std::string_view cell, std::size_t mark) {
  const std::size_t first = cell.find_first_not_of("+-");
  return cell.size() - mark == 4 && mark > first && mark - first <= 3 && cell[first] != '0' &&
         cell.find_first_not_of("0123456789", mark + 1) == std::string_view::npos;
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
  totals.begin_row();
  if (!split_row(line, separator_, cells)) throw Error{std::string{kOpenQuote}};
}

void TableReader::split(std::string_view line, LineReader& lines) {
  totals.begin_row();
  if (split_row(line, separator_, cells)) return;
  std::string row{line};
  const std::int64_t first = lines.number();
  for (std::int64_t last = first;
       last - first < kMostLinesOfRow && row.size() < kMostBytesOfLongRow && lines.next(line);) {
    row.append(lines.number() - last, '\n').append(line);
    last = lines.number();
    if (line.find('"') != std::string_view::npos && split_row(row, separator_, cells)) return;
  }
  throw Error{"a quote that opens on this line is not closed"};
}

bool TableReader::is_blank() const { return std::ranges::all_of(cells, &std::string::empty); }

/// A comma is the decimal mark where it cannot be the separator, and a table has one mark only.
double TableReader::number(std::string_view column, const std::string& cell, std::string_view hint) {
  std::string text{trimmed(cell)};
  const auto fail = [&](std::string_view cause) {
    throw Error{fmt::format("column {:?}: {:?} {}", column, cell, cause)};
  };
  if (const std::size_t mark = text.find_first_of(",."); mark != std::string::npos) {
    if (decimal_mark_ != 0 && decimal_mark_ != text[mark])
      fail("has another decimal mark than earlier numbers; write none with thousands marks");
    if (decimal_mark_ == 0 && text[mark] == ',' && separator_ != ';' && looks_grouped(text, mark))
      fail("is ambiguous; write decimals with a point, and no thousands marks");
    decimal_mark_ = std::exchange(text[mark], '.');
  }
  const auto value = to_number(text);
  if (!value) fail(text.empty() ? fmt::format("is empty; {}", hint) : "is not a number");
  totals.add(*value, text);
  return *value;
}

void TableReader::end_row() {
  totals.end_row(std::ranges::any_of(cells, [](const std::string& cell) {
    return is_among(cell, {"total", "sum"});
  }));
}

}  // namespace amortix::detail
