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

TEST_CASE("characters of UTF-16 stay whole across reads") {
  using namespace std::string_view_literals;
  std::string text{"\xFF\xFE"};
  constexpr int kLines = 60'000;
  for (int line = 0; line < kLines; ++line) text.append("\xAC\x20\x3D\xD8\x00\xDE\n\0"sv);
  detail::LineReader reader{"lines", text};
  for (std::string_view line; reader.next(line);) REQUIRE(std::string{line} == "\u20AC\U0001F600");
  CHECK(reader.number() == kLines);
}

}  // namespace
}  // namespace amortix::test
