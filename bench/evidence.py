"""Races pgmpy on rows of evidence that are sampled from a Bayesian network.

pgmpy's `map_query` makes the joint table of the variables that it is asked for, and runs out of memory for a row's
unknown ones. So it is asked for only the last of them, while amortix finds them all.

usage: evidence.py NETWORK.uai.gz
"""

import sys
import time
from pathlib import Path

import numpy as np
from measure import Factor, race, race_table, read_network
from numpy.typing import NDArray
from pgmpy.factors.discrete import TabularCPD
from pgmpy.inference import VariableElimination
from pgmpy.models import DiscreteBayesianNetwork

import amortix

ROWS = 10_000
ROWS_OF_PEER = 10


def sample_rows(factors: list[Factor]) -> NDArray[np.int64]:
    """Each row observes a quarter of the variables, of its own choice. A factor's last variable is its child."""
    random = np.random.default_rng(0)
    rows = np.zeros((ROWS, len(factors)), np.int64)
    for (*parents, child), table in factors:
        shares = np.cumsum(table[tuple(rows[:, parents].T)], axis=-1)
        rows[:, child] = (shares <= random.random((ROWS, 1)) * shares[..., -1:]).sum(axis=-1)
    return np.where(random.random(rows.shape).argsort(axis=1) < len(factors) // 4, rows, -1)


def pgmpy_inference(factors: list[Factor]) -> VariableElimination:
    network = DiscreteBayesianNetwork()
    network.add_nodes_from(str(scope[-1]) for scope, _ in factors)
    for scope, table in factors:
        *parents, child = map(str, scope)
        network.add_edges_from((parent, child) for parent in parents)
        network.add_cpds(
            TabularCPD(child, table.shape[-1], table.reshape(-1, table.shape[-1]).T, parents, table.shape[:-1])
        )
    return VariableElimination(network)


def main() -> None:
    states, factors = read_network(Path(sys.argv[1]))
    factors.sort(key=lambda factor: factor[0][-1])  # Parents must come before their children.
    rows = sample_rows(factors)
    inference = pgmpy_inference(factors)

    def ours() -> tuple[float, float]:
        start = time.perf_counter()
        answers = amortix.Solver().solve(amortix.Model.from_factors(states, factors), evidence=rows)
        seconds = time.perf_counter() - start
        if set(answers.status) != {"optimal"}:
            raise SystemExit("amortix left a row unproven")
        return 0, seconds / ROWS

    def theirs() -> tuple[float, float]:
        start = time.perf_counter()
        for row in rows[:ROWS_OF_PEER]:
            seen = {str(v): int(state) for v, state in enumerate(row) if state >= 0}
            inference.map_query([str(np.flatnonzero(row < 0)[-1])], seen, show_progress=False)
        return 0, (time.perf_counter() - start) / ROWS_OF_PEER

    race_table("evidence")
    race(f"One of {ROWS:,} rows", ours, "pgmpy", theirs, rounds=1, tolerance=None)


if __name__ == "__main__":
    main()
