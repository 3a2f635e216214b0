#include "io/corpora/corpus_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/typed_text.h"
#include "io/text/line_reader.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kMostCorpusBytes = std::size_t{512} << 20U;

}  // namespace

CorpusText::CorpusText(const std::filesystem::path& path) {
  LineReader lines{path};
  name_ = lines.name();
  lines.limit(kMostCorpusBytes,
              fmt::format("a corpus file may have {} MiB at most; split it", kMostCorpusBytes >> 20U));
  lines.limit_lines(kMostCorpusBytes);
  bytes_ = lines.whole_text();
}

std::string_view CorpusText::body() const { return without_mark(bytes_); }

std::string CorpusText::place(std::int64_t line, std::string_view sentence) const {
  return fmt::format("{}:{}: sentence {}", name_, line, sentence);
}

std::string CorpusText::edited(std::vector<Edit> edits) const {
  std::ranges::stable_sort(edits, {}, [](const Edit& edit) { return edit.old.data(); });
  std::string text;
  const char* copied = bytes_.data();
  for (const Edit& edit : edits) {
    text.append(copied, edit.old.data()).append(edit.text);
    copied = edit.old.data() + edit.old.size();
  }
  return text.append(copied, bytes_.data() + bytes_.size());
}

}  // namespace amortix::detail
