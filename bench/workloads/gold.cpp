#include "bench/workloads/gold.h"

#include "io/json/parser.h"
#include "io/text/line_reader.h"

namespace amortix::bench {

Gold read_gold(const std::string& path, std::size_t problems, std::string blank) {
  using detail::Json;
  Gold gold{{}, std::move(blank)};
  detail::LineReader lines{path};
  detail::JsonParser parser;
  for (std::string_view line; gold.labels.size() < problems && lines.next(line);) {
    std::map<std::string, std::vector<std::string>, std::less<>> lists;
    parser.parse(line, [&](Json& root) {
      root.each_field([&](std::string_view key, Json& list) {
        if (!list.is_list()) return list.skip();
        auto& labels = lists[std::string{key}];
        list.each_element([&](Json& item) {
          if (*item.position() != '{') return item.skip();
          std::string label;
          bool scored = false;
          bool skipped = false;
          item.each_field([&](std::string_view field, Json& value) {
            scored |= field == "scores";
            skipped |= field == "skip" && *value.position() == 't';
            if (field != "gold" || *value.position() != '"') return value.skip();
            label = value.string();
          });
          if (scored && !skipped) labels.push_back(label);
        });
      });
    });
    auto& labels = gold.labels.emplace_back();
    for (const char* key : {"entities", "relations", "candidates", "tokens"})
      labels.insert(labels.end(), lists[key].begin(), lists[key].end());
  }
  return gold;
}

void F1::add(const Gold& gold, std::size_t problem, const detail::Instance& instance, detail::Labels labels) {
  if (problem >= gold.labels.size() || std::ssize(gold.labels[problem]) != instance.decisions) return;
  for (int g = 0; g < instance.decisions; ++g) {
    const std::string& wanted = gold.labels[problem][g];
    if (wanted.empty()) continue;
    const std::string given = labels.empty() ? gold.blank : instance.label_name(g, labels[g]);
    Counts& counts = counts_[std::string{instance.group_kind(g)}];
    counts.right += given == wanted && wanted != gold.blank ? 1 : 0;
    counts.given += given != gold.blank ? 1 : 0;
    counts.wanted += wanted != gold.blank ? 1 : 0;
  }
}

std::map<std::string, double> F1::by_kind() const {
  std::map<std::string, double> scores;
  for (const auto& [kind, counts] : counts_) {
    if (counts.given + counts.wanted > 0)
      scores[kind] = 200.0 * counts.right / (counts.given + counts.wanted);
  }
  return scores;
}

}  // namespace amortix::bench
