#include "io/corpora/spert.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/typed_text.h"
#include "io/corpora/corpus_text.h"
#include "io/json/fields.h"
#include "io/json/writer.h"
#include "learn/features.h"

namespace amortix::detail {
namespace {

// Every ordered pair of them gets features.
constexpr int kMostEntities = 500;

Names all_composed(Names texts) {
  for (std::string& text : texts) text = composed(text);
  return texts;
}

/// Where a field's value stands or, with `missing`, where the field can be added.
struct Slot {
  std::string_view text;
  bool missing = true;

  [[nodiscard]] CorpusText::Edit set(std::string_view key, const std::string& json) const {
    return {text, missing ? fmt::format(", {}: {}", json_string(key), json) : json};
  }
};

struct Sentence {
  std::string place;
  std::vector<std::string> words;
  std::vector<Span> spans;
  std::vector<Names> types;
  std::map<std::pair<int, int>, Names> relations;
  std::vector<Slot> type_slots;
  Slot relations_slot;
};

class Spert final : public Corpus {
 public:
  Spert(const std::filesystem::path& path, Gold gold, bool pairs, bool several_types)
      : text_{path}, gold_{gold}, pairs_{pairs}, several_types_{several_types} {
    JsonParser parser;
    parser_ = &parser;
    bool inside = false;
    try {
      std::int64_t line = 1;
      const char* counted = nullptr;
      const auto read = [&](Json& item) {
        line = counted == nullptr ? parser.line_of(item.position())
                                  : line + std::count(counted, item.position(), '\n');
        counted = item.position();
        sentences_.emplace_back().place = text_.place(line, std::to_string(sentences_.size() + 1));
        inside = true;
        read_sentence(item, sentences_.back());
        inside = false;
      };
      parser.parse(
          text_.body(), [&](Json& root) { root.each_element(read); }, true);
    } catch (const JsonError& error) {
      std::string_view cause = error.what();
      // The index in the list is left out.
      if (inside) cause.remove_prefix(cause.find_first_not_of("[0123456789].: "));
      const int line = parser.line_of(error.position);
      throw Error{
          inside ? fmt::format("{}: {}", text_.place(line, std::to_string(sentences_.size())), cause)
                 : fmt::format("{}:{}: {}; this is no corpus in SpERT's layout", text_.name(), line, cause)};
    }
  }

  [[nodiscard]] std::size_t size() const override { return sentences_.size(); }

  [[nodiscard]] CorpusProblem problem(std::size_t index) const override {
    const Sentence& sentence = sentences_[index];
    CorpusProblem problem{sentence.place, sentence.words, {}};
    for (std::size_t e = 0; e < sentence.spans.size(); ++e)
      problem.items.push_back({0, sentence.spans[e].start, sentence.spans[e].end, sentence.types[e]});
    each_pair(sentence, [&](int head, int tail) {
      const auto found = sentence.relations.find({head, tail});
      problem.items.push_back({1, head, tail, found == sentence.relations.end() ? Names{} : found->second});
    });
    for (const auto& [pair, names] : sentence.relations) {
      if (pair.first == pair.second)
        problem.flaws.push_back(fmt::format("entity {} is related to itself", pair.first));
    }
    return problem;
  }

  [[nodiscard]] std::vector<Features> features(std::size_t index,
                                               const CorpusProblem& problem) const override {
    std::vector<int> ends(problem.words.size());
    for (const auto [start, end] : sentences_[index].spans)
      ends[start] = ends[start] == 0 ? end : ends[start];
    std::vector<Features> features;
    for (const auto& [list, first, second, labels] : problem.items) {
      features.push_back(list == 0
                             ? entity_features(problem.words, {first, second})
                             : pair_features(problem.words, sentences_[index].spans, ends, first, second));
    }
    return features;
  }

  [[nodiscard]] std::string relabelled(const std::vector<std::vector<Names>>& labels) const override {
    std::vector<CorpusText::Edit> edits;
    for (std::size_t s = 0; s < sentences_.size(); ++s) {
      auto next = labels[s].begin();
      for (const Slot& slot : sentences_[s].type_slots)
        edits.push_back(slot.set("type", several_types_ ? json_text(*next++) : json_string(next++->at(0))));
      std::vector<std::string> relations;
      each_pair(sentences_[s], [&](int head, int tail) {
        for (const std::string& name : *next++)
          relations.push_back(
              fmt::format(R"({{"type": {}, "head": {}, "tail": {}}})", json_string(name), head, tail));
      });
      if (pairs_)
        edits.push_back(
            sentences_[s].relations_slot.set("relations", fmt::format("[{}]", fmt::join(relations, ", "))));
    }
    return text_.edited(std::move(edits));
  }

 private:
  template <class Visit>
  void each_pair(const Sentence& sentence, const Visit& visit) const {
    const int entities = pairs_ ? static_cast<int>(sentence.spans.size()) : 0;
    for (int head = 0; head < entities; ++head) {
      for (int tail = 0; tail < entities; ++tail) {
        if (head != tail) visit(head, tail);
      }
    }
  }

  /// Notes where a field that has just been read stands. A missing one will follow the last.
  void note(Json& value, bool is_own, Slot& slot) const {
    const std::size_t start = parser_->offset_of(value.position());
    const std::size_t end = parser_->offset_of(value.end());
    if (is_own) slot = {text_.body().substr(start, end - start), false};
    if (slot.missing) slot.text = text_.body().substr(end, 0);
  }

  void read_sentence(Json& object, Sentence& sentence) const {
    const bool related = gold_ == Gold::needed && pairs_;
    const auto read = [&](std::size_t field, Json& value) {
      if (field == 0) sentence.words = all_composed(value.strings());
      if (field == 1) value.each_element([&](Json& entity) { read_entity(entity, sentence); });
      if (field == 2 && related)
        value.each_element([&](Json& relation) { read_relation(relation, sentence); });
      if (field == 2 && !related) value.skip();
      note(value, field == 2, sentence.relations_slot);
    };
    read_fields<3>(object, {"tokens", "entities", "relations"}, related ? 3 : 2, read);

    const int entities = static_cast<int>(sentence.spans.size());
    if (pairs_ && entities > kMostEntities)
      object.fail(fmt::format("there are more than {} entities", kMostEntities));
    for (int e = 0; e < entities; ++e) {
      const auto [start, end] = sentence.spans[e];
      if (start >= 0 && start < end && end <= std::ssize(sentence.words)) continue;
      object.fail(fmt::format(
          "entities[{}]: {} to {} is no span of the {} tokens; they count from 0, and end is exclusive", e,
          start, end, sentence.words.size()));
    }
    for (const auto& [pair, names] : sentence.relations) {
      if (std::min(pair.first, pair.second) >= 0 && std::max(pair.first, pair.second) < entities) continue;
      object.fail(
          fmt::format("relations: head {} or tail {} is out of range; there are {} entities, counted from 0",
                      pair.first, pair.second, entities));
    }
  }

  void read_entity(Json& object, Sentence& sentence) const {
    Span& span = sentence.spans.emplace_back();
    Names& type = sentence.types.emplace_back();
    Slot& slot = sentence.type_slots.emplace_back();
    read_fields<3>(
        object, {"start", "end", "type"}, gold_ == Gold::needed ? 3 : 2, [&](std::size_t field, Json& value) {
          if (field < 2) (field == 0 ? span.start : span.end) = value.integer();
          if (field == 2)
            gold_ == Gold::needed
                ? void(type = all_composed(value.is_list() ? value.strings() : Names{value.string()}))
                : value.skip();
          if (field == 2) std::ranges::sort(type);
          note(value, field == 2, slot);
        });
  }

  static void read_relation(Json& object, Sentence& sentence) {
    std::pair<int, int> pair;
    std::string type;
    read_fields<3>(object, {"head", "tail", "type"}, 3, [&](std::size_t field, Json& value) {
      if (field < 2) (field == 0 ? pair.first : pair.second) = value.integer();
      if (field == 2) type = composed(value.string());
    });
    Names& names = sentence.relations[pair];
    if (std::ranges::find(names, type) == names.end()) names.push_back(std::move(type));
  }

  CorpusText text_;
  Gold gold_;
  bool pairs_;
  bool several_types_;
  const JsonParser* parser_ = nullptr;  // It is set only while a file is read.
  std::vector<Sentence> sentences_;
};

}  // namespace

std::unique_ptr<Corpus> read_spert(const std::filesystem::path& path, Gold gold, bool pairs,
                                   bool several_types) {
  return std::make_unique<Spert>(path, gold, pairs, several_types);
}

}  // namespace amortix::detail
