// Chunking schemes, such as BIO, and what they make of the names of tags.
#pragma once

#include <string>
#include <vector>

#include "amortix/sequence.h"
#include "oracle/chain.h"

namespace amortix::detail {

/// A chunk's tag is a letter, alone or with "-" or "_" and a type. Any other tag, such as O, is outside.
struct ChunkTag {
  char prefix = 0;  ///< In upper case; 0 outside.
  std::string_view type;
};

[[nodiscard]] ChunkTag chunk_tag(std::string_view tag);

/// Throws if a tag is foreign to the scheme. The result still needs `ChainScheme::index`.
[[nodiscard]] ChainScheme chain_scheme(const std::vector<std::string>& tags, Sequence::Scheme scheme);

/// A warning that names the tags that no labelling under the scheme has; empty if there are none.
[[nodiscard]] std::string unusable_tags(const std::vector<std::string>& tags, const ChainScheme& chain);

}  // namespace amortix::detail
