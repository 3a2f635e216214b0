// Saved weights. A file has the frame of a cache file (cache_file.cpp), with the word "weights" in place of
// "cache". Version 2 holds:
//
//  1. The schema's JSON.
//  2. The name of the built-in feature templates, which is empty for a user's own features.
//  3. A byte that is 1 if the second table is for transitions.
//  4. The u32 number of tables. Version 1 lacks this, and always has two.
//  5. The tables. Each has a u32 number of labels, and a list of features.
//
// A feature is a u64 id, followed by an f64 for each label. The id of a name is its XXH3 hash.
#include <algorithm>
#include <cmath>
#include <map>

#include "io/store/binary.h"
#include "io/store/stored.h"
#include "io/text/output.h"
#include "learn/weight_table.h"

namespace amortix {
namespace {

constexpr detail::BinaryFormat kWeightsFormat{"weights", 2};
constexpr std::uint32_t kMostLists = 5'000'000;  // No rules file can declare more.
constexpr int kMostLabels = 100'000'000;

}  // namespace

std::string detail::encode_weights(const Weights& weights) {
  const WeightTable& table = WeightTable::of(weights);
  Encoder out{kWeightsFormat};
  out.put_list(table.schema);
  out.put_list(table.templates);
  out.put<std::uint8_t>(table.has_steps ? 1 : 0);
  out.put<std::uint32_t>(table.lists.size());
  for (const auto& [width, offsets] : table.lists) {
    std::map<std::uint64_t, std::span<const double>> used;
    for (const auto& [id, offset] : offsets) {
      const auto values = std::span{table.values}.subspan(offset, width);
      if (std::ranges::any_of(values, [](double value) { return value != 0; })) used.emplace(id, values);
    }
    out.put<std::int32_t>(width);
    out.put<std::uint64_t>(used.size());
    for (const auto& [id, values] : used) {
      out.put(id);
      out.put_all(values);
    }
  }
  return std::move(out).finish();
}

Weights detail::decode_weights(Input& input) {
  Decoder in{kWeightsFormat, input};
  WeightTable table;
  table.schema = in.get_text();
  table.templates = in.get_text();
  table.has_steps = in.get<std::uint8_t>() != 0;
  const std::uint32_t lists = in.version() == 1 ? 2 : in.get<std::uint32_t>();
  in.require(lists >= 2 && lists <= kMostLists);
  table.lists.resize(lists);
  for (int list = 0; list < std::ssize(table.lists); ++list) {
    const int width = table.lists.at(list).width = in.get<std::int32_t>();
    in.require(width >= 0 && width <= kMostLabels);
    for (auto count = in.get<std::uint64_t>(); count > 0; --count) {
      const auto id = in.get<std::uint64_t>();
      const std::vector<double> values = in.get_all<double>(width);
      in.require(std::ranges::all_of(values, [](double value) { return std::isfinite(value); }));
      const std::uint32_t offset = table.place(list, id);
      std::ranges::copy(values, table.values.begin() + offset);
    }
  }
  const std::int64_t tags = table.lists[0].width;
  in.require(in.done() && (!table.has_steps || table.lists[1].width == tags * tags));
  return std::move(table).finish();
}

void Weights::save(const std::filesystem::path& path) const {
  detail::replace_file(path, detail::encode_weights(*this));
}

Weights read_weights(const std::filesystem::path& path) {
  detail::Input input{path};
  return detail::decode_weights(input);
}

}  // namespace amortix
