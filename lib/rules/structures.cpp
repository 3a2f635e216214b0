#include "rules/structures.h"

#include <fmt/core.h>

#include <array>

#include "constraints/partition.h"
#include "constraints/tree.h"

namespace amortix::detail::rules {
namespace {

class TupleSource final : public GraphSource {
 public:
  TupleSource(const Structure& structure, HardRules& hard) : structure_{structure}, hard_{hard} {}

  bool read(PairGraph& graph) override {
    if (!hard_.has_new_tuples()) return false;
    const Table& pairs = facts().table(structure_.predicate);
    graph.assign(pairs.values().first(2 * static_cast<std::size_t>(pairs.items())));
    if (!structure_.apart_by.empty()) read_keys(graph);
    return true;
  }

  [[nodiscard]] std::string written(Value item) const override { return facts().plain(item).written(); }

 private:
  [[nodiscard]] const Facts& facts() const { return hard_.grounder().facts; }

  /// The keys of two tables differ, even if they are equal values.
  void read_keys(PairGraph& graph) const {
    Interner<Value> keys;
    std::vector<Pair> held;
    for (const int predicate : structure_.apart_by) {
      const Table& table = facts().table(predicate);
      for (int row = 0; row < table.rows(); ++row) {
        if (const int item = graph.find(table[row][0]); item >= 0)
          held.push_back({item, keys.add(std::array{Value::of_number(predicate), table[row][1]}).number});
      }
    }
    std::ranges::sort(held, std::greater{}, &Pair::tail);
    graph.keys.assign(graph.items(), [&](const auto& put) {
      for (const auto [item, key] : held) put(item, key);
    });
  }

  const Structure& structure_;
  HardRules& hard_;
};

}  // namespace

void add_structures(const Program& program, HardRules& hard, Instance& instance) {
  for (const Structure& structure : program.structures) {
    const auto add = [&]<class Kind>(std::type_identity<Kind> /*kind*/) {
      instance.loading.push_back(
          &instance.add<Kind>(instance, instance.lists[structure.predicate],
                              fmt::format("{} {}", kShapeWords.at(static_cast<int>(structure.shape)),
                                          program.predicates[structure.predicate].name),
                              std::make_unique<TupleSource>(structure, hard)));
    };
    if (structure.shape == Shape::partition) add(std::type_identity<Partition>{});
    if (structure.shape == Shape::tree) add(std::type_identity<Tree>{});
    if (structure.shape == Shape::acyclic) add(std::type_identity<Acyclic>{});
  }
}

}  // namespace amortix::detail::rules
