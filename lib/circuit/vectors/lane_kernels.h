// The loops of circuit/lanes.h, in the widest vector instructions that the running processor has.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "circuit/diagram.h"
#include "model/rows.h"

namespace amortix::detail {

/// This many problems share a pass. They fill one vector of AVX-512, or two of AVX2.
inline constexpr int kLanes = 8;

/// One number of each of those problems.
struct alignas(kLanes * sizeof(double)) LaneNumbers : std::array<double, kLanes> {};

/// Does what `Paths::measure` does for one layer, in all lanes. It turns the layer's `scores` into losses,
/// and writes its nodes' distances from those of the layer below. For each arc but a node's first, it also
/// writes a byte with a bit for each lane in which that arc is shorter than all before it.
void measure_lanes(const Diagram::Layer& layer, LaneNumbers* scores, const LaneNumbers* below,
                   LaneNumbers* distances, std::uint8_t* improvements);

/// Does what `Structure::allows` does. Returns a bit for each lane whose labels break a row.
[[nodiscard]] unsigned lanes_breaking(const Rows& rows, std::span<const LaneNumbers> labels);

}  // namespace amortix::detail
