#pragma once

#include <memory>

#include "circuit/compile.h"
#include "circuit/diagram_oracle.h"

namespace amortix::test {

inline std::shared_ptr<const detail::Diagram> diagram_of(const detail::Structure& structure) {
  detail::Budget budget{detail::kEndless, 1U << 28U};
  return std::make_shared<const detail::Diagram>(compile(structure, {}, budget).diagram.value());
}

/// A diagram's oracle that is made, like the others, from a structure alone.
class CompiledOracle final : public detail::Oracle {
 public:
  explicit CompiledOracle(const std::shared_ptr<const detail::Structure>& structure)
      : structure_{structure}, diagram_{diagram_of(*structure)}, oracle_{*structure_, *diagram_} {}

  detail::Outcome maximise(const detail::Query& query, std::span<int> labels) override {
    ++calls;
    return oracle_.maximise(query, labels);
  }

  int calls = 0;

 private:
  std::shared_ptr<const detail::Structure> structure_;
  std::shared_ptr<const detail::Diagram> diagram_;
  detail::DiagramOracle oracle_;
};

}  // namespace amortix::test
