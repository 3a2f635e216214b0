#include "io/json/parser.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <new>

#include "model/layout.h"

namespace amortix::detail {
namespace {

constexpr int kDeepestNesting = 200;
constexpr std::size_t kMostShown = 40;
constexpr std::string_view kSpace = " \t\r\n";

}  // namespace

std::string Json::string() {
  std::string_view text;
  expect(value_.get_string().get(text), "a string");
  return std::string{text};
}

std::vector<std::string> Json::strings() {
  std::vector<std::string> list;
  each_element([&](Json& element) { list.push_back(element.string()); });
  return list;
}

bool Json::boolean() {
  if (token() == "true" || token() == "1") return true;
  if (token() != "false" && token() != "0") refuse(simdjson::INCORRECT_TYPE, "true or false");
  return false;
}

int Json::integer() {
  double number = 0;  // It is read as a double, since tables turn 3 into 3.0.
  expect(value_.get_double().get(number), "a whole number");
  if (number != std::floor(number)) refuse(simdjson::INCORRECT_TYPE, "a whole number");
  if (std::abs(number) > std::numeric_limits<int>::max()) fail(fmt::format("{} is out of range", token()));
  return static_cast<int>(number);
}

double Json::number() {
  double number = 0;
  expect(value_.get_double().get(number), "a number");
  return number;
}

Value Json::value(Symbols& symbols) {
  std::string_view text;
  double number = 0;
  expect(is_string() ? value_.get_string().get(text) : value_.get_double().get(number),
         "a string or a number");
  return is_string() ? symbols.string(text) : symbols.number(token(), number);
}

void Json::scores(std::vector<double>& values) {
  each_element([&](Json& element) {
    double score = 0;
    values.push_back(element.value_.get_double().get(score) == simdjson::SUCCESS ? score
                                                                                 : element.unusual_score());
  });
}

/// NaN and Infinity are read here and refused with all other bad scores, in `ScoreTable`.
double Json::unusual_score() {
  if (is_null() || token() == "-Infinity") return kForbidden;
  if (token() == "Infinity") return kInfinity;
  if (token() == "NaN") return std::numeric_limits<double>::quiet_NaN();
  refuse(simdjson::INCORRECT_TYPE, "a finite number, -Infinity or null");
}

std::string_view Json::scalar_text() {
  std::string_view text;
  double number = 0;
  expect(is_string() ? value_.get_string().get(text) : value_.get_double().get(number),
         "a string or a number");
  return token();
}

void Json::skip() { skip(0); }

void Json::skip(int depth) {
  if (depth > kDeepestNesting)
    throw JsonError{fmt::format("nested more than {} deep", kDeepestNesting), position_};
  if (is_object()) return each_field([&](std::string_view, Json& field) { field.skip(depth + 1); });
  if (is_list()) return each_element([&](Json& element) { element.skip(depth + 1); });
  if (is_string()) {
    simdjson::ondemand::raw_json_string text;
    return expect(value_.get_raw_json_string().get(text));
  }
  for (const std::string_view word : {"null", "true", "false", "NaN", "Infinity", "-Infinity"}) {
    if (token() == word) return;
  }
  double number = 0;
  expect(value_.get_double().get(number), "a JSON value");
}

const char* Json::end() {
  const char* next = nullptr;
  expect(value_.current_location().get(next));
  // The parser does not move past a word such as null.
  if (next == position_) return position_ + token().size();
  return position_ + std::string_view{position_, next}.find_last_not_of(kSpace) + 1;
}

std::string Json::path() const {
  if (parent_ == nullptr) return {};
  const std::string above = parent_->path();
  if (index_ >= 0) return fmt::format("{}[{}]", above, index_);
  return fmt::format("{}{}{}", above, above.empty() ? "" : ".", key_);
}

void Json::fail(std::string_view cause, const char* position) const {
  throw JsonError{parent_ == nullptr ? std::string{cause} : fmt::format("{}: {}", path(), cause), position};
}

void Json::refuse(simdjson::error_code code, std::string_view wanted) const {
  if (!wanted.empty() && (code == simdjson::INCORRECT_TYPE || code == simdjson::NUMBER_ERROR)) {
    std::string found = fmt::format("{:.{}}", token(), kMostShown);
    if (is_object() || is_list()) found = is_list() ? "a list" : "an object";
    fail(fmt::format("expected {}, but found {}", wanted, found));
  }
  const char* position = position_;
  simdjson::ondemand::value cursor = value_;
  if (const auto stopped = cursor.current_location(); stopped.error() == simdjson::SUCCESS)
    position = stopped.value_unsafe();
  fail(code == simdjson::STRING_ERROR
           ? "broken JSON: a bad escape in a string"
           : "broken JSON: a comma, colon, quote or bracket is missing or misplaced",
       position);
}

std::string_view Json::token() const { return token_.substr(0, token_.find_last_not_of(kSpace) + 1); }

Json JsonParser::begin(std::string_view text, bool list) {
  text_.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
  const std::size_t first = text.find_first_not_of(kSpace);
  if (first == std::string_view::npos || text[first] != (list ? '[' : '{')) {
    throw JsonError{
        list ? "expected one JSON list, which begins with ["
             : "expected one JSON object, which begins with {; not a list, a table, a comment or other text",
        first < text.size() ? &text_[first] : nullptr};
  }
  const std::size_t last = text.find_last_not_of(kSpace);
  if (text[last] != (list ? ']' : '}')) {
    throw JsonError{
        list ? "broken JSON: the list does not end with ]" : "broken JSON: the object does not end with }",
        &text_[last]};
  }
  simdjson::ondemand::value root;
  auto code = parser_.iterate(text_.data(), text.size(), text_.size()).get(document_);
  if (code == simdjson::SUCCESS) code = document_.get_value().get(root);
  if (code == simdjson::MEMALLOC) throw std::bad_alloc{};
  if (code != simdjson::SUCCESS)
    throw JsonError{fmt::format("broken JSON: {}", simdjson::error_message(code)), nullptr};
  return {root, nullptr, {}, -1};
}

void JsonParser::end() {
  const char* rest = nullptr;
  if (document_.current_location().get(rest) == simdjson::SUCCESS) {
    throw JsonError{"broken JSON: more text follows the object", rest};
  }
}

int JsonParser::line_of(const char* position) const {
  return position == nullptr ? 1 : 1 + static_cast<int>(std::count(text_.data(), position, '\n'));
}

}  // namespace amortix::detail
