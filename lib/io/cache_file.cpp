// Saved caches. docs/caches.md gives the layout. The checksum finds damage. Beyond it, every index is
// checked and every solution tested against its rows, but its optimality is taken on trust.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "amortix/solver.h"
#include "io/input.h"
#include "io/output.h"
#include "model/hash.h"
#include "solver/pipeline.h"

namespace amortix {
namespace detail {
namespace {

static_assert(std::endian::native == std::endian::little, "the file holds little-endian numbers");

constexpr std::string_view kMagic = "amortix cache\n\x1a\n";
constexpr std::uint32_t kVersion = 1;
constexpr int kMostVariables = 200'000'000;

class Encoder {
 public:
  template <class Number>
  void put(Number number) {
    put_all(std::span{&number, 1});
  }

  template <class Range>
  void put_all(const Range& values) {
    const auto raw = std::as_bytes(std::span{values});
    bytes.append(reinterpret_cast<const char*>(raw.data()), raw.size());
  }

  template <class Range>
  void put_list(const Range& values) {
    put<std::uint64_t>(values.size());
    put_all(values);
  }

  std::string bytes{kMagic};
};

void require(bool sound) {
  if (!sound) throw Error{"the cache file is damaged"};
}

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : bytes_{bytes} {}

  template <class Number>
  Number get() {
    return get_all<Number>(1)[0];
  }

  template <class Value>
  std::vector<Value> get_all(std::uint64_t count) {
    require(count <= bytes_.size() / sizeof(Value));
    std::vector<Value> values(count);
    if (count > 0) std::memcpy(values.data(), bytes_.data(), count * sizeof(Value));
    bytes_.remove_prefix(count * sizeof(Value));
    return values;
  }

  template <class Value>
  std::vector<Value> get_list() {
    return get_all<Value>(get<std::uint64_t>());
  }

  [[nodiscard]] bool done() const { return bytes_.empty(); }

 private:
  std::string_view bytes_;
};

void put_class(const Class& saved, Encoder& out) {
  const auto& [layout, rows] = saved.structure();
  out.put_list(saved.kind());
  out.put_list(layout.starts().subspan(1));
  out.put<std::uint64_t>(rows.size());
  for (int r = 0; r < rows.size(); ++r) {
    out.put(rows[r].lower);
    out.put(rows[r].upper);
    out.put_list(rows[r].terms);
  }
  const Cache& cache = saved.cache();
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

Structure get_structure(Decoder& in) {
  Structure structure;
  auto& [layout, rows] = structure;
  for (const int end : in.get_list<int>()) {
    require(end > layout.variables() && end <= kMostVariables);
    layout.add(1, end - layout.variables());
  }
  for (auto count = in.get<std::uint64_t>(); count > 0; --count) {
    const auto lower = in.get<double>();
    const auto upper = in.get<double>();
    require(lower <= upper);
    for (const auto [group, label, coefficient] : in.get_list<Term>()) {
      require(group >= 0 && group < layout.groups() && label >= 0 && label < layout.size(group) &&
              std::isfinite(coefficient));
      rows.add(group, label, coefficient);
    }
    rows.close(lower, upper);
  }
  return structure;
}

Cache get_cache(Decoder& in, const Structure& structure) {
  const Layout& layout = structure.layout;
  Cache cache;
  for (auto count = in.get<std::uint64_t>(); count > 0; --count) {
    std::vector<int> variables = in.get_list<int>();
    require(std::ranges::all_of(variables, [&](int j) { return j >= 0 && j < layout.variables(); }));
    cache.add_dead_end(std::move(variables));
  }
  for (auto solutions = in.get<std::uint64_t>(); solutions > 0; --solutions) {
    const std::vector<int> labels = in.get_all<int>(layout.groups());
    for (int g = 0; g < layout.groups(); ++g) require(labels[g] >= 0 && labels[g] < layout.size(g));
    require(structure.allows(labels));
    for (auto entries = in.get<std::uint64_t>(); entries > 0; --entries) {
      Entry entry{.leads = {}, .hints = in.get<Hints>(), .margin = in.get<double>()};
      entry.leads.values = in.get_all<double>(layout.variables());
      require(entry.margin >= 0 &&
              std::ranges::all_of(entry.leads.values, [](double lead) { return lead > -kInfinity; }));
      entry.leads.sum_loss(layout);
      cache.add(labels, std::move(entry), false);
    }
  }
  return cache;
}

struct SavedClass {
  std::string kind;
  Structure structure;
  Cache cache;
};

std::vector<SavedClass> read_classes(Input& input) {
  std::string bytes;
  for (std::vector<char> chunk(1U << 16U); const std::size_t count = input.read(chunk);) {
    bytes.append(chunk.data(), count);
    if (bytes.size() >= kMagic.size() && !bytes.starts_with(kMagic)) break;
  }
  if (!bytes.starts_with(kMagic)) throw Error{"this is not an amortix cache file"};
  require(bytes.size() >= kMagic.size() + sizeof(std::uint64_t));
  const auto body = std::string_view{bytes}.substr(0, bytes.size() - sizeof(std::uint64_t));
  require(Decoder{std::string_view{bytes}.substr(body.size())}.get<std::uint64_t>() == hash_of(body));

  Decoder in{body.substr(kMagic.size())};
  if (const auto version = in.get<std::uint32_t>(); version != kVersion) {
    throw Error{fmt::format("the cache file has format version {}, and this amortix reads up to {}", version,
                            kVersion)};
  }
  std::vector<SavedClass> classes;
  while (!in.done()) {
    const std::vector<char> kind = in.get_list<char>();
    Structure structure = get_structure(in);
    Cache cache = get_cache(in, structure);
    classes.push_back({{kind.begin(), kind.end()}, std::move(structure), std::move(cache)});
  }
  return classes;
}

}  // namespace
}  // namespace detail

void Solver::load_cache(const std::filesystem::path& path) {
  detail::Input input{path};
  std::vector<detail::SavedClass> classes;
  try {
    classes = detail::read_classes(input);
  } catch (const Error& error) {
    throw Error{fmt::format("{}: {}", input.name(), error.what())};
  }
  for (auto& [kind, structure, cache] : classes)
    pipeline_->classes().merge(std::move(structure), kind, std::exchange(cache, {}));
  pipeline_->classes().trim();
}

void Solver::save_cache(const std::filesystem::path& path) const {
  detail::Encoder out;
  out.put(detail::kVersion);
  for (const detail::Class* saved : pipeline_->classes().list()) {
    // Nothing would tell whether a user's function is the same in a later run.
    if (saved->cache().bytes() > 0 && saved->user() == nullptr) detail::put_class(*saved, out);
  }
  out.put(detail::hash_of(out.bytes));
  detail::replace_file(path, out.bytes);
}

}  // namespace amortix
