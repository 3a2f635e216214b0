// CoNLL-U: a word a line in ten columns, and a blank line after each sentence.
// A comment "global.columns" names other columns. conllu_roles.cpp has the columns that Universal
// Propositions adds.
#pragma once

#include <array>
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
  /// The first eight columns of CoNLL-U, in their usual order.
  enum Field { id, form, lemma, upos, xpos, morphology, head, relation };
  static constexpr std::array<std::string_view, 8> kFieldNames{"ID",   "FORM",  "LEMMA", "UPOS",
                                                               "XPOS", "FEATS", "HEAD",  "DEPREL"};

  /// The column of each field, which is −1 if `global.columns` leaves the field out.
  using Columns = std::array<int, kFieldNames.size()>;

  /// The field's cell, or "_" if it has none.
  [[nodiscard]] std::string_view operator[](Field field) const {
    return columns[field] < 0 ? "_" : cells[columns[field]];
  }

  std::int64_t line;
  std::string_view text;
  std::vector<std::string_view> cells;  ///< They are in the file's order, without empty ones at the end.
  Columns columns;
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
