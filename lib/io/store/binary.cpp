#include "io/store/binary.h"

#include <fmt/core.h>

#include "amortix/error.h"
#include "base/hash.h"

namespace amortix::detail {
namespace {

std::string magic_of(const BinaryFormat& format) { return fmt::format("amortix {}\n\x1a\n", format.name); }

}  // namespace

Encoder::Encoder(const BinaryFormat& format) : bytes_{magic_of(format)} { put(format.version); }

std::string Encoder::finish() && {
  put(hash_of(bytes_));
  return std::move(bytes_);
}

Decoder::Decoder(const BinaryFormat& format, Input& input) : format_{format}, name_{input.name()} {
  const std::string magic = magic_of(format);
  input.read_beyond(magic.size(), bytes_);
  if (!bytes_.starts_with(magic))
    throw Error{fmt::format("{}: this is not an amortix {} file", name_, format.name)};
  input.read_beyond(bytes_.max_size(), bytes_);

  require(bytes_.size() >= magic.size() + sizeof(std::uint64_t));
  const auto body = std::string_view{bytes_}.substr(0, bytes_.size() - sizeof(std::uint64_t));
  rest_ = std::string_view{bytes_}.substr(body.size());
  require(get<std::uint64_t>() == hash_of(body));
  rest_ = body.substr(magic.size());
  version_ = get<std::uint32_t>();
  if (version_ < 1 || version_ > format.version) {
    throw Error{fmt::format("{}: the {} file has format version {}, and this amortix reads up to {}", name_,
                            format.name, version_, format.version)};
  }
}

std::string Decoder::get_text() {
  const std::vector<char> text = get_list<char>();
  return {text.begin(), text.end()};
}

void Decoder::require(bool sound) const {
  if (!sound) throw Error{fmt::format("{}: the {} file is damaged", name_, format_.name)};
}

}  // namespace amortix::detail
