#include "io/json/writer.h"

#include <doctest/doctest.h>

#include <map>
#include <vector>

#include "amortix/scores.h"

namespace amortix::test {
namespace {

TEST_CASE("any bytes stay text in a JSON string") {
  CHECK(detail::json_string("a\"\\\n\t\x01/\x7f") == "\"a\\\"\\\\\\n\\t\\u0001/\x7f\"");
  CHECK(detail::json_string("é€😀") == "\"é€😀\"");
  // These are a stray byte, a surrogate, an overlong slash and a character that is cut off.
  CHECK(detail::json_string("\xe9x\xed\xa0\x80y\xc0\xafz\xe2\x82") == "\"�x���y��z��\"");
}

TEST_CASE("JSON is indented down to the level that is asked for") {
  const std::map<std::string, std::vector<double>> lists{{"a", {1, 0.1, 1e300, kForbidden}}, {"b", {}}};
  CHECK(detail::json_text(lists) == R"({"a":[1.0,0.1,1e+300,null],"b":[]})");
  CHECK(detail::json_text(lists, 1) == "{\n  \"a\": [1.0,0.1,1e+300,null],\n  \"b\": []\n}");
  CHECK(detail::json_text(std::vector<std::vector<int>>{{1}, {}}, 2) == "[\n  [\n    1\n  ],\n  []\n]");
}

}  // namespace
}  // namespace amortix::test
