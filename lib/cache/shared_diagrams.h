#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "circuit/diagram.h"
#include "model/structure.h"

namespace amortix::detail {

/// A problem's numbers of groups and variables, which rule out most classes before any row is written.
using Shape = std::pair<int, int>;

[[nodiscard]] inline Shape shape_of(const Layout& layout) { return {layout.groups(), layout.variables()}; }

/// Lets the threads of one solver use the diagrams that any of them has compiled. It keeps none alive.
class SharedDiagrams {
 public:
  /// Adds a diagram, unless another thread was quicker. Returns the one to use.
  std::shared_ptr<const Diagram> offer(const std::shared_ptr<const Structure>& structure,
                                       std::shared_ptr<const Diagram> diagram) {
    const std::scoped_lock lock{mutex_};
    if (auto known = look_up(*structure)) return known;
    std::erase_if(items_, [](const auto& item) { return item.second.diagram.expired(); });
    items_.emplace(shape_of(structure->layout), Item{structure, diagram});
    ++offers_;
    return diagram;
  }

  /// Null if there is none. `seen` must start at 0, and spares the caller a search until there is news.
  [[nodiscard]] std::shared_ptr<const Diagram> find(const Structure& structure, std::int64_t& seen) {
    if (seen == offers_) return nullptr;
    const std::scoped_lock lock{mutex_};
    seen = offers_;
    return look_up(structure);
  }

  [[nodiscard]] std::int64_t offers() const { return offers_; }

  /// Whether some diagram is of a class with so many groups and variables.
  [[nodiscard]] bool has(Shape shape) {
    const std::scoped_lock lock{mutex_};
    return items_.contains(shape);
  }

 private:
  struct Item {
    std::weak_ptr<const Structure> structure;
    std::weak_ptr<const Diagram> diagram;
  };

  [[nodiscard]] std::shared_ptr<const Diagram> look_up(const Structure& structure) const {
    for (auto [item, end] = items_.equal_range(shape_of(structure.layout)); item != end; ++item) {
      const auto known = item->second.structure.lock();
      if (auto diagram = known && *known == structure ? item->second.diagram.lock() : nullptr) return diagram;
    }
    return nullptr;
  }

  std::mutex mutex_;
  std::multimap<Shape, Item> items_;
  std::atomic<std::int64_t> offers_ = 0;
};

}  // namespace amortix::detail
