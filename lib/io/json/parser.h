// A cursor over simdjson's On-Demand parser whose errors name the field. On-Demand is the one fast
// parser that lets `-Infinity` through, which Python writes for a masked score. It checks only what
// is read, so values that are ignored must go through `skip`.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "amortix/error.h"
#include "base/json_library.h"
#include "model/value.h"

namespace amortix::detail {

struct JsonError : Error {
  JsonError(const std::string& message, const char* position) : Error{message}, position{position} {}

  const char* position;  ///< In the parser's text; null if unknown.
};

/// A value that can be read once, in the order of the text.
class Json {
 public:
  /// Calls `visit(key, value)`, which must read or skip the value.
  template <class Visit>
  void each_field(const Visit& visit) {
    simdjson::ondemand::object object;
    expect(value_.get_object().get(object), "an object");
    for (auto item : object) {
      simdjson::ondemand::field field;
      std::string_view key;
      expect(std::move(item).get(field));
      expect(field.unescaped_key().get(key));
      Json child{field.value(), this, key, -1};
      visit(key, child);
    }
  }

  /// Calls `visit(value)`, which must read or skip the value.
  template <class Visit>
  void each_element(const Visit& visit) {
    simdjson::ondemand::array array;
    expect(value_.get_array().get(array), "a list");
    int index = 0;
    for (auto item : array) {
      expect(item.error());
      Json child{item.value_unsafe(), this, {}, index++};
      visit(child);
    }
  }

  [[nodiscard]] bool is_null() const { return token() == "null"; }
  [[nodiscard]] bool is_true() const { return *position_ == 't'; }
  [[nodiscard]] bool is_string() const { return *position_ == '"'; }
  [[nodiscard]] bool is_list() const { return *position_ == '['; }
  [[nodiscard]] bool is_object() const { return *position_ == '{'; }

  std::string string();
  std::vector<std::string> strings();
  bool boolean();
  int integer();
  double number();

  /// A number, or a string, which is added to `symbols`.
  Value value(Symbols& symbols);

  /// Appends a list of scores, in which `null` and `-Infinity` stand for `kForbidden`.
  void scores(std::vector<double>& values);

  /// The text of a string, with its quotes, or of a number.
  std::string_view scalar_text();

  void skip();

  /// Such as "relations[2].head".
  [[nodiscard]] std::string path() const;
  [[nodiscard]] const char* position() const { return position_; }

  /// Where the value ends. It must just have been read, and may not be the root.
  [[nodiscard]] const char* end();

  [[noreturn]] void fail(std::string_view cause) const { fail(cause, position_); }

 private:
  friend class JsonParser;

  Json(simdjson::ondemand::value value, const Json* parent, std::string_view key, int index)
      : value_{value},
        token_{value_.raw_json_token()},
        position_{token_.data()},
        parent_{parent},
        key_{key},
        index_{index} {}

  void expect(simdjson::error_code code, std::string_view wanted = {}) const {
    if (code != simdjson::SUCCESS) refuse(code, wanted);
  }
  [[noreturn]] void fail(std::string_view cause, const char* position) const;
  [[noreturn]] void refuse(simdjson::error_code code, std::string_view wanted) const;
  [[nodiscard]] std::string_view token() const;
  double unusual_score();
  void skip(int depth);

  simdjson::ondemand::value value_;
  std::string_view token_;  // It includes any space after the token.
  const char* position_;
  const Json* parent_;
  std::string_view key_;
  int index_;
};

class JsonParser {
 public:
  /// Calls `read(root)`, and then checks that nothing follows the root, which must be an object
  /// or, if `list`, a list.
  template <class Read>
  void parse(std::string_view text, const Read& read, bool list = false) {
    Json root = begin(text, list);
    read(root);
    end();
  }

  [[nodiscard]] std::size_t offset_of(const char* position) const { return position - text_.data(); }

  /// The line of a position in the last text, from 1.
  [[nodiscard]] int line_of(const char* position) const;

 private:
  Json begin(std::string_view text, bool list);
  void end();

  std::string text_;  // It is padded, as simdjson needs.
  simdjson::ondemand::parser parser_;
  simdjson::ondemand::document document_;
};

}  // namespace amortix::detail
