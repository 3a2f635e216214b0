"""HiGHS as the base solver behind the cache, on a knapsack whose profits mix three fixed vectors."""

import highspy
import numpy as np
from numpy.typing import NDArray

import amortix

ITEMS = 30
random = np.random.default_rng(0)
weights = random.integers(10, 60, ITEMS).astype(float)
columns = np.arange(ITEMS, dtype=np.int32)

highs = highspy.Highs()
highs.silent()
for gap in ("mip_rel_gap", "mip_abs_gap"):  # an oracle must be exact
    highs.setOptionValue(gap, 0.0)
highs.addBinaries(ITEMS)
highs.addRow(0, weights.sum() / 3, ITEMS, columns, weights)


def knapsack(profits: NDArray[np.float64]) -> NDArray[np.float64]:
    highs.changeColsCost(ITEMS, columns, -profits)
    highs.run()
    return np.array(highs.getSolution().col_value).round()


builder = amortix.ModelBuilder()
variables = [builder.add_variable(f"item {i}") for i in range(ITEMS)]
builder.add_component(amortix.Component("knapsack", ITEMS, knapsack), variables)

profits = random.random((300, 3)) @ random.uniform(1, 100, (3, ITEMS))
solver = amortix.Solver(reuse="cone")
answers = solver.solve(builder.build(), profits)
assert np.allclose(answers.score[-20:], [row @ knapsack(row) for row in profits[-20:]])
print(f"{len(answers)} problems, {solver.statistics()['solver_calls']} calls of HiGHS")
