#include "io/text/text_decoder.h"

#include <cerrno>
#include <cstdint>
#include <string_view>
#include <system_error>
#include <utility>

#include "amortix/error.h"

namespace amortix::detail {

TextDecoder::~TextDecoder() {
  if (from_utf16_) iconv_close(*from_utf16_);
}

std::size_t TextDecoder::read(std::span<char> text) {
  if (!std::exchange(begun_, true)) return read_first(text);
  return from_utf16_ ? convert(text) : input_.read(text);
}

std::optional<double> TextDecoder::bytes_left() const {
  const std::optional<double> bytes = input_.bytes_left();
  return bytes && from_utf16_ ? (*bytes + static_cast<double>(pending_.size())) / 2 : bytes;
}

std::size_t TextDecoder::read_first(std::span<char> text) {
  std::size_t count = input_.read(text);
  // A pipe may deliver half of a mark.
  if (count == 1 && (text[0] == '\xFF' || text[0] == '\xFE')) count += input_.read(text.subspan(1));
  const std::string_view bytes{text.data(), count};
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return count;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    throw std::system_error{errno, std::generic_category(), "cannot read UTF-16"};
  from_utf16_ = converter;
  pending_ = bytes;
  return convert(text);
}

std::size_t TextDecoder::convert(std::span<char> text) {
  for (;;) {
    char *from = pending_.data(), *to = text.data();
    std::size_t unread = pending_.size(), room = text.size();
    const bool is_damaged =
        iconv(*from_utf16_, &from, &unread, &to, &room) == static_cast<std::size_t>(-1) && errno == EILSEQ;
    pending_.erase(0, pending_.size() - unread);
    // What came before the damage is handed over first.
    if (room < text.size()) return text.size() - room;
    if (is_damaged) throw Error{"the UTF-16 text is damaged"};
    const std::size_t count = input_.read(text);
    if (count == 0 && !pending_.empty()) throw Error{"the UTF-16 text is cut off"};
    if (count == 0) return 0;
    pending_.append(text.data(), count);
  }
}

}  // namespace amortix::detail
