// CoNLL-U: a word a line in ten columns, and a blank line after each sentence.
// conllu_roles.cpp has the columns that Universal Propositions adds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "io/corpora/corpus_text.h"
#include "learn/corpus.h"

namespace amortix::detail {

struct ConlluWord {
  static constexpr int kForm = 1, kLemma = 2, kUpos = 3, kXpos = 4, kMorphology = 5, kHead = 6, kRelation = 7;

  std::int64_t line;
  std::string_view text;
  std::vector<std::string_view> cells;  ///< Ten or more, without empty ones at the end.
};

/// Without its comments, multiword tokens and empty nodes.
struct ConlluSentence {
  std::string name;  ///< Its number, and any `sent_id`.
  std::vector<ConlluWord> words;

  [[nodiscard]] std::vector<std::string> forms() const;
};

[[nodiscard]] std::vector<ConlluSentence> parse_conllu(const CorpusText& text);

[[nodiscard]] std::unique_ptr<Corpus> read_tags(const std::filesystem::path& path, Gold gold,
                                                TagColumn column);
[[nodiscard]] std::unique_ptr<Corpus> read_roles(const std::filesystem::path& path, Gold gold);

}  // namespace amortix::detail
