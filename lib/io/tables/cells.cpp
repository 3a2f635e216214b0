#include "io/tables/cells.h"

#include <csv.h>

#include <memory>

#include "base/typed_text.h"

namespace amortix::detail {

bool split_row(std::string_view line, char separator, std::vector<std::string>& cells) {
  cells.clear();
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner{&parser, csv_free};
  csv_set_delim(&parser, separator);
  const auto add = [](void* text, std::size_t size, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(
        stripped({static_cast<const char*>(text), size}));
  };
  if (csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells) != line.size())
    throw std::bad_alloc{};
  // Only the strict mode reports an open quote. It is turned on this late, since it would also refuse a quote
  // inside a cell, such as an inch mark.
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  return csv_fini(&parser, add, nullptr, &cells) == 0;
}

std::string quoted_cell(std::string text) {
  if (!text.empty() && text.find_first_of(",;|\"\t\r\n") == std::string::npos && text[0] != ' ' &&
      text.back() != ' ')
    return text;
  std::string cell(2 * text.size() + 2, 0);
  cell.resize(csv_write(cell.data(), cell.size(), text.data(), text.size()));
  return cell;
}

}  // namespace amortix::detail
