"""Records how the gap between the best answer and the bound closes on one long film of cells.

usage: closing.py CURVES.json

amortix's clock includes reading the problem and grounding the rules. The peers' clocks begin with their models built.
"""

import json
import sys
import time
from functools import partial
from importlib import import_module
from pathlib import Path

import numpy as np
import peers
from contest import LIMIT, Program, apart
from job_parts import line_of
from measure import QUICK
from program_jobs import TRACKING, film

import amortix

#: A point has the seconds so far, the best score and the bound.
Curve = list[tuple[float, float, float]]


def by_amortix(line: str) -> Curve:
    curve: Curve = []
    task, solver, start = amortix.Rules(TRACKING), amortix.Solver(time_limit=LIMIT), time.perf_counter()

    def note(now: amortix.Progress) -> None:
        curve.append((time.perf_counter() - start, now.score, now.bound))

    [answer] = solver.solve_problems(task, [line], on_answer=note, progress=False)
    return [*curve, (time.perf_counter() - start, answer["score"], answer["bound"])]


def by_peer(peer: str, program: Program) -> Curve:
    curve: Curve = []
    package, build = peers.PEERS[peer]
    solve, objective = build(import_module(package), len(program.costs), program.rows), program.objective()

    def note(seconds: float, score: float, bound: float) -> None:
        curve.append((seconds, max(score, curve[-1][1]) if curve else score, bound))

    objective.watch = note
    optimum, seconds = solve(objective, LIMIT)
    last = (optimum, optimum) if isinstance(optimum, float) else curve[-1][1:] if curve else (-np.inf, np.inf)
    return [*curve, (seconds, *last)]


def main(output: Path) -> None:
    size = 30 if QUICK else 100
    problem, (program, *_) = film(np.random.default_rng(0), frames=size, cells=size)
    assert program is not None
    curves = {"amortix": by_amortix(line_of(problem))}
    curves |= {peer: apart(partial(by_peer, peer, program)) for peer in ("HiGHS", "CP-SAT")}
    _, scores, bounds = zip(*(point for own in curves.values() for point in own), strict=True)
    if max(scores) > min(bounds) + 2e-5:
        raise SystemExit(f"one solver has an answer of {max(scores)}, and another a bound of {min(bounds)}")
    output.write_text(json.dumps({"variables": len(program.costs), "curves": curves}))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
