#include "io/tables/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <utility>

#include "amortix/error.h"
#include "base/typed_text.h"
#include "model/unit.h"

namespace amortix::detail {
namespace {

/// The numbers in a date or a time, without the zeros that pad them or stand for midnight.
std::string numbers_in(std::string_view text) {
  std::string numbers;
  for (const char c : text) {
    const bool begins = numbers.empty() || numbers.back() == ':';
    if (c != '0' || !begins) numbers += std::isdigit(static_cast<unsigned char>(c)) != 0 ? c : ':';
  }
  return numbers.erase(numbers.find_last_not_of(':') + 1) + ':';
}

/// The spellings of one thing have the same key.
std::string key_of(std::string_view text) {
  const std::optional<double> number = typed_number(text);
  if (!number) return is_date_or_time(text) ? numbers_in(text) : folded(text);
  if (std::abs(*number) < kLargestWhole) return fmt::to_string(*number + 0.0);
  // Long ids that differ can round to one double.
  if (is_whole_float(text)) text = text.substr(0, text.find_first_of(".,"));
  return folded(text.substr(text.find_first_not_of("+0")));
}

}  // namespace

bool is_whole_float(std::string_view text) {
  const std::string_view rest = text.substr(0, text.find_last_not_of('0') + 1);
  return (rest.ends_with('.') || rest.ends_with(',')) && typed_number(text);
}

Spellings::Added Spellings::add(std::string_view text, int place) {
  const auto [number, is_new] = texts_.add(text);
  if (is_new) last_sources_.push_back(-1);
  const int source = static_cast<int>(sources_.size()) - 1;
  const bool is_new_in_source = std::exchange(last_sources_[number], source) != source;
  if (is_new_in_source) uses_.push_back({number, source, place});
  return {number, is_new, is_new_in_source};
}

std::string Spellings::first_place(std::string_view text) const {
  const int number = texts_.find(text);
  if (number < 0) return {};
  const Use& use = *std::ranges::find(uses_, number, &Use::text);
  return sources_[use.source].place_of(use.place);
}

std::string_view Spellings::text_of(int text) const { return {texts_[text].data(), texts_[text].size()}; }

/// The uses of each thing that has several spellings, source by source.
std::vector<std::vector<Spellings::Use>> Spellings::alike_uses() const {
  // A thing has the number of the text that is its key. Most texts are their own keys, and need no search.
  Interner<char> other_keys;
  std::vector<int> things(texts_.size()), spellings(2 * things.size());
  for (int text = 0; text < texts_.size(); ++text) {
    const std::string key = key_of(text_of(text));
    things[text] = key == text_of(text) ? text : texts_.find(key);
    if (things[text] < 0) things[text] = texts_.size() + other_keys.add(key).number;
    ++spellings[things[text]];
  }
  std::vector<int> lists(spellings.size(), -1);
  std::vector<std::vector<Use>> alike;
  for (const Use& use : uses_) {
    const int thing = things[use.text];
    if (spellings[thing] == 1) continue;
    if (lists[thing] < 0) {
      lists[thing] = static_cast<int>(alike.size());
      alike.emplace_back();
    }
    alike[lists[thing]].push_back(use);
  }
  return alike;
}

void Spellings::expect_agreement() const {
  if (uses_.empty() || uses_.front().source == uses_.back().source) return;
  for (const std::vector<Use>& uses : alike_uses()) expect_agreement(uses);
}

/// A source that has all the spellings shows that they are different things if it declares things. Any source
/// shows that of 1.1 and 1.10, or of 7 and 007, since no slip of the hand or of a program makes those.
void Spellings::expect_agreement(std::span<const Use> uses) const {
  std::set<int> all;
  std::map<int, std::set<int>> by_source;
  for (const Use& use : uses) {
    all.insert(use.text);
    by_source[use.source].insert(use.text);
  }
  const bool are_deliberate = std::ranges::all_of(uses, [this](const Use& use) {
    return typed_number(text_of(use.text)) && !is_whole_float(text_of(use.text));
  });
  const auto has_all = [&](const auto& own) { return own.second.size() == all.size(); };
  const auto tells_apart = [&](const auto& own) {
    return has_all(own) && (are_deliberate || sources_[own.first].declares);
  };
  const auto lacking = std::ranges::find_if_not(by_source, has_all);
  if (lacking == by_source.end() || std::ranges::any_of(by_source, tells_apart)) return;
  refuse(*std::ranges::find_if(uses, [&](const Use& use) { return !lacking->second.contains(use.text); }),
         *std::ranges::find(uses, lacking->first, &Use::source),
         "so the two would not meet; spell them the same or, if they are two things, rename one");
}

void Spellings::expect_plain_numbers() const {
  for (const std::vector<Use>& uses : alike_uses()) {
    if (!typed_number(text_of(uses[0].text))) {
      expect_agreement(uses);
    } else if (const auto twice = std::ranges::adjacent_find(uses, {}, &Use::source); twice != uses.end()) {
      refuse(twice[1], twice[0],
             "so they may be one number or two ids; spell them the same, or put a letter before each id");
    }
  }
}

void Spellings::refuse(const Use& use, const Use& other, std::string_view advice) const {
  throw Error{fmt::format("{}: {:?} is spelt {:?} at {}, {}", sources_[use.source].place_of(use.place),
                          text_of(use.text), text_of(other.text),
                          sources_[other.source].place_of(other.place), advice)};
}

}  // namespace amortix::detail
