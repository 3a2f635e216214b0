#include "io/corpora/conllu.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "amortix/error.h"
#include "base/text.h"
#include "base/typed_text.h"

namespace amortix::detail {
namespace {

constexpr int kColumns = 10;

/// Takes the first line off `rest`.
std::string_view take_line(std::string_view& rest) {
  const std::string_view line{rest.begin(),
                              std::ranges::find_if(rest, [](char c) { return c == '\n' || c == '\r'; })};
  rest.remove_prefix(line.size());
  rest.remove_prefix(std::min<std::size_t>(rest.size(), rest.starts_with("\r\n") ? 2 : 1));
  return line;
}

bool is_whole_number(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789") == std::string_view::npos;
}

/// What the lines of words are like.
class WordLayout {
 public:
  /// Takes the value of `global.columns`.
  void declare(std::string_view names) {
    is_declared_ = true;
    columns_.fill(-1);
    int count = 0;
    for (names = trimmed(names); !names.empty(); ++count) {
      const std::string_view name = names.substr(0, names.find_first_of(kBlanks));
      names = trimmed(names.substr(name.size()));
      for (std::size_t field = 0; field < columns_.size(); ++field) {
        if (same_word(name, ConlluWord::kFieldNames[field]) && std::exchange(columns_[field], count) >= 0)
          throw Error{fmt::format("global.columns has {} twice", name)};
      }
    }
    if (columns_[ConlluWord::form] < 0) throw Error{"global.columns has no FORM, so the file has no words"};
    // The columns after the tenth may be roles, of which each sentence has its own number.
    width_ = std::max(std::min(count, kColumns), std::ranges::max(columns_) + 1);
  }

  /// Where the id does not come first, a line with tabs may begin with the word "#".
  [[nodiscard]] bool is_comment(std::string_view line) const {
    return line.starts_with('#') &&
           (columns_[ConlluWord::id] == 0 || line.find('\t') == std::string_view::npos);
  }

  [[nodiscard]] ConlluWord word(std::string_view line, std::int64_t number) const {
    ConlluWord word{number, line, cells_of(line), columns_};
    if (std::ssize(word.cells) < width_)
      throw Error{fmt::format("expected the {} columns of {}, with tabs between them, but found {}", width_,
                              is_declared_ ? "global.columns" : "CoNLL-U", word.cells.size())};
    if (!is_declared_ && is_conll_2009(word.cells))
      throw Error{
          "this is CoNLL-2009, which has other columns than CoNLL-U; convert it, or name its columns in "
          "a first line \"# global.columns = ID FORM ...\""};
    return word;
  }

 private:
  /// CoNLL-2009 has its true and its predicted head in columns 9 and 10, and features in column 7.
  static bool is_conll_2009(const std::vector<std::string_view>& cells) {
    constexpr std::size_t kFewestColumns = 12;
    return cells.size() >= kFewestColumns && !is_whole_number(cells[6]) &&
           (is_whole_number(cells[8]) || is_whole_number(cells[9]));
  }

  /// CoNLL-U has no quoting: a quote is a word like any other. So is a no-break space by itself.
  [[nodiscard]] std::vector<std::string_view> cells_of(std::string_view line) const {
    std::vector<std::string_view> cells;
    for (std::size_t start = 0, end = 0; start <= line.size(); start = end + 1) {
      end = std::min(line.find('\t', start), line.size());
      const std::string_view cell = trimmed(line.substr(start, end - start));
      cells.push_back(stripped(cell).empty() ? cell : stripped(cell));
    }
    while (std::ssize(cells) > width_ && cells.back().empty()) cells.pop_back();
    return cells;
  }

  bool is_declared_ = false;
  int width_ = kColumns;
  ConlluWord::Columns columns_{0, 1, 2, 3, 4, 5, 6, 7};
};

/// A multiword token has an id such as 1-2, and an empty node one such as 1.1.
void add_word(ConlluWord word, ConlluSentence& sentence) {
  const std::string_view id = word[ConlluWord::id];
  const std::size_t mark = id.find_first_of("-.");
  if (mark != std::string_view::npos && to_number(id.substr(0, mark)) && to_number(id.substr(mark + 1)))
    return;
  if (word.columns[ConlluWord::id] >= 0 && id != std::to_string(sentence.words.size() + 1)) {
    throw Error{fmt::format(
        "expected word {}, but found the id {:?}; a blank line ends a sentence, and stands nowhere else",
        sentence.words.size() + 1, id)};
  }
  sentence.words.push_back(std::move(word));
}

}  // namespace

std::vector<std::string> ConlluSentence::forms() const {
  std::vector<std::string> forms(words.size());
  std::ranges::transform(words, forms.begin(),
                         [](const ConlluWord& word) { return composed(word[ConlluWord::form]); });
  return forms;
}

std::vector<ConlluSentence> parse_conllu(const CorpusText& text) {
  std::vector<ConlluSentence> sentences{{"1", {}}};
  WordLayout layout;
  std::string_view rest = text.body();
  for (std::int64_t number = 1; !rest.empty(); ++number) {
    const std::string_view line = take_line(rest), content = stripped(line);
    ConlluSentence& sentence = sentences.back();
    try {
      if (content.empty()) {
        if (!sentence.words.empty()) sentences.push_back({std::to_string(sentences.size() + 1), {}});
      } else if (!layout.is_comment(content)) {
        add_word(layout.word(line, number), sentence);
      } else {
        const std::string_view key = stripped(content.substr(1, content.find('=') - 1));
        const std::string_view value = stripped(content.substr(content.find('=') + 1));
        if (same_word(key, "global.columns")) layout.declare(value);
        if (key.starts_with("sent_id") && sentence.words.empty())
          sentence.name = fmt::format("{} {:?}", sentences.size(), value);
      }
    } catch (const Error& error) {
      throw Error{fmt::format("{}: {}", text.place(number, sentence.name), error.what())};
    }
  }
  if (sentences.back().words.empty()) sentences.pop_back();
  return sentences;
}

}  // namespace amortix::detail
