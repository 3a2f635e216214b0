// Makes each `partition`, `tree` and `acyclic` of a program a constraint over its predicate's tuples.
#pragma once

#include "rules/hard_rules.h"

namespace amortix::detail::rules {

/// The arguments must outlive the constraints, and `hard` must be loaded before them.
void add_structures(const Program& program, HardRules& hard, Instance& instance);

}  // namespace amortix::detail::rules
