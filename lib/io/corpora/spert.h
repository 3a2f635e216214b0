#pragma once

#include <filesystem>
#include <memory>

#include "learn/corpus.h"

namespace amortix::detail {

/// A JSON list of sentences with `tokens`, `entities` and `relations`. Without `pairs`, relations are
/// neither read nor written.
[[nodiscard]] std::unique_ptr<Corpus> read_spert(const std::filesystem::path& path, Gold gold, bool pairs,
                                                 bool several_types);

}  // namespace amortix::detail
