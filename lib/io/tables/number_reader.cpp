#include "io/tables/number_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "amortix/error.h"
#include "base/text.h"
#include "base/typed_text.h"

namespace amortix::detail {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kGroupMarks = ".,' \u2019\u00A0\u202F\u2009";
constexpr std::size_t kGroupDigits = 3;

/// Whether the cell has only digits and marks, and begins as a number of thousands does.
bool looks_grouped(std::string_view cell) {
  const auto take = [&cell](std::string_view bytes) {
    const std::size_t count = std::min(cell.size(), cell.find_first_not_of(bytes));
    cell.remove_prefix(count);
    return count;
  };
  take("+-\u2212");
  if (cell.starts_with('0')) return false;
  const std::size_t leading = take(kDigits);
  if (leading == 0 || leading > kGroupDigits || take(kGroupMarks) == 0 || take(kDigits) != kGroupDigits)
    return false;
  while (take(kGroupMarks) > 0) take(kDigits);
  return cell.empty();
}

std::string about(std::string_view column, std::string_view cell, std::string_view cause) {
  return fmt::format("column {:?}: {:?} {}", column, cell, cause);
}

}  // namespace

std::optional<double> NumberReader::read(std::string_view column, std::string_view cell, std::int64_t line) {
  std::optional<double> value = to_number(cell);
  if (!value) value = typed_number(cell);
  if (!value) value = to_number(with_plain_minus(cell));
  if (!value && looks_grouped(cell))
    throw Error{about(column, cell, "has thousands marks; save the numbers without them")};
  if (value && std::isfinite(*value)) note_mark(column, cell, line);
  return value;
}

double NumberReader::expect(std::string_view column, std::string_view cell, std::int64_t line,
                            std::string_view hint) {
  if (const std::optional<double> value = read(column, cell, line)) return *value;
  throw Error{about(column, cell, cell.empty() ? fmt::format("is empty; {}", hint) : "is not a number")};
}

void NumberReader::note_mark(std::string_view column, std::string_view cell, std::int64_t line) {
  const auto mark = std::ranges::find_if(cell, [](char c) { return c == '.' || c == ','; });
  has_whole_numbers_ |= mark == cell.end();
  if (mark == cell.end()) return;
  if (mark_ != 0 && mark_ != *mark)
    throw Error{about(column, cell,
                      "has another decimal mark than earlier numbers; write none with thousands marks")};
  mark_ = *mark;
  mark_is_proven_ = mark_is_proven_ || !looks_grouped(cell);
  if (mark_is_proven_ || doubt_) return;
  // Semicolons go with decimal commas, and other separators with points. A program that writes whole numbers
  // without decimals would also drop a last decimal of 0.
  const bool is_usual = mark_ == (separator_ == ';' ? ',' : '.');
  if (is_usual && (separator_ == ',' || !cell.ends_with('0'))) return;
  doubt_ = {line,
            about(column, cell,
                  "is ambiguous; write a number of thousands without its mark, and a fraction with more "
                  "or fewer than three decimals")};
}

std::optional<Doubt> NumberReader::take_doubt() {
  const bool is_ambiguous = has_whole_numbers_ || mark_ != (separator_ == ';' ? ',' : '.');
  if (!doubt_ || mark_is_proven_ || !is_ambiguous) return std::nullopt;
  mark_ = 0;
  return std::exchange(doubt_, std::nullopt);
}

}  // namespace amortix::detail
