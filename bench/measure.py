"""What the Python benchmarks share. Each prints tables in Markdown, which publish.py puts into the manual."""

import gzip
import json
import math
import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import amortix

#: `./run bench quick` sets this. The benchmarks then take fewer rounds, and leave out the largest jobs.
QUICK = bool(os.environ.get("AMORTIX_QUICK"))

#: A timing runs a job, and returns the total of its optima, or 0 if it has none, and its seconds.
Timing = Callable[[], tuple[float, float]]

#: A factor of a network has its variables, and a table with an axis for each.
Factor = tuple[list[int], Any]


def figure(number: float) -> str:
    """Two significant digits or, from 100, whole units."""
    if not math.isfinite(number):
        return "-"
    return f"{number:,.0f}" if abs(number) >= 9.95 or number == 0 else f"{number:#.2g}"


def row(*cells: object) -> None:
    print("|", " | ".join(figure(own) if isinstance(own, float) else str(own) for own in cells), "|", flush=True)


def table(name: str, *header: str) -> None:
    """Begins the table that the manual marks with this name."""
    print(f"\n<!-- {name} -->")
    row(*header)
    row(*["---"] * len(header))


def timed(action: Callable[[], object]) -> Timing:
    """A job that only counts its time, unless the action returns a float."""

    def job() -> tuple[float, float]:
        start = time.perf_counter()
        result = action()
        return result if isinstance(result, float) else 0.0, time.perf_counter() - start

    return job


def race_table(name: str) -> None:
    table(name, "Job", "amortix, ms", "Peer", "Ratio")


def race(job: str, ours: Timing, peer: str, theirs: Timing, rounds: int = 5, tolerance: float | None = 1e-7) -> None:
    """Runs the two in turn, checks that their optima agree, and prints their median times in a `race_table`."""
    runs = [(ours(), theirs()) for _ in range(1 if QUICK else rounds)]
    if tolerance is not None and not math.isclose(runs[0][0][0], runs[0][1][0], rel_tol=tolerance):
        raise SystemExit(f"{job}: amortix found {runs[0][0][0]}, and {peer} found {runs[0][1][0]}")
    first, second = (1e3 * statistics.median(seconds for _, seconds in own) for own in zip(*runs, strict=True))
    row(job, first, peer, second / first)


def read(streams: Path, name: str) -> tuple[Any, list[Any]]:
    """A stream's task, and its problems as dicts."""
    rules = streams / f"{name}.rules"
    lines = gzip.decompress((streams / f"{name}.jsonl.gz").read_bytes()).splitlines()
    return amortix.read_schema(rules if rules.exists() else streams / f"{name}.schema.json"), [*map(json.loads, lines)]


def read_network(path: Path) -> tuple[list[int], list[Factor]]:
    """A gzipped UAI file's numbers of states, and its factors."""
    words = iter(gzip.decompress(path.read_bytes()).split()[1:])

    def counted() -> list[float]:
        return [float(next(words)) for _ in range(int(next(words)))]

    states = [*map(int, counted())]
    scopes = [[*map(int, counted())] for _ in range(int(next(words)))]
    return states, [(scope, np.reshape(counted(), [states[v] for v in scope])) for scope in scopes]


def from_cold(task: Any, problems: list[Any], **options: Any) -> Timing:
    """A new solver's time on these problems, without that of reading them."""

    def job() -> tuple[float, float]:
        solver = amortix.Solver()
        score = sum(answer["score"] for answer in solver.solve_problems(task, problems, **options))
        return score, solver.statistics()["solve_seconds"]

    return job


def padded(lists: list[list[Any]], dtype: type, padding: int = 0) -> Any:
    first = next(np.shape(own[0]) for own in lists if own)
    array: Any = np.full((len(lists), max(map(len, lists)), *first), padding, dtype)
    for line, own in zip(array, lists, strict=True):
        if own:
            line[: len(own)] = own
    return array


def arrays_of(lines: list[Any], key: str) -> dict[str, Any]:
    """A built-in task's problems as a padded batch. `key` names their first list."""
    problems = [line[key] for line in lines]
    arrays = {"scores": padded([[item["scores"] for item in own] for own in problems], np.float32)}
    arrays["lengths"] = np.array([len(own) for own in problems])
    if key == "candidates":
        arrays["spans"] = padded([[(item["start"], item["end"]) for item in own] for own in problems], np.int32)
    if key == "entities" and any(line["relations"] for line in lines):
        pairs = [line["relations"] for line in lines]
        arrays["relation_scores"] = padded([[pair["scores"] for pair in own] for own in pairs], np.float32)
        arrays["pairs"] = padded([[(pair["head"], pair["tail"]) for pair in own] for own in pairs], np.int32, -1)
    return arrays
