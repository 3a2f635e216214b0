// The frame of every stored file: "amortix", the format's name and "\n\x1a\n", a 32-bit version, the
// content, and the XXH3 hash of all before it. Numbers are little-endian, and a list follows its size.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/text/input.h"

namespace amortix::detail {

static_assert(std::endian::native == std::endian::little);

struct BinaryFormat {
  std::string_view name;
  std::uint32_t version;
};

class Encoder {
 public:
  explicit Encoder(const BinaryFormat& format);

  template <class Number>
  void put(Number number) {
    put_all(std::span{&number, 1});
  }

  template <class Range>
  void put_all(const Range& values) {
    const auto raw = std::as_bytes(std::span{values});
    bytes_.append(reinterpret_cast<const char*>(raw.data()), raw.size());
  }

  template <class Range>
  void put_list(const Range& values) {
    put<std::uint64_t>(values.size());
    put_all(values);
  }

  /// The whole file.
  [[nodiscard]] std::string finish() &&;

 private:
  std::string bytes_;
};

/// Its errors name the file.
class Decoder {
 public:
  /// Reads the file, and checks its frame.
  Decoder(const BinaryFormat& format, Input& input);
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  template <class Number>
  Number get() {
    return get_all<Number>(1)[0];
  }

  template <class Value>
  std::vector<Value> get_all(std::uint64_t count) {
    require(count <= rest_.size() / sizeof(Value));
    std::vector<Value> values(count);
    if (count > 0) std::memcpy(values.data(), rest_.data(), count * sizeof(Value));
    rest_.remove_prefix(count * sizeof(Value));
    return values;
  }

  template <class Value>
  std::vector<Value> get_list() {
    return get_all<Value>(get<std::uint64_t>());
  }

  std::string get_text();

  /// Otherwise the file is damaged.
  void require(bool sound) const;

  /// The file's own version, which may be an earlier one than the format's.
  [[nodiscard]] std::uint32_t version() const { return version_; }

  [[nodiscard]] bool done() const { return rest_.empty(); }

 private:
  BinaryFormat format_;
  std::uint32_t version_ = 0;
  std::string name_;
  std::string bytes_;
  std::string_view rest_;
};

}  // namespace amortix::detail
