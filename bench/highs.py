"""Times amortix beside HiGHS on a model and its table of objectives, and compares their optima.

usage: highs.py AMORTIX MODEL OBJECTIVES.csv[.gz] [N]

amortix answers the whole table, from cold. HiGHS (pip install highspy) answers N evenly spaced rows, by
default 50, on one thread at gap zero. It keeps its model between rows, and only its solves are timed.
"""

import csv
import gzip
import json
import math
import subprocess
import sys
import tempfile
import time
from importlib import import_module


def run_amortix(program: str, model: str, table: str) -> tuple[list[float], float]:
    """The optima, and the seconds for one."""
    with tempfile.NamedTemporaryFile("r") as statistics:
        lines = subprocess.check_output([program, "solve", "--model", model, table, "--stats", statistics.name])
        optima = [json.loads(line)["score"] for line in lines.splitlines()]
        return optima, json.load(statistics)["solve_seconds"] / len(optima)


def run_highs(model: str, objectives: list[dict[str, str]]) -> tuple[list[float], float]:
    solver = import_module("highspy").Highs()
    for option, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
        solver.setOptionValue(option, value)
    solver.readModel(model)
    columns = {name: j for j, name in enumerate(solver.getLp().col_names_)}
    optima, seconds = [], 0.0
    for objective in objectives:
        for name in objective.keys() - {"id"}:
            solver.changeColCost(columns[name], float(objective[name]))
        start = time.perf_counter()
        solver.run()
        seconds += time.perf_counter() - start
        optima.append(solver.getObjectiveValue())
    return optima, seconds / len(optima)


def main(program: str, model: str, table: str, count: str = "50") -> int:
    ours, our_seconds = run_amortix(program, model, table)
    stride = max(1, len(ours) // int(count))
    with gzip.open(table, "rt") if table.endswith(".gz") else open(table) as lines:
        theirs, their_seconds = run_highs(model, list(csv.DictReader(lines))[::stride])
    differing = sum(
        not math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-6) for a, b in zip(ours[::stride], theirs, strict=True)
    )
    print(f"amortix: {1e3 * our_seconds:.2f} ms a problem, over {len(ours)}")
    print(f"HiGHS: {1e3 * their_seconds:.2f} ms a problem, over {len(theirs)}; {differing} with another optimum")
    print(f"ratio: {their_seconds / our_seconds:.1f}")
    return 1 if differing else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) in (4, 5) else __doc__)
