// The one writer of JSON. simdjson only reads, and the libraries that also write build a tree first, which
// takes longer than solving the problem whose answer it holds.
#pragma once

#include <concepts>
#include <string>
#include <string_view>

namespace amortix::detail {

/// `text` as a JSON string, with its quotes. Bytes that are not UTF-8 become U+FFFD.
[[nodiscard]] std::string json_string(std::string_view text);

class JsonWriter {
 public:
  static constexpr int kIndentAll = 100;

  /// Appends to `out`. In the outermost `indented` levels, each field and element gets a line of its own.
  explicit JsonWriter(std::string& out, int indented = 0) : out_{out}, indented_{indented} {}

  /// Writes a number, a string, a map or a list of values. A function is called, and must write one value.
  /// Any other type needs a function `write_json(JsonWriter&, const Value&)`.
  template <class Value>
  void value(const Value& item) {
    if constexpr (std::same_as<Value, bool>) {
      raw(item ? "true" : "false");
    } else if constexpr (std::integral<Value>) {
      raw(std::to_string(item));
    } else if constexpr (std::floating_point<Value>) {
      number(item, true);
    } else if constexpr (std::convertible_to<Value, std::string_view>) {
      string(item);
    } else if constexpr (std::invocable<Value>) {
      item();
    } else if constexpr (requires { typename Value::mapped_type; }) {
      object([&] {
        for (const auto& [key, mapped] : item) fields(key, mapped);
      });
    } else if constexpr (requires { item.begin(); }) {
      list([&] {
        for (const auto& element : item) value(element);
      });
    } else {
      write_json(*this, item);
    }
  }

  /// Writes keys and their values, which alternate, into the open object. A key may be an enumerator.
  template <class Key, class Value, class... More>
  void fields(const Key& name, const Value& item, const More&... more) {
    if constexpr (std::is_enum_v<Key>) {
      key(to_string(name));
    } else {
      key(name);
    }
    value(item);
    if constexpr (sizeof...(more) > 0) fields(more...);
  }

  /// Writes a whole object of those.
  template <class... KeysAndValues>
  void record(const KeysAndValues&... all) {
    object([&] { fields(all...); });
  }

  template <class Fill>
  void object(const Fill& fill) {
    open('{');
    fill();
    close('}');
  }

  template <class Fill>
  void list(const Fill& fill) {
    open('[');
    fill();
    close(']');
  }

  /// Begins a field, whose value must follow.
  void key(std::string_view name);

  /// Writes the shortest text that reads back as the same double, or null if it is not finite. With
  /// `as_fraction`, a whole number ends in ".0".
  void number(double item, bool as_fraction = false);

  /// Writes a value that is JSON text already.
  void raw(std::string_view text);

 private:
  void string(std::string_view text);
  void open(char bracket);
  void close(char bracket);
  void separate();

  std::string& out_;
  int indented_;
  int depth_ = 0;
  bool empty_ = true;  // The open object or list has no item yet.
  bool after_key_ = false;
};

/// `value` as a text of its own.
template <class Value>
[[nodiscard]] std::string json_text(const Value& value, int indented = 0) {
  std::string text;
  JsonWriter{text, indented}.value(value);
  return text;
}

}  // namespace amortix::detail
