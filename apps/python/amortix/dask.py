"""Solves on a Dask cluster, with one solver for each worker thread. It needs `pip install amortix[dask]`.

Each partition returns its own counts with its answers, so work that Dask repeats after losing a worker is still
counted once. Only that worker's cache is lost.
"""

import operator
import os
import threading
import uuid
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import dask
import dask.bag
from distributed import get_client

from amortix._arrays import Path, expect
from amortix._solver import Cache, Options, Solver
from amortix._tasks import Task

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Report", "solve_bag", "solve_files"]

_Counts = dict[str, Any]

#: In a worker process: its solvers, by job and thread.
_solvers: dict[tuple[str, int], Solver] = {}


@dataclass(frozen=True)
class Report:
    """What a job on the cluster has counted and learnt."""

    statistics: dict[str, Any]
    """The keys of `Solver.statistics`, summed over the whole job. "caches" lists those of every worker."""
    cache: Cache
    """The merged caches of the workers. Pass it as `cache` to a later job, which then starts from what they learnt."""
    errors: int = 0
    """The number of faulty problems that got an "error" answer under `keep_going`."""


@dataclass(frozen=True)
class _Job:
    key: str
    task: Task
    cache: Cache
    options: Options


def _combined(a: _Counts, b: _Counts, combine: Callable[[Any, Any], Any]) -> _Counts:
    return {
        key: _combined(a[key], b[key], combine) if isinstance(a[key], dict) else combine(a[key], b[key])
        for key in a.keys() - {"caches"}
    }


def _counts(solver: Solver) -> _Counts:
    return solver.statistics() | {"errors": solver.errors}


def _solve_part(job: _Job, work: Callable[..., Any], part: Any, number: int) -> tuple[Any, _Counts]:
    key = (job.key, threading.get_ident())
    if key not in _solvers:
        _solvers[key] = Solver(**job.options)
        _solvers[key].load_cache(job.cache)
    solver = _solvers[key]
    before = _counts(solver)
    try:
        result = work(solver, job.task, part)
    except ValueError as error:
        raise ValueError(f"partition {number}: {error}") from error
    return result, _combined(_counts(solver), before, operator.sub)


def _dismiss(job: str) -> None:
    for key in [key for key in list(_solvers) if key[0] == job]:
        del _solvers[key]


def _retire(job: str) -> list[tuple[Cache, list[_Counts]]]:
    solvers = [solver for key, solver in list(_solvers.items()) if key[0] == job]
    _dismiss(job)
    return [(solver.cache(), solver.statistics()["caches"]) for solver in solvers]


def _run(
    task: Task, work: Callable[..., Any], parts: list[Any], cache: Cache | Path | None, options: Options
) -> tuple[list[Any], Report]:
    client = get_client()
    blank = Solver(**options)  # which also checks the options, before any work
    job = _Job(uuid.uuid4().hex, task, Cache.merge([] if cache is None else [cache]), options)
    if not parts:
        return [], Report(blank.statistics(), job.cache)
    # As a task of its own, the job travels once to each worker, and can be made again after a loss.
    shared = dask.delayed(job, traverse=False, name=f"amortix-job-{job.key}")
    results = [dask.delayed(_solve_part, nout=2)(shared, work, part, number) for number, part in enumerate(parts)]
    kept = client.persist([result[index] for index in (0, 1) for result in results])
    total = _counts(blank)
    try:
        for counts in client.gather(client.compute(kept[len(parts) :])):
            total = _combined(total, counts, operator.add)
    except BaseException:
        client.cancel(kept)
        client.run(_dismiss, job.key, on_error="ignore")
        raise
    replies = client.run(_retire, job.key, on_error="ignore")  # a worker that has just died has no cache to give
    solvers = [solver for reply in replies.values() for solver in reply]
    total["caches"] = [item for _, items in solvers for item in items]
    errors = total.pop("errors")
    return kept[: len(parts)], Report(total, Cache.merge([job.cache, *(own for own, _ in solvers)]), errors)


def _solve_file(solver: Solver, task: Task, paths: tuple[str, str], **settings: Any) -> int:
    return solver.solve_file(task, *paths, **settings)


def solve_files(
    task: Task,
    streams: Iterable[Path],
    outputs: Iterable[Path],
    *,
    cache: Cache | Path | None = None,
    best: int | None = None,
    explain: bool = False,
    keep_going: bool = False,
    confidence: bool = False,
    marginals: bool = False,
    spans: bool = False,
    **options: "Unpack[Options]",
) -> Report:
    """Runs `Solver.solve_file` on many files at once, on the current `distributed.Client`, and returns a `Report`.

    The answers to each file of `streams` go to the path at the same place in `outputs`. Every worker must see those
    paths. `cache` is a `Cache`, or the path of one, from which every worker starts. The keywords from `best` to `spans`
    are as for `Solver.solve_file`, and any others are the `Options` of each worker's solver.

    Raises `ValueError` unless each stream has an output of its own that is not a stream.
    """
    if isinstance(streams, str) or isinstance(outputs, str):
        raise TypeError("streams, outputs: expected two lists of paths")
    streams, outputs = list(streams), list(outputs)
    if len(streams) != len(outputs):
        raise ValueError(f"outputs: expected {len(streams)}, one for each stream, but found {len(outputs)}")
    pairs = [(os.path.realpath(a), os.path.realpath(b)) for a, b in zip(streams, outputs, strict=True)]
    written = {output for _, output in pairs}
    if len(written) < len(pairs) or any(stream in written for stream, _ in pairs):
        raise ValueError("outputs: each must be a file of its own, and none may be a stream")
    return _run(
        task,
        partial(
            _solve_file,
            best=best,
            explain=explain,
            keep_going=keep_going,
            confidence=confidence,
            marginals=marginals,
            spans=spans,
        ),
        pairs,
        cache,
        options,
    )[1]


def solve_bag(
    task: Task,
    problems: "dask.bag.Bag",
    *,
    cache: Cache | Path | None = None,
    best: int | None = None,
    explain: bool = False,
    keep_going: bool = False,
    confidence: bool = False,
    marginals: bool = False,
    spans: bool = False,
    **options: "Unpack[Options]",
) -> tuple["dask.bag.Bag", Report]:
    """Solves a bag of problems on the current `distributed.Client`, and returns a bag of answers and a `Report`.

    The problems and the answers are those of `Solver.solve_problems`, but blank lines are skipped. The call waits until
    all are solved, and the answers stay on the cluster, in order. The keywords are as for `solve_files`.
    """
    expect("problems", problems, dask.bag.Bag, "a bag")
    work = partial(
        Solver.solve_problems,
        best=best,
        explain=explain,
        keep_going=keep_going,
        confidence=confidence,
        marginals=marginals,
        spans=spans,
    )
    lines = problems.filter(lambda line: not isinstance(line, str) or line.strip("\ufeff \t\r\n"))
    answers, report = _run(task, work, lines.map_partitions(list).to_delayed(), cache, options)
    return dask.bag.from_delayed(answers), report
