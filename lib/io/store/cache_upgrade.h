// Version 1 of the cache format has no diagrams, and its rows were written under another rule
// than that of model/row_rule.h. They were never scaled, and a row with fractions was widened by 1e-9 at
// most.
#pragma once

#include "cache/cache.h"
#include "model/structure.h"

namespace amortix::detail {

/// Rewrites a class as its problems would write it today, so that they find it again. A solution that only
/// the old rule admitted is dropped.
void upgrade_from_version_1(Structure& structure, Cache& cache);

}  // namespace amortix::detail
