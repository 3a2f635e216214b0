#include "io/json/writer.h"

#include <fmt/compile.h>

#include <array>
#include <cmath>
#include <utility>

#include "base/json_strings.h"

namespace amortix::detail {
namespace {

void append_string(std::string_view text, std::string& out) {
  constexpr std::string_view kSpecial = "\"\\\b\f\n\r\t", kEscapes = "\"\\bfnrt";
  constexpr std::size_t kLongestCharacter = 4;
  out += '"';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto byte = static_cast<unsigned char>(text[i]);
    if (byte >= 0x80) {
      std::size_t size = 2;
      while (size <= kLongestCharacter && !is_utf8(text.substr(i, size))) ++size;
      out += size <= kLongestCharacter ? text.substr(i, size) : "\uFFFD";
      i += size <= kLongestCharacter ? size - 1 : 0;
    } else if (byte >= ' ' && byte != '"' && byte != '\\') {
      out += text[i];
    } else if (const std::size_t special = kSpecial.find(text[i]); special != std::string_view::npos) {
      out += {'\\', kEscapes[special]};
    } else {
      out += fmt::format("\\u{:04x}", byte);
    }
  }
  out += '"';
}

}  // namespace

std::string json_string(std::string_view text) { return json_text(text); }

void JsonWriter::key(std::string_view name) {
  string(name);
  out_ += depth_ <= indented_ ? ": " : ":";
  after_key_ = true;
}

void JsonWriter::number(double item, bool as_fraction) {
  if (!std::isfinite(item)) return raw("null");
  std::array<char, 32> room{};
  const std::string_view text{room.data(), fmt::format_to(room.data(), FMT_COMPILE("{}"), item)};
  raw(text);
  if (as_fraction && text.find_first_of(".e") == std::string_view::npos) out_ += ".0";
}

void JsonWriter::raw(std::string_view text) {
  separate();
  out_ += text;
}

void JsonWriter::string(std::string_view text) {
  separate();
  append_string(text, out_);
}

void JsonWriter::open(char bracket) {
  separate();
  out_ += bracket;
  ++depth_;
  empty_ = true;
}

void JsonWriter::close(char bracket) {
  if (depth_-- <= indented_ && !empty_) out_.append("\n").append(2 * depth_, ' ');
  out_ += bracket;
  empty_ = false;
}

/// Writes what stands between the last item and the next.
void JsonWriter::separate() {
  if (std::exchange(after_key_, false) || depth_ == 0) return;
  if (!std::exchange(empty_, false)) out_ += ',';
  if (depth_ <= indented_) out_.append("\n").append(2 * depth_, ' ');
}

}  // namespace amortix::detail
