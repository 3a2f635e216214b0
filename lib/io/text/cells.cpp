#include "io/text/cells.h"

#include <csv.h>

#include <memory>

namespace amortix::detail {

bool split_row(std::string_view line, char separator, std::vector<std::string>& cells) {
  cells.clear();
  csv_parser parser{};
  csv_init(&parser, 0);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner{&parser, csv_free};
  csv_set_delim(&parser, separator);
  const auto add = [](void* text, std::size_t size, void* list) {
    static_cast<std::vector<std::string>*>(list)->emplace_back(static_cast<const char*>(text), size);
  };
  if (csv_parse(&parser, line.data(), line.size(), add, nullptr, &cells) != line.size())
    throw std::bad_alloc{};
  // Only the strict mode reports an open quote. It is turned on this late, since it would also refuse a quote
  // inside a cell, such as an inch mark.
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  return csv_fini(&parser, add, nullptr, &cells) == 0;
}

}  // namespace amortix::detail
