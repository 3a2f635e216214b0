#include "learn/features.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"

namespace amortix::detail {
namespace {

// These keep a part's features few, however long its sentence is.
constexpr int kMostWords = 24;
constexpr std::size_t kMostLetters = 80;
constexpr std::size_t kLongestPath = 6;

class Builder {
 public:
  /// One feature, named by its template and its values.
  template <class... Values>
  void operator()(const Values&... values) {
    name_.clear();
    (fmt::format_to(std::back_inserter(name_), "{}\t", values), ...);
    features.emplace_back(name_, value);
  }

  Features features;
  float value = 1;

 private:
  std::string name_;
};

std::string word_at(Words words, int token) {
  return token < 0 || token >= std::ssize(words) ? "\n" : lower_case(words[token]);
}

/// "McCain-08" has the shape "XxXx-d".
std::string shape_at(Words words, int token) {
  std::string shape;
  if (token < 0 || token >= std::ssize(words)) return shape;
  for (const char c : words[token]) {
    const bool lower = (c >= 'a' && c <= 'z') || static_cast<unsigned char>(c) >= 0x80;
    const char kind = c >= 'A' && c <= 'Z' ? 'X' : lower ? 'x' : c >= '0' && c <= '9' ? 'd' : c;
    if (!shape.ends_with(kind)) shape += kind;
  }
  return shape;
}

std::string suffix(const std::string& word, std::size_t size) {
  return word.substr(word.size() - std::min(size, word.size()));
}

template <class Text>
std::string joined(Words words, Span span, const Text& text_at) {
  std::string text;
  for (int t = span.start; t < std::min(span.end, span.start + kMostWords); ++t)
    text.append(text_at(words, t)).push_back(' ');
  return text;
}

int magnitude(int count) { return static_cast<int>(std::bit_width(static_cast<unsigned>(std::abs(count)))); }

/// The words between two entities, with every other entity there as one mark.
std::vector<std::string> words_between(Words words, std::span<const int> ends, Span gap, int& others) {
  std::vector<std::string> between;
  for (int t = gap.start; t < gap.end && std::ssize(between) < kMostWords;) {
    others += ends[t] == 0 ? 0 : 1;
    between.push_back(ends[t] == 0 ? word_at(words, t) : "\n");
    t = std::max(t + 1, ends[t]);
  }
  return between;
}

/// A node and those above it.
std::vector<int> ancestry(std::span<const TreeWord> tree, int node) {
  std::vector<int> nodes;
  for (; node >= 0 && nodes.size() < kLongestPath; node = tree[node].head) nodes.push_back(node);
  return nodes;
}

/// The relations on the way up from `from`, and down to `to`.
std::string path_between(std::span<const TreeWord> tree, int from, int to) {
  const std::vector<int> up = ancestry(tree, from);
  const std::vector<int> down = ancestry(tree, to);
  const auto top = std::ranges::find_first_of(up, down);
  if (top == up.end()) return "far";
  std::string path;
  std::for_each(up.begin(), top, [&](int node) { path.append(tree[node].relation).push_back('^'); });
  std::for_each(down.begin(), std::ranges::find(down, *top),
                [&](int node) { path.append(tree[node].relation).push_back('/'); });
  return path;
}

/// The lemma of the nearest preposition or conjunction that hangs from a node.
std::string_view marker_of(std::span<const TreeWord> tree, int node) {
  for (int t = node - 1; t >= std::max(0, node - kMostWords); --t) {
    if (tree[t].head == node && (tree[t].relation == "case" || tree[t].relation == "mark"))
      return tree[t].lemma;
  }
  return {};
}

}  // namespace

Features tag_features(Words words, int token) {
  Builder add;
  const std::string word = word_at(words, token);
  add("bias");
  add("cased", words[token]);
  add("first", token == 0, shape_at(words, token));
  for (std::size_t size = 1; size <= 4; ++size) {
    add("prefix", word.substr(0, size));
    add("suffix", suffix(word, size));
  }
  for (int offset = -2; offset <= 2; ++offset) add("word", offset, word_at(words, token + offset));
  for (const int offset : {-1, 1}) {
    add("shapes", offset, shape_at(words, token + offset), shape_at(words, token));
    add("ending", offset, suffix(word_at(words, token + offset), 2));
    add("words", offset, word_at(words, token + offset), word);
  }
  return std::move(add.features);
}

Features entity_features(Words words, Span entity) {
  Builder add;
  const auto [start, end] = entity;
  add("bias");
  add("text", joined(words, entity, word_at));
  add("shapes", joined(words, entity, shape_at));
  add("length", std::min(end - start, 5));
  add("first", word_at(words, start));
  add("last", word_at(words, end - 1));
  add("around", word_at(words, start - 1), word_at(words, end));
  add("two before", word_at(words, start - 2), word_at(words, start - 1));
  add("two after", word_at(words, end), word_at(words, end + 1));
  for (const int t : {start - 1, end}) {
    add("next", t < start, word_at(words, t));
    add("next shape", t < start, shape_at(words, t));
  }
  for (int t = start; t < std::min(end, start + kMostWords); ++t) {
    add("word", word_at(words, t));
    add("shape", shape_at(words, t));
    add("suffix", suffix(word_at(words, t), 3));
  }
  add.value = 0.5;
  for (const int t : {start - 3, start - 2, end + 1, end + 2}) add("near", t < start, word_at(words, t));
  const std::string text = fmt::format(" {}", joined(words, entity, word_at).substr(0, kMostLetters));
  for (std::size_t size = 2; size <= 4; ++size) {
    for (std::size_t i = 0; i + size <= text.size(); ++i) add("letters", text.substr(i, size));
  }
  return std::move(add.features);
}

Features pair_features(Words words, std::span<const Span> entities, std::span<const int> ends, int head,
                       int tail) {
  Builder add;
  const bool forward = entities[head].start <= entities[tail].start;
  const Span left = entities[forward ? head : tail];
  const Span right = entities[forward ? tail : head];
  int others = 0;
  const std::vector<std::string> between = words_between(words, ends, {left.end, right.start}, others);
  const int distance = magnitude(static_cast<int>(between.size()));
  add("bias");
  add("distance", forward, distance);
  add("others", forward, std::min(others, 3));
  add("entities", magnitude(static_cast<int>(entities.size()) - 1));
  add("between", forward, fmt::format("{}", fmt::join(between, " ")));
  add("before", forward, word_at(words, left.start - 1));
  add("after", forward, word_at(words, right.end));
  add("after left", forward, word_at(words, left.end));
  add("before right", forward, word_at(words, right.start - 1));
  add("two after left", forward, word_at(words, left.end), word_at(words, left.end + 1));
  add("two before right", forward, word_at(words, right.start - 2), word_at(words, right.start - 1));
  add("frame", forward, word_at(words, left.end), word_at(words, right.start - 1), word_at(words, right.end));
  add("both", word_at(words, entities[head].end - 1), word_at(words, entities[tail].end - 1));
  for (const int entity : {head, tail}) {
    add("last", entity == head, word_at(words, entities[entity].end - 1));
    add("shapes", entity == head, joined(words, entities[entity], shape_at));
  }
  add.value = 0.5;
  for (std::size_t i = 0; i < between.size(); ++i) {
    add("word", forward, between[i]);
    add("stem", between[i].substr(0, 5));
    if (i > 0) add("words", forward, between[i - 1], between[i]);
  }
  for (const int t : {left.start - 3, left.start - 2, right.end + 1, right.end + 2})
    add("near", forward, t < left.start, word_at(words, t));
  return std::move(add.features);
}

Features role_features(std::span<const TreeWord> tree, int predicate, std::string_view sense, int token) {
  Builder add;
  const TreeWord& node = tree[token];
  const TreeWord& verb = tree[predicate];
  const std::string path = path_between(tree, token, predicate);
  const std::string_view marker = marker_of(tree, token);
  const bool before = token < predicate;
  add("bias");
  add("path", path);
  add("relation", node.relation, before, verb.tag);
  add("distance", before, magnitude(token - predicate), node.tag);
  // Words far off in the tree hardly ever have a role, and need no more than that.
  if (std::ranges::count(path, '^') > 1) return std::move(add.features);
  add("path form", path, before, verb.tag, verb.morphology);
  add("path tag", path, node.tag);
  add("path sense", path, sense);
  add("path relation", path, verb.relation, marker_of(tree, predicate));
  add("path marker", path, marker);
  add("path lemma", path, node.lemma);
  add("lemma", node.lemma);
  add("morphology", node.morphology, node.relation);
  add("marker lemma", marker, node.lemma);
  add("sense marker", sense, marker, node.relation);
  add("sense", sense, before);
  return std::move(add.features);
}

}  // namespace amortix::detail
