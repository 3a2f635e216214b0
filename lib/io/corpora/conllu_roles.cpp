// Universal Propositions has two layouts. Each has a column of senses, and then a column of roles for each
// predicate.
//
//     English   The senses follow the ten columns of CoNLL-U, and a predicate has V in its own column.
//     others    Column 9 has Y for a predicate, and the senses are in column 10.
//
// A role stands on its argument's head word, so each word but the predicate is one candidate.
#include <fmt/core.h>

#include <cmath>
#include <deque>

#include "amortix/error.h"
#include "base/text.h"
#include "base/typed_text.h"
#include "io/corpora/conllu.h"
#include "learn/features.h"

namespace amortix::detail {
namespace {

constexpr std::string_view kPredicateMark = "V";

/// A cell, or nothing if it is absent or "_".
std::string_view content(const ConlluWord& word, std::size_t column) {
  return column < word.cells.size() && word.cells[column] != "_" ? word.cells[column] : "";
}

/// The columns of one sentence. One without predicates reads the same in either layout.
struct RoleColumns {
  static constexpr std::size_t kFlag = 8;

  /// In a file that has flags, a sense in column 10 is enough. English has only "key=value" there.
  RoleColumns(const ConlluSentence& sentence, bool file_has_flags)
      : flagged{file_has_flags && std::ranges::any_of(sentence.words, shows_flagged_layout)},
        sense{flagged ? kFlag + 1 : kFlag + 2} {}

  static bool has_flag(const ConlluWord& word) {
    return std::ranges::max(word.columns) < int{kFlag} && same_word(word.cells[kFlag], "Y");
  }
  static bool shows_flagged_layout(const ConlluWord& word) {
    const std::string_view cell = content(word, kFlag + 1);
    return has_flag(word) || (!cell.empty() && cell.find('=') == std::string_view::npos);
  }
  [[nodiscard]] bool is_predicate(const ConlluWord& word) const {
    return has_flag(word) || !content(word, sense).empty();
  }

  bool flagged;  // This is the layout outside English.
  std::size_t sense;
};

class Roles final : public Corpus {
 public:
  Roles(const std::filesystem::path& path, Gold gold) : text_{path}, sentences_{parse_conllu(text_)} {
    expect_ten_columns();
    const bool has_flags = std::ranges::any_of(sentences_, [](const ConlluSentence& sentence) {
      return std::ranges::any_of(sentence.words, RoleColumns::has_flag);
    });
    bool has_senses = false;
    for (std::size_t s = 0; s < sentences_.size(); ++s) {
      const RoleColumns& columns = columns_.emplace_back(sentences_[s], has_flags);
      std::size_t count = 0;
      for (int t = 0; t < std::ssize(sentences_[s].words); ++t) {
        has_senses |= sentences_[s].words[t].cells.size() > columns.sense;
        if (columns.is_predicate(sentences_[s].words[t]))
          predicates_.push_back({s, t, columns.sense + ++count});
      }
      trees_.push_back(tree_of(sentences_[s], columns, count, gold));
    }
    if (has_senses || sentences_.empty()) return;
    throw Error{fmt::format(
        "{}: there is no column 11, which must mark each predicate with its sense, and no Y in column 9",
        text_.place(sentences_[0].words[0].line, sentences_[0].name))};
  }

  [[nodiscard]] std::size_t size() const override { return predicates_.size(); }

  [[nodiscard]] CorpusProblem problem(std::size_t index) const override {
    const auto [s, predicate, column] = predicates_[index];
    const ConlluSentence& sentence = sentences_[s];
    CorpusProblem problem{text_.place(sentence.words[predicate].line, sentence.name), sentence.forms(), {}};
    for (int t = 0; t < std::ssize(sentence.words); ++t) {
      const std::string role = composed(content(sentence.words[t], column));
      const bool none = role.empty() || role == kPredicateMark;
      if (t != predicate) problem.items.push_back({0, t, t + 1, none ? Names{} : Names{role}});
      if (t == predicate && !none)
        problem.flaws.push_back(fmt::format("the predicate has the role {:?} itself", role));
    }
    return problem;
  }

  [[nodiscard]] std::vector<Features> features(std::size_t index,
                                               const CorpusProblem& problem) const override {
    const auto [s, predicate, column] = predicates_[index];
    const std::string sense = composed(content(sentences_[s].words[predicate], columns_[s].sense));
    std::vector<Features> features;
    for (const CorpusProblem::Item& item : problem.items)
      features.push_back(role_features(trees_[s], predicate, sense, item.first));
    return features;
  }

  [[nodiscard]] std::string relabelled(const std::vector<std::vector<Names>>& labels) const override {
    std::vector<CorpusText::Edit> edits;
    for (std::size_t first = 0, last = 0; first < predicates_.size(); first = last) {
      while (last < predicates_.size() && predicates_[last].sentence == predicates_[first].sentence) ++last;
      const auto& words = sentences_[predicates_[first].sentence].words;
      const auto [flagged, sense] = columns_[predicates_[first].sentence];
      for (int t = 0; t < std::ssize(words); ++t) {
        std::string cells =
            fmt::format("\t{}", content(words[t], sense).empty() ? "_" : words[t].cells[sense]);
        for (std::size_t p = first; p < last; ++p) {
          const int predicate = predicates_[p].token;
          cells.append("\t").append(t != predicate ? role_of(t, predicate, labels[p])
                                    : flagged      ? "_"
                                                   : kPredicateMark);
        }
        edits.push_back({{words[t].cells[sense - 1].end(), words[t].text.end()}, std::move(cells)});
      }
    }
    return text_.edited(std::move(edits));
  }

 private:
  struct Predicate {
    std::size_t sentence;
    int token;
    std::size_t column;
  };

  static std::string_view role_of(int token, int predicate, const std::vector<Names>& labels) {
    const Names& names = labels[token < predicate ? token : token - 1];
    return names.empty() ? "_" : std::string_view{names[0]};
  }

  /// The senses and roles are known only by their places, whatever `global.columns` calls them.
  void expect_ten_columns() const {
    constexpr int kFirstColumns = 10;
    for (const ConlluSentence& sentence : sentences_) {
      for (const ConlluWord& word : sentence.words) {
        if (std::ssize(word.cells) >= kFirstColumns && std::ranges::max(word.columns) < kFirstColumns)
          continue;
        throw Error{fmt::format("{}: roles need the ten columns of CoNLL-U, in any order, before all others",
                                text_.place(word.line, sentence.name))};
      }
    }
  }

  /// Also checks that there are `wanted` columns of roles. A sentence without predicates needs no tree.
  [[nodiscard]] std::vector<TreeWord> tree_of(const ConlluSentence& sentence, const RoleColumns& columns,
                                              std::size_t wanted, Gold gold) {
    std::vector<TreeWord> tree;
    for (const ConlluWord& word : sentence.words) {
      const auto fail = [&](std::string_view cause) {
        throw Error{fmt::format("{}: {}", text_.place(word.line, sentence.name), cause)};
      };
      const std::size_t roles = columns.sense + 1;
      const std::size_t found = std::max(word.cells.size(), roles) - roles;
      const bool blank = found == 1 && content(word, roles).empty();
      if (gold == Gold::needed && found != wanted && !(wanted == 0 && blank))
        fail(fmt::format("expected {} columns of roles, one for each predicate in column {}, but found {}",
                         wanted, columns.sense + 1, found));
      if (wanted == 0) continue;
      const double head = to_number(word[ConlluWord::head]).value_or(-1);
      if (head < 0 || head > static_cast<double>(sentence.words.size()) || head != std::floor(head))
        fail(fmt::format("roles need the dependency tree, but the head {:?} is no word's id",
                         word[ConlluWord::head]));
      tree.push_back({lemmas_.emplace_back(composed(word[ConlluWord::lemma])), word[ConlluWord::upos],
                      word[ConlluWord::morphology], word[ConlluWord::relation], static_cast<int>(head) - 1});
    }
    return tree;
  }

  CorpusText text_;
  std::vector<ConlluSentence> sentences_;
  std::vector<RoleColumns> columns_;
  std::deque<std::string> lemmas_;  // The trees point into them.
  std::vector<std::vector<TreeWord>> trees_;
  std::vector<Predicate> predicates_;
};

}  // namespace

std::unique_ptr<Corpus> read_roles(const std::filesystem::path& path, Gold gold) {
  return std::make_unique<Roles>(path, gold);
}

}  // namespace amortix::detail
