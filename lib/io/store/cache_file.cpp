// Saved caches. Beyond the checksum, every index is checked and every solution tested against its rows. That
// a solution is optimal, that a cut holds, or that a diagram has every path is taken on trust.
//
// Numbers are little-endian, and a list is a u64 count followed by its items. A file has the 16 bytes
// "amortix cache\n\x1a\n", the version as a u32, the classes with the least recently used first, and the u64
// XXH3 checksum of all that. In version 3, a class holds:
//
//  1. Its kind, as a list of bytes.
//  2. The end of each group, as a list of i32.
//  3. A list of rows, and its class key as a list of bytes.
//  4. A list of dead ends, and a list of solutions.
//  5. The name of its leader, as a list of bytes. An empty or unknown name means none.
//  6. Its cuts, as a list of rows.
//  7. A byte that is 1 if a diagram follows, and otherwise 0.
//
//     row        the f64 lower and upper limits; a list of (i32 group, i32 label, f64 coefficient)
//     dead end   a list of i32 variables
//     solution   an i32 label for each group; a list of entries
//     entry      two u64 lookup hashes; the f64 margin; an f64 lead for each variable
//     diagram    the u32 root, which is 1, or 0 if nothing is feasible; a layer for each group, from the top
//     layer      its i32 group; a list of u32 arcs, node by node and label by label
//
// An arc is the number of a node in the next layer, counted from 1, or 0 for no arc. In the last layer, it is
// 1 or 0.
//
// Version 2 has no class keys, and its leader is one byte. Version 1 also has no leaders, cuts or diagrams,
// and cache_upgrade.h converts its rows.
#include <algorithm>
#include <cmath>

#include "base/fuzzing.h"
#include "io/store/binary.h"
#include "io/store/cache_upgrade.h"
#include "io/store/stored.h"
#include "io/text/output.h"
#include "solver/worker_pool.h"

namespace amortix {
namespace detail {
namespace {

constexpr BinaryFormat kCacheFormat{"cache", 3};
constexpr int kMostVariables = 200'000'000;

// Version 2 names a class's leader by its place here, or by 255 if there is none.
constexpr std::array<std::string_view, 11> kLeadersOfVersion2{
    "elimination", "simplex", "deepening", "propagation", "coarse", "fine",
    "glpk-cuts",   "glpk",    "",          "matching",    "sparse"};
constexpr std::uint8_t kNoLeader = 255;

void put_rows(const Rows& rows, Encoder& out) {
  out.put<std::uint64_t>(rows.size());
  for (int r = 0; r < rows.size(); ++r) {
    out.put(rows[r].lower);
    out.put(rows[r].upper);
    out.put_list(rows[r].terms);
  }
}

void put_cache(const Cache& cache, Encoder& out) {
  out.put<std::uint64_t>(cache.dead_ends().size());
  for (const std::vector<int>& variables : cache.dead_ends()) out.put_list(variables);
  out.put<std::uint64_t>(cache.solutions().size());
  std::for_each(cache.solutions().rbegin(), cache.solutions().rend(), [&](const Solution& solution) {
    out.put_all(solution.labels);
    out.put<std::uint64_t>(solution.entries.size());
    std::for_each(solution.entries.rbegin(), solution.entries.rend(), [&](const Entry& entry) {
      out.put_all(entry.hints);
      out.put(entry.margin);
      out.put_all(entry.leads.values);
    });
  });
}

void put_diagram(const Diagram* diagram, Encoder& out) {
  out.put<std::uint8_t>(diagram != nullptr ? 1 : 0);
  if (diagram == nullptr) return;
  out.put(diagram->root);
  for (const Diagram::Layer& layer : diagram->layers) {
    out.put(layer.group);
    out.put_list(layer.arcs);
  }
}

void put_class(const Class& saved, Encoder& out) {
  const auto& [layout, rows, class_key] = saved.structure();
  const auto& [cache, diagram, cuts, leader] = saved.record();
  out.put_list(saved.kind());
  out.put_list(layout.starts().subspan(1));
  put_rows(rows, out);
  out.put_list(class_key);
  put_cache(cache, out);
  out.put_list(leader != nullptr ? leader->name : "");
  put_rows(cuts, out);
  put_diagram(diagram.get(), out);
}

Rows get_rows(Decoder& in, const Layout& layout) {
  Rows rows;
  for (auto count = in.get<std::uint64_t>(); count > 0; --count) {
    const auto lower = in.get<double>();
    const auto upper = in.get<double>();
    in.require(lower <= upper);
    for (const auto [group, label, coefficient] : in.get_list<Term>()) {
      in.require(group >= 0 && group < layout.groups() && label >= 0 && label < layout.size(group) &&
                 std::isfinite(coefficient));
      rows.add(group, label, coefficient);
    }
    rows.close(lower, upper);
  }
  return rows;
}

Structure get_structure(Decoder& in) {
  Layout layout;
  for (const int end : in.get_list<int>()) {
    in.require(end > layout.variables() && end <= lower_if_fuzzed(kMostVariables));
    layout.add(1, end - layout.variables());
  }
  Rows rows = get_rows(in, layout);
  return {std::move(layout), std::move(rows), in.version() >= 3 ? in.get_text() : ""};
}

/// A leader that this release lacks is no leader, and the portfolio finds another.
const Subsolver* get_leader(Decoder& in) {
  if (in.version() >= 3) return find_subsolver(in.get_text());
  const auto leader = in.get<std::uint8_t>();
  in.require(leader < kLeadersOfVersion2.size() || leader == kNoLeader);
  return leader == kNoLeader ? nullptr : find_subsolver(kLeadersOfVersion2.at(leader));
}

Cache get_cache(Decoder& in, const Structure& structure) {
  const Layout& layout = structure.layout;
  Cache cache;
  for (auto count = in.get<std::uint64_t>(); count > 0; --count) {
    std::vector<int> variables = in.get_list<int>();
    in.require(std::ranges::all_of(variables, [&](int j) { return j >= 0 && j < layout.variables(); }));
    cache.add_dead_end(std::move(variables));
  }
  for (auto solutions = in.get<std::uint64_t>(); solutions > 0; --solutions) {
    const std::vector<int> labels = in.get_all<int>(layout.groups());
    for (int g = 0; g < layout.groups(); ++g) in.require(labels[g] >= 0 && labels[g] < layout.size(g));
    in.require(structure.allows(labels));
    for (auto entries = in.get<std::uint64_t>(); entries > 0; --entries) {
      Entry entry{.leads = {}, .hints = in.get<Hints>(), .margin = in.get<double>()};
      entry.leads.values = in.get_all<double>(layout.variables());
      in.require(entry.margin >= 0 &&
                 std::ranges::all_of(entry.leads.values, [](double lead) { return lead > -kInfinity; }));
      entry.leads.sum_loss(layout);
      cache.add(labels, std::move(entry), false);
    }
  }
  return cache;
}

std::shared_ptr<const Diagram> get_diagram(Decoder& in, const Layout& layout) {
  const auto present = in.get<std::uint8_t>();
  in.require(present <= 1);
  if (present == 0) return nullptr;
  Diagram diagram{.layers = {}, .root = in.get<Node>()};
  while (std::ssize(diagram.layers) < layout.groups()) {
    const auto group = in.get<int>();
    in.require(group >= 0 && group < layout.groups());
    diagram.layers.push_back({group, layout.size(group), in.get_list<Node>()});
  }
  in.require(diagram.fits(layout));
  return std::make_shared<const Diagram>(std::move(diagram));
}

struct SavedClass {
  std::string kind;
  Structure structure;
  ClassRecord record;
};

SavedClass get_class(Decoder& in) {
  SavedClass saved{in.get_text(), get_structure(in), {}};
  auto& [cache, diagram, cuts, leader] = saved.record;
  cache = get_cache(in, saved.structure);
  if (in.version() == 1) {
    upgrade_from_version_1(saved.structure, cache);
    return saved;
  }
  leader = get_leader(in);
  cuts = get_rows(in, saved.structure.layout);
  diagram = get_diagram(in, saved.structure.layout);
  in.require(!diagram || saved.structure.class_key.empty());
  return saved;
}

/// Nothing would tell whether a user's function is the same in a later run.
bool is_saved(const Class& item) { return !item.record().is_empty() && item.user() == nullptr; }

std::string encode(const Classes& classes) {
  Encoder out{kCacheFormat};
  for (const Class* item : classes.list()) {
    if (is_saved(*item)) put_class(*item, out);
  }
  return std::move(out).finish();
}

}  // namespace

std::string encode_cache(const WorkerPool& pool, std::span<const WorkerPool* const> siblings) {
  if (pool.workers.size() == 1 && siblings.empty()) return encode(pool.workers[0].classes());
  Classes merged{{}, nullptr};
  const auto merge = [&](const WorkerPool& own) {
    for (const Worker& worker : own.workers) {
      for (const Class* item : worker.classes().list()) {
        if (is_saved(*item)) merged.merge(item->structure(), item->kind(), item->record());
      }
    }
  };
  merge(pool);
  for (const WorkerPool* sibling : siblings) merge(*sibling);
  return encode(merged);
}

void decode_cache(Input& input, WorkerPool& pool) {
  Decoder in{kCacheFormat, input};
  std::vector<SavedClass> classes;
  while (!in.done()) classes.push_back(get_class(in));
  for (auto& [kind, structure, record] : classes) {
    for (Worker& worker : pool.workers) worker.classes().merge(structure, kind, record);
    record = {};
  }
  for (Worker& worker : pool.workers) worker.classes().trim();
}

}  // namespace detail

void Solver::load_cache(const std::filesystem::path& path) {
  detail::Input input{path};
  detail::decode_cache(input, workers());
}

void Solver::save_cache(const std::filesystem::path& path) const {
  detail::replace_file(path, detail::encode_cache(workers()));
}

}  // namespace amortix
