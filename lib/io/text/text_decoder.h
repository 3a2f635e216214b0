#pragma once

#include <iconv.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "io/text/input.h"

namespace amortix::detail {

/// Gives an input's bytes as UTF-8. An input that begins with the byte-order mark of UTF-16 goes through
/// iconv, and any other is handed on as it is.
class TextDecoder {
 public:
  /// The input must outlive it.
  explicit TextDecoder(Input& input) : input_{input} {}
  TextDecoder(const TextDecoder&) = delete;
  TextDecoder& operator=(const TextDecoder&) = delete;
  ~TextDecoder();

  /// Fills `text`, which must have room for a character, with what has arrived. Returns 0 only at the end. An
  /// error gives its cause alone.
  std::size_t read(std::span<char> text);

  /// About how many bytes `read` has still to give. Only a regular file or memory can tell.
  [[nodiscard]] std::optional<double> bytes_left() const;

 private:
  std::size_t read_first(std::span<char> text);
  std::size_t convert(std::span<char> text);

  Input& input_;
  bool begun_ = false;
  std::optional<iconv_t> from_utf16_;
  std::string pending_;  // These bytes have been read, and not yet converted.
};

}  // namespace amortix::detail
