#include "io/corpora/conllu.h"

#include <fmt/core.h>

#include <algorithm>

#include "amortix/error.h"
#include "model/text.h"

namespace amortix::detail {
namespace {

constexpr std::size_t kColumns = 10;

/// Takes the first line off `rest`.
std::string_view take_line(std::string_view& rest) {
  const std::string_view line{rest.begin(),
                              std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; })};
  rest.remove_prefix(line.size());
  rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
  return line;
}

/// CoNLL-U has no quoting: a quote is a word like any other.
std::vector<std::string_view> cells_of(std::string_view line) {
  std::vector<std::string_view> cells;
  for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
    end = std::min(line.find('\t', start), line.size());
    cells.push_back(trimmed(line.substr(start, end - start)));
  }
  while (cells.size() > kColumns && cells.back().empty()) cells.pop_back();
  return cells;
}

}  // namespace

std::vector<std::string> ConlluSentence::forms() const {
  std::vector<std::string> forms(words.size());
  std::ranges::transform(words, forms.begin(),
                         [](const ConlluWord& word) { return word.cells[ConlluWord::kForm]; });
  return forms;
}

std::vector<ConlluSentence> parse_conllu(const CorpusText& text) {
  std::vector<ConlluSentence> sentences{{"1", {}}};
  std::string_view rest = text.body();
  for (std::int64_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest);
    ConlluSentence& sentence = sentences.back();
    const auto fail = [&](std::string_view cause) {
      throw Error{fmt::format("{}: {}", text.place(number, sentence.name), cause)};
    };
    if (trimmed(line).empty()) {
      if (!sentence.words.empty()) sentences.push_back({std::to_string(sentences.size() + 1), {}});
      continue;
    }
    if (line.starts_with('#')) {
      if (trimmed(line.substr(1)).starts_with("sent_id") && sentence.words.empty())
        sentence.name = fmt::format("{} {:?}", sentences.size(), trimmed(line.substr(line.find('=') + 1)));
      continue;
    }
    std::vector<std::string_view> cells = cells_of(line);
    if (cells.size() < kColumns)
      fail(fmt::format("expected the {} columns of CoNLL-U, with tabs between them, but found {}", kColumns,
                       cells.size()));
    const std::size_t mark = cells[0].find_first_of("-.");
    if (mark != std::string_view::npos && to_number(cells[0].substr(0, mark)) &&
        to_number(cells[0].substr(mark + 1)))
      continue;
    if (cells[0] != std::to_string(sentence.words.size() + 1)) {
      fail(fmt::format(
          "expected word {}, but found the id {:?}; a blank line ends a sentence, and stands nowhere else",
          sentence.words.size() + 1, cells[0]));
    }
    sentence.words.push_back({number, line, std::move(cells)});
  }
  if (sentences.back().words.empty()) sentences.pop_back();
  return sentences;
}

}  // namespace amortix::detail
