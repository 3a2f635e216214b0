#include "io/text/line_reader.h"

#include <doctest/doctest.h>

#include "tests/support/scratch_file.h"

namespace amortix::test {
namespace {

TEST_CASE("lines keep their numbers under any line end, across reads") {
  for (const std::string_view end : {"\n", "\r\n", "\r"}) {
    std::string text;
    for (int line = 1; line <= 60'000; ++line)
      text.append(line % 7 == 0 ? " " : std::to_string(line)).append(end);
    const ScratchFile file{"lines.txt", text};
    detail::LineReader reader{file.path()};
    int count = 0;
    for (std::string_view line; reader.next(line); ++count)
      REQUIRE(std::string{line} == std::to_string(reader.number()));
    CHECK(count == 60'000 - 60'000 / 7);
  }
}

}  // namespace
}  // namespace amortix::test
