#include <fmt/core.h>

#include "amortix/error.h"
#include "base/typed_text.h"
#include "io/corpora/conllu.h"
#include "learn/features.h"

namespace amortix::detail {
namespace {

class Tags final : public Corpus {
 public:
  Tags(const std::filesystem::path& path, Gold gold, TagColumn column)
      : text_{path},
        sentences_{parse_conllu(text_)},
        field_{column == TagColumn::upos ? ConlluWord::upos : ConlluWord::xpos} {
    for (const ConlluSentence& sentence : sentences_) {
      for (const ConlluWord& word : sentence.words) {
        const auto fail = [&](const std::string& cause) {
          throw Error{fmt::format("{}: {}", text_.place(word.line, sentence.name), cause)};
        };
        if (word.columns[field_] < 0)
          fail(fmt::format("global.columns has no {} for the tags", ConlluWord::kFieldNames[field_]));
        if (gold == Gold::needed && (word[field_] == "_" || word[field_].empty()))
          fail(fmt::format("the word has no tag in column {}", word.columns[field_] + 1));
      }
    }
  }

  [[nodiscard]] std::size_t size() const override { return sentences_.size(); }

  [[nodiscard]] CorpusProblem problem(std::size_t index) const override {
    const ConlluSentence& sentence = sentences_[index];
    CorpusProblem problem{text_.place(sentence.words[0].line, sentence.name), sentence.forms(), {}};
    for (int t = 0; t < std::ssize(sentence.words); ++t)
      problem.items.push_back({0, t, t + 1, {composed(sentence.words[t][field_])}});
    return problem;
  }

  [[nodiscard]] std::vector<Features> features(std::size_t /*index*/,
                                               const CorpusProblem& problem) const override {
    std::vector<Features> features;
    for (const CorpusProblem::Item& item : problem.items)
      features.push_back(tag_features(problem.words, item.first));
    return features;
  }

  [[nodiscard]] std::string relabelled(const std::vector<std::vector<Names>>& labels) const override {
    std::vector<CorpusText::Edit> edits;
    for (std::size_t s = 0; s < sentences_.size(); ++s) {
      for (std::size_t t = 0; t < labels[s].size(); ++t)
        edits.push_back({sentences_[s].words[t][field_], labels[s][t].at(0)});
    }
    return text_.edited(std::move(edits));
  }

 private:
  CorpusText text_;
  std::vector<ConlluSentence> sentences_;
  ConlluWord::Field field_;
};

}  // namespace

std::unique_ptr<Corpus> read_tags(const std::filesystem::path& path, Gold gold, TagColumn column) {
  return std::make_unique<Tags>(path, gold, column);
}

}  // namespace amortix::detail
