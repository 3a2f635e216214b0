"""One workload, solved by amortix and by each peer that suits it.

A peer gets one thread and its model ready-made, and only its solve calls are timed. It runs in a process of its own,
since HiGHS and OR-Tools cannot share one.
"""

import json
import math
import multiprocessing
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
import peers
from measure import QUICK, Factor

import amortix

Result = TypeVar("Result")

#: A run gives the optimum of each problem and its seconds. Those are infinite without a proof, and NaN after a refusal.
Run = tuple[list[float], float]

#: No peer gets more seconds than this, or more than so many times those of the quickest peer so far.
LIMIT, PATIENCE = (1 if QUICK else 15), 3

#: amortix must prove each problem within these seconds, or the benchmark ends.
OWN_LIMIT = 120

PEERS = ("HiGHS", "CP-SAT", "Gurobi", "toulbar2", "Dynamic program")


@dataclass
class Program:
    """A 0-1 program to maximise, in the form that peers.py reads."""

    costs: list[float] = field(default_factory=list)
    rows: list[peers.Row] = field(default_factory=list)
    fixed: dict[int, int] = field(default_factory=dict)

    def add(self, scores: Any) -> Any:
        """Adds a variable for each score, and returns their indices in the same shape."""
        first = len(self.costs)
        self.costs += np.ravel(scores).astype(float).tolist()
        return np.arange(first, len(self.costs)).reshape(np.shape(scores))

    def add_choices(self, scores: Any) -> Any:
        """The same, with exactly one variable on along the last axis."""
        variables = self.add(scores)
        for own in variables.reshape(-1, variables.shape[-1]):
            self.row(own, 1, 1)
        return variables

    def row(self, variables: Any, lower: float = -math.inf, upper: float = math.inf, weights: Any = 1) -> None:
        coefficients = np.broadcast_to(weights, np.shape(variables)).ravel().astype(float)
        self.rows.append((np.ravel(variables).astype(int).tolist(), coefficients.tolist(), float(lower), float(upper)))

    def objective(self) -> peers.Objective:
        lower, upper = ([self.fixed.get(j, bound) for j in range(len(self.costs))] for bound in (0, 1))
        return peers.Objective(self.costs, lower, upper)


class Network(NamedTuple):
    """Variables with so many states each, and factors of scores to maximise."""

    states: list[int]
    factors: list[Factor]
    all_different: bool = False


class Forms(NamedTuple):
    """One problem, in each form that some peer takes."""

    program: Program | None = None
    network: Network | None = None
    dynamic_program: Callable[[], float] | None = None


class Timed(NamedTuple):
    """A peer's seconds, which are its limit if it was stopped. The better of two is the smaller."""

    was_stopped: bool
    seconds: float


_pending: list[Callable[[], Any]] = []


def _call_pending() -> Any:
    os.dup2(2, 1)  # What a peer prints, such as its licence, must not end up in a table.
    return _pending[-1]()


def apart(action: Callable[[], Result]) -> Result:
    """Calls a function in a forked process, which inherits it and so needs no pickling."""
    _pending.append(action)
    try:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            result: Result = pool.submit(_call_pending).result()
        return result
    finally:
        _pending.pop()


def by_general_solver(peer: str, programs: Sequence[Program], limit: float) -> Run:
    """Programs with the same rows share one model, so the peer can start warm."""
    classes: dict[str, int] = {}
    with tempfile.NamedTemporaryFile("w") as stream:
        for program in programs:
            line: dict[str, Any] = vars(program.objective()) | {"constant": 0}
            if (key := repr(program.rows)) not in classes:
                line["rows"] = program.rows
            print(json.dumps(line | {"class": classes.setdefault(key, len(classes))}), file=stream, flush=True)
        result = peers.run(peer, stream.name, limit, most_building=math.inf)
    if any(reason in result["note"] for reason in ("size-limited license", "whole coefficients")):
        return [], math.nan
    if result["note"]:
        raise RuntimeError(f"{peer}: {result['note']}")
    optima = [-math.inf if own == "infeasible" else own for own in result["optima"]]
    return optima, result["seconds"] if len(optima) == len(programs) else math.inf


def by_toulbar2(networks: Sequence[Network], virtual_consistency: int, limit: float) -> Run:
    import pytoulbar2

    forbidden, optima, seconds = 1e6, [], 0.0
    for states, factors, all_different in networks:
        solver = pytoulbar2.CFN(forbidden, resolution=7, vac=virtual_consistency)
        for variable, count in enumerate(states):
            solver.AddVariable(f"x{variable}", range(count))
        for scope, table in factors:
            solver.AddFunction(scope, np.minimum(-table, 10 * forbidden).ravel().tolist())
        if all_different:
            solver.AddAllDifferent(list(range(len(states))))
        start = time.process_time()
        found = solver.Solve(timeLimit=math.ceil(limit) + 1)
        if (seconds := seconds + time.process_time() - start) > limit:
            return [], math.inf
        optima.append(sum(float(table[tuple(found[0][v] for v in scope)]) for scope, table in factors))
    return optima, seconds


def by_dynamic_program(functions: Sequence[Callable[[], float]], _limit: float) -> Run:
    start = time.perf_counter()
    return [float(own()) for own in functions], time.perf_counter() - start


def run_of(solver: amortix.Solver, answers: Sequence[tuple[str, float]]) -> Run:
    """The run of a new solver, which has given these statuses and scores."""
    if unproven := {status for status, _ in answers} - {"optimal", "infeasible"}:
        raise SystemExit(f"amortix has left a problem {unproven.pop()} after {OWN_LIMIT} s")
    optima = [score if status == "optimal" else -math.inf for status, score in answers]
    return optima, solver.statistics()["solve_seconds"]


def repeated(run: Callable[[], Run]) -> Run:
    """The median of three runs, unless one takes over half a second."""
    optima, seconds = run()
    more = [run()[1] for _ in range(2 if seconds < 0.5 and not QUICK else 0)]
    return optima, statistics.median([seconds, *more])


def contenders(forms: Sequence[Forms]) -> list[tuple[str, Callable[[float], Run]]]:
    """The specialists come first, since their times then cut the others short."""
    programs, networks, functions = ([own for own in kind if own is not None] for kind in zip(*forms, strict=True))
    found: list[tuple[str, Callable[[float], Run]]] = []
    if functions:
        found.append(("Dynamic program", partial(by_dynamic_program, functions)))
    if networks:
        found += [("toulbar2", partial(by_toulbar2, networks, level)) for level in (1, 0)]
    if programs:
        found += [(peer, partial(by_general_solver, peer, programs)) for peer in ("Gurobi", "HiGHS", "CP-SAT")]
    return found


def contest(name: str, ours: Callable[[], Run], forms: Sequence[Forms]) -> tuple[float, dict[str, Timed]]:
    """The seconds of amortix, and those of each peer that did not refuse. It exits if any two optima differ."""
    optima, seconds = repeated(ours)
    theirs: dict[str, Timed] = {}
    for peer, run in contenders(forms):
        limit = min([LIMIT, *(max(2, PATIENCE * own.seconds) for own in theirs.values() if not own.was_stopped)])
        found, taken = apart(partial(repeated, partial(run, limit)))
        if math.isfinite(taken) and not np.allclose(found, optima, rtol=1e-9, atol=2e-5):
            raise SystemExit(f"{name}: amortix found {optima}, and {peer} found {found}")
        if not math.isnan(taken):
            timed = Timed(math.isinf(taken), limit if math.isinf(taken) else taken)
            theirs[peer] = min(timed, theirs.get(peer, timed))
    return seconds, theirs
