#include "tasks/sequence_rules.h"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <cmath>
#include <string_view>
#include <utility>

#include "amortix/error.h"
#include "model/kernels.h"
#include "tasks/label_list.h"

namespace amortix::detail {
namespace {

/// A scheme's prefixes: all of them, those that leave a chunk open, and those that continue one.
struct Prefixes {
  std::string_view all;
  std::string_view opening;
  std::string_view continuing;
  bool strict;
};

constexpr std::array<Prefixes, 5> kPrefixes{{{"", "", "", false},
                                             {"BI", "BI", "I", false},
                                             {"BI", "BI", "B", false},
                                             {"BIES", "BI", "IE", true},
                                             {"BILU", "BI", "IL", true}}};
constexpr std::string_view kAnyPrefix = "BIESLUM";

ChainRules chain_rules(const std::vector<std::string>& tags, Sequence::Scheme scheme) {
  const Prefixes& prefixes = kPrefixes.at(static_cast<int>(scheme));
  ChainRules rules{std::vector<int>(tags.size()), std::vector<int>(tags.size()), 1, prefixes.strict};
  if (scheme == Sequence::Scheme::none) return rules;
  std::map<std::string_view, int> types;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    const std::string& tag = tags[i];
    const auto [prefix, name] = chunk_tag(tag);
    const auto among = [prefix = prefix](std::string_view letters) {
      return letters.find(prefix) != std::string_view::npos;
    };
    if (prefix == 0) continue;
    if (!among(prefixes.all)) {
      throw Error{fmt::format("scheme: the tag {:?} does not belong to it; its prefixes are {}", tag,
                              fmt::join(prefixes.all, ", "))};
    }
    const int type = types.try_emplace(name, types.size() + 1).first->second;
    rules.opens[i] = among(prefixes.opening) ? type : 0;
    rules.needs[i] = among(prefixes.continuing) ? type : 0;
  }
  if (types.empty())
    throw Error{"scheme: no tag has a prefix such as B- or I-, so it would constrain nothing"};
  rules.types += static_cast<int>(types.size());
  return rules;
}

void validate_scores(std::string_view key, const std::vector<double>& scores, std::size_t tags) {
  if (scores.size() != tags)
    throw Error{
        fmt::format("{}: expected {} scores, one for each tag, but found {}", key, tags, scores.size())};
  for (const double score : scores) {
    if (!(score < kInfinity))
      throw Error{fmt::format("{}: {} is not a score; -Infinity forbids a step", key, score)};
  }
}

std::vector<double> flat_transitions(const std::vector<std::vector<double>>& rows, std::size_t tags) {
  if (!rows.empty() && rows.size() != tags)
    throw Error{
        fmt::format("transitions: expected {} rows, one for each tag, but found {}", tags, rows.size())};
  std::vector<double> flat;
  for (std::size_t from = 0; from < rows.size(); ++from) {
    validate_scores(fmt::format("transitions[{}]", from), rows[from], tags);
    flat.insert(flat.end(), rows[from].begin(), rows[from].end());
  }
  return flat;
}

}  // namespace

ChunkTag chunk_tag(std::string_view tag) {
  const char prefix = static_cast<char>(std::toupper(static_cast<unsigned char>(tag.at(0))));
  if (kAnyPrefix.find(prefix) == std::string_view::npos || (tag.size() > 1 && tag[1] != '-' && tag[1] != '_'))
    return {};
  return {prefix, tag.substr(std::min<std::size_t>(2, tag.size()))};
}

std::string warning_for(const Sequence::Schema& schema) {
  const ChainRules chain = chain_rules(schema.tags, schema.scheme);
  std::vector<bool> can_begin(chain.types), can_end(chain.types, !chain.strict);
  can_begin[0] = can_end[0] = true;
  for (int tag = 0; tag < chain.tags(); ++tag) {
    if (chain.needs[tag] == 0) can_begin[chain.opens[tag]] = true;
    if (chain.opens[tag] == 0) can_end[chain.needs[tag]] = true;
  }
  std::vector<std::string_view> unusable;
  for (int tag = 0; tag < chain.tags(); ++tag) {
    if (!can_begin[chain.needs[tag]] || !can_end[chain.opens[tag]]) unusable.emplace_back(schema.tags[tag]);
  }
  if (unusable.empty()) return {};
  return fmt::format("the scheme can never use {:?}, for lack of a tag that begins or ends the chunk",
                     fmt::join(unusable, ", "));
}

SequenceRules::SequenceRules(Sequence::Schema given) : schema{std::move(given)} {
  const LabelList list{"tags", schema.tags};
  if (schema.tags.empty()) throw Error{"tags: at least one tag is needed"};
  chain = chain_rules(schema.tags, schema.scheme);
  unconstrained = chain_rules(schema.tags, Sequence::Scheme::none);
  transitions = flat_transitions(schema.transitions, schema.tags.size());
  chain.index(!transitions.empty());
  unconstrained.index(!transitions.empty());
  const double best = transitions.empty() ? 0 : std::ranges::max(transitions);
  for (const double score : transitions)
    transition_losses.push_back(score == kForbidden ? score : score - best);
  magnitude = magnitude_of(transitions);
  if (!schema.start_transitions.empty())
    validate_scores("start_transitions", schema.start_transitions, schema.tags.size());
  if (!schema.end_transitions.empty())
    validate_scores("end_transitions", schema.end_transitions, schema.tags.size());
  for (const bool earlier : {false, true}) {
    const auto others = earlier ? list.targets("continuations", schema.continuations)
                                : list.targets("references", schema.references);
    for (int tag = 0; tag < list.size(); ++tag) {
      if (others[tag] >= 0) needs.push_back({tag, others[tag], earlier});
    }
  }
  const auto add_counts = [&](std::string_view key, const std::map<std::string, int>& limits,
                              double Limits::*side) {
    for (const auto& [tag, limit] : limits) {
      const std::string where = fmt::format("{}.{}", key, tag);
      if (limit < 0) throw Error{fmt::format("{}: the count {} is negative", where, limit)};
      counts.emplace_back(Count{list.index(where, tag), {}}).limits.*side = limit;
    }
  };
  add_counts("at_most", schema.at_most, &Limits::upper);
  add_counts("at_least", schema.at_least, &Limits::lower);
}

}  // namespace amortix::detail
