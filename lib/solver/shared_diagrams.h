#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "diagram/diagram.h"
#include "model/structure.h"

namespace amortix::detail {

/// Lets the threads of one solver use the diagrams that any of them has compiled. It keeps none alive.
class SharedDiagrams {
 public:
  /// Adds a diagram, unless another thread was quicker. Returns the one to use.
  std::shared_ptr<const Diagram> offer(const std::shared_ptr<const Structure>& structure,
                                       std::shared_ptr<const Diagram> diagram) {
    const std::scoped_lock lock{mutex_};
    if (auto known = look_up(*structure)) return known;
    std::erase_if(items_, [](const Item& item) { return item.diagram.expired(); });
    items_.push_back({structure, diagram});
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

  [[nodiscard]] bool empty() const { return offers_ == 0; }

 private:
  struct Item {
    std::shared_ptr<const Structure> structure;
    std::weak_ptr<const Diagram> diagram;
  };

  [[nodiscard]] std::shared_ptr<const Diagram> look_up(const Structure& structure) const {
    for (const Item& item : items_) {
      if (auto diagram = *item.structure == structure ? item.diagram.lock() : nullptr) return diagram;
    }
    return nullptr;
  }

  std::mutex mutex_;
  std::vector<Item> items_;
  std::atomic<std::int64_t> offers_ = 0;
};

}  // namespace amortix::detail
