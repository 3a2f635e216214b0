"""The solver, its answers and its caches."""

import json
import math
import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, TypedDict

import numpy as np

from amortix import _core, _forks
from amortix._arrays import Array, Path, expect, to_read, to_write
from amortix._lines import Problem, stream_of
from amortix._models import Model, in_oracle
from amortix._rules import Rules
from amortix._tables import Table
from amortix._tasks import BatchScores, Layout, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Options(TypedDict, total=False):
    """As on the command line. `cache_memory` is in bytes."""

    split: Literal["auto", "whole", "coarse", "fine"]
    oracle: Literal["auto", "glpk", "diagram"]
    reuse: str | Iterable[str]
    epsilon: float
    cache_memory: int | None
    time_limit: float | None
    threads: int


def core_options(options: Options) -> _core.Options:
    def index(key: str, word: str, words: list[str]) -> int:
        if word not in words:
            raise ValueError(f"{key}: expected one of {words}, but found {word!r}")
        return words.index(word)

    for key in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"{key}: unknown option; those of a solver are {list(Options.__annotations__)}")
    reuse = options.get("reuse", "auto")
    conditions = [] if reuse in ("auto", "none") else reuse.split(",") if isinstance(reuse, str) else reuse
    memory, limit = options.get("cache_memory"), options.get("time_limit")
    expect("threads", options.get("threads", 1), Integral, "a whole number")
    for key, number in {
        "epsilon": options.get("epsilon", 0),
        "cache_memory": memory or 0,
        "time_limit": limit or 0,
    }.items():
        expect(key, number, Real, "a number")
    if memory is not None and memory < 0:
        raise ValueError(f"cache_memory: {memory} is negative")
    return _core.Options(
        index("split", options.get("split", "auto"), ["auto", "whole", "coarse", "fine"]),
        index("oracle", options.get("oracle", "auto"), ["auto", "glpk", "diagram"]),
        None if reuse == "auto" else [index("reuse", word, _core.CONDITIONS) for word in conditions],
        options.get("epsilon", 0),
        None if memory is None else int(memory),
        math.inf if limit is None else limit,
        options.get("threads", 1),
    )


class Answers:
    """The answers of a batch, as arrays with one row for each problem.

    A task's labels are indices into its schema, and -1 for padding or where there is no answer: `tags`, `roles`,
    or `entities` and `relations`. A model has `ones` instead, as booleans; so are `relations` under `multi_label`.
    A rules task has `labels`, a dict with an array for each predicate, of booleans for `any` and `flag`.
    Its `clusters` has one for each `partition`, with the cluster of each item, or of both ends of each pair in `args`.
    """

    tags: Array
    roles: Array
    entities: Array
    relations: Array
    ones: Array
    labels: dict[str, Array]
    clusters: dict[str, Array]

    def __init__(self, status: Array, by: Array, score: Array, bound: Array, **labels: Any) -> None:
        self._status, self._by = status, by
        #: NaN where there is no answer.
        self.score = score
        #: No answer scores more.
        self.bound = bound
        vars(self).update(labels)

    @cached_property
    def status(self) -> Array:
        """Each "optimal", "bounded", "infeasible" or "unknown"."""
        return np.take(_core.STATUSES, self._status)

    @cached_property
    def by(self) -> Array:
        """What settled each problem."""
        return np.take(_core.METHODS, self._by)

    @property
    def feasible(self) -> Array:
        """Whether each has labels and a score."""
        return np.asarray(~np.isnan(self.score))

    def __len__(self) -> int:
        return len(self.score)

    def __repr__(self) -> str:
        arrays = {"status": self.status} | {key: array for key, array in vars(self).items() if key[0] != "_"}
        return f"Answers({', '.join(f'{key}={array!r}' for key, array in arrays.items())})"


@dataclass(frozen=True, repr=False)
class Cache:
    """What a solver has learnt, apart from it. `data` are the bytes of a cache file."""

    data: bytes

    @staticmethod
    def merge(caches: Iterable["Cache | Path"]) -> "Cache":
        """All that these caches, or cache files, hold."""
        solver = Solver()
        for cache in caches:
            solver.load_cache(cache)
        return solver.cache()

    def save(self, path: Path) -> None:
        """The file is replaced at once, or not at all."""
        solver = Solver()
        solver.load_cache(self)
        solver.save_cache(path)


class Solver:
    """Solves problems of any task exactly, and keeps what it learns for later ones.

    The keywords are `split`, `oracle`, `reuse`, `epsilon`, `cache_memory`, `time_limit` and `threads`. Python
    threads that share a solver take turns. A pickled solver keeps its options and caches, but not its statistics.
    """

    def __init__(self, **options: "Unpack[Options]") -> None:
        if not isinstance(reuse := options.get("reuse", "auto"), str):
            options["reuse"] = list(reuse)
        self._options = options
        self._core = _core.Solver(core_options(options))
        self._lock = threading.RLock()
        self._user: int | None = None  # This thread is inside the core.
        self._warned = False
        _forks.watched.add(self)

    def solve(self, task: Task, scores: BatchScores = None, **layout: "Unpack[Layout]") -> Answers:
        """Solves a padded batch, without the GIL. `scores` has the shape (problems, items, labels).

        `lengths` or `mask` say which items are real. Roles, and entities under `overlap`, need `spans`.
        `relation_scores` is (problems, entities, entities, labels), or (problems, pairs, labels) with `pairs`.
        For a model, `scores` is (problems, variables); without it the model's own objective is solved.
        For a rules task, see `Rules`.
        """
        return self._solve(task, scores, layout, ())

    def solve_best(self, task: Task, scores: BatchScores, count: int, **layout: "Unpack[Layout]") -> Answers:
        """The `count` best distinct answers, along a second axis. Those that do not exist are "infeasible"."""
        if not 1 <= count <= _core.MOST_BEST:
            raise ValueError(f"count: expected 1 to {_core.MOST_BEST}, but found {count}")
        return self._solve(task, scores, layout, (count,))

    def conflicts(self, task: Task, scores: BatchScores = None, **layout: "Unpack[Layout]") -> list[list[str] | None]:
        """Why each problem of a batch is infeasible: constraints that cannot all hold, of which none can be left out.

        A feasible problem has an empty list, and one that met the time limit has None.
        """
        expect("task", task, Task, "a task or a model")
        batch = task._batch(scores, layout)
        with self._turn() as core:
            return core.conflicts(task._core, batch.arrays)

    def solve_file(
        self,
        task: Task,
        stream: Path,
        output: Path,
        *,
        best: int | None = None,
        explain: bool = False,
        keep_going: bool = False,
    ) -> int:
        """Does what `amortix solve` does, and returns the number of answers. `output` appears whole or not at all."""
        expect("task", task, Task, "a task or a model")
        if os.path.exists(output) and os.path.samefile(stream, output):
            raise ValueError(f"{output}: this output is also the input, which it would overwrite")
        with self._turn() as core:
            return core.solve_file(task._core, to_read(stream), to_write(output), best, explain, keep_going)

    def solve_problems(
        self,
        task: Task,
        problems: Iterable[Problem],
        *,
        best: int | None = None,
        explain: bool = False,
        keep_going: bool = False,
    ) -> list[dict[str, Any]]:
        """The same for a stream in memory: each problem is a line of it, or that line's JSON object."""
        expect("task", task, Task, "a task")
        if isinstance(task, Model):
            raise TypeError("task: a model's problems are an array for solve, or a table for solve_file")
        text = stream_of(problems)
        with self._turn() as core:
            return list(map(json.loads, core.solve_text(task._core, text, best, explain, keep_going).splitlines()))

    def solve_tables(
        self, task: Rules, tables: Mapping[str, Table], *, best: int | None = None, explain: bool = False
    ) -> dict[str, Any]:
        """Solves one problem, from a pandas frame or a dict of columns for each predicate, as `--table` does.

        The answer is as for `solve_problems`, so `answer["labels"][predicate]` has a label for each row of its table.
        """
        expect("task", task, Rules, "a task of rules")
        try:
            return self.solve_problems(task, [task._problem_of(tables)], best=best, explain=explain)[0]
        except ValueError as error:
            raise ValueError(str(error).removeprefix("problems:1: ")) from None

    @property
    def errors(self) -> int:
        """How many lines have got an "error" answer under `keep_going`, since the solver was made."""
        with self._turn() as core:
            return core.errors

    def statistics(self) -> dict[str, Any]:
        """The totals since the solver was made, as `amortix solve --stats` writes them."""
        with self._turn() as core:
            return dict(json.loads(core.statistics()))

    def cache(self) -> Cache:
        """A copy of the caches. Those of Python oracles are left out."""
        with self._turn() as core:
            return Cache(core.encode_cache())

    def load_cache(self, cache: Cache | Path) -> None:
        """Adds a cache, or a cache file, to this solver's."""
        with self._turn() as core:
            core.decode_cache(cache.data) if isinstance(cache, Cache) else core.load_cache(to_read(cache))

    def save_cache(self, path: Path) -> None:
        """The file is replaced at once, or not at all."""
        with self._turn() as core:
            core.save_cache(to_write(path))

    def __getstate__(self) -> tuple[Options, Cache]:
        return self._options, self.cache()

    def __setstate__(self, state: tuple[Options, Cache]) -> None:
        Solver.__init__(self, **state[0])
        self.load_cache(state[1])

    def _after_fork(self) -> None:
        if self._user == threading.get_ident():
            return
        self._lock = threading.RLock()
        if self._user is not None:
            # The fork caught the core in the middle of a change, so it can be neither used nor freed.
            self._core.abandon()
            self._core, self._user = _core.Solver(core_options(self._options)), None

    @contextmanager
    def _turn(self) -> Iterator[_core.Solver]:
        # The thread that holds the lock may be waiting for this one.
        if self._user is not None and getattr(in_oracle, "depth", 0) > 0:
            raise RuntimeError("an oracle may not use the solver that calls it")
        with self._lock:
            if self._user is not None:
                raise RuntimeError("a signal handler may not use the solver that it interrupts")
            self._user = threading.get_ident()
            try:
                yield self._core
            finally:
                self._user = None
            for message in self._core.take_warnings():
                warnings.warn(message, stacklevel=4)
            if not self._warned and self._core.looks_like_probabilities():
                self._warned = True
                warnings.warn(
                    'the scores look like probabilities; if they are, give the task scores="probabilities"',
                    stacklevel=3,
                )

    def _solve(self, task: Task, scores: BatchScores, layout: Layout, ranks: tuple[int, ...]) -> Answers:
        expect("task", task, Task, "a task or a model")
        batch = task._batch(scores, layout)
        shape = (len(batch), *ranks)
        arrays: dict[str, Any] = {key: np.empty(shape, np.uint8) for key in ("status", "by")}
        arrays |= {key: np.empty(shape) for key in ("score", "bound")}
        rows: dict[str, Any] = {key: array.reshape(-1) for key, array in arrays.items()} | {
            "labels": [],
            "clusters": [],
        }
        for name, own, kind, field in batch.outputs:
            labels: np.ndarray[Any, Any] = (np.zeros if kind is bool else np.empty)((*shape, *own), kind)
            (arrays.setdefault(field, {}) if field else arrays)[name] = labels
            rows[field or "labels"].append(labels.reshape(math.prod(shape), *own))
        with self._turn() as core:
            core.solve(task._core, batch.arrays, rows, math.prod(ranks) if ranks else 0)
        return Answers(**arrays)
