"""The solver, its answers and its caches."""

import json
import math
import os
import threading
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, TypedDict

from numpy.typing import ArrayLike

from amortix import _core, _forks
from amortix._answers import Answers, empty_answers
from amortix._arrays import Path, expect, to_read, to_write
from amortix._entities import Entity, Pieces
from amortix._lines import Problem, stream_of
from amortix._models import Model, in_oracle
from amortix._rules import Rules
from amortix._tables import Table
from amortix._tasks import BatchScores, Layout, Sequence, Task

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


class StreamOptions(TypedDict, total=False):
    """What the command's options of the same names do."""

    best: int | None
    explain: bool
    keep_going: bool
    confidence: bool
    marginals: bool
    spans: bool


def stream_options(options: StreamOptions) -> _core.StreamOptions:
    for key in options.keys() - StreamOptions.__annotations__.keys():
        raise TypeError(f"{key}: unknown option; those of a stream are {list(StreamOptions.__annotations__)}")
    flags = (bool(options.get(key)) for key in ("explain", "keep_going", "confidence", "marginals", "spans"))
    return _core.StreamOptions(options.get("best"), *flags)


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

    def solve(
        self,
        task: Task,
        scores: BatchScores = None,
        *,
        confidence: bool = False,
        marginals: bool = False,
        **layout: "Unpack[Layout]",
    ) -> Answers:
        """Solves a padded batch, without the GIL. `scores` has the shape (problems, items, labels).

        `lengths` or `mask` say which items are real. Roles, and entities under `overlap`, need `spans`.
        `relation_scores` is (problems, entities, entities, labels), or (problems, pairs, labels) with `pairs`.
        For a model, `scores` is (problems, variables); without it the model's own objective is solved.
        For a rules task, see `Rules`. With `confidence` or `marginals`, the `Answers` have those too.
        """
        return self._solve(task, scores, layout, ["confidence"] * bool(confidence) + ["marginals"] * bool(marginals))[0]

    def solve_best(self, task: Task, scores: BatchScores, count: int, **layout: "Unpack[Layout]") -> Answers:
        """The `count` best distinct answers, along a second axis. Those that do not exist are "infeasible"."""
        return self._solve(task, scores, layout, [], count)[0]

    def sample(self, task: Task, scores: BatchScores, count: int, *, seed: int, **layout: "Unpack[Layout]") -> Answers:
        """`count` answers along a second axis, each drawn with a probability in proportion to exp(score).

        They are "bounded", or "unknown" where the marginals are out of reach. The same seed gives the same samples.
        """
        expect("seed", seed, Integral, "a whole number")
        return self._solve(task, scores, layout, [], count, int(seed) % 2**64)[0]

    def entities(
        self, task: Sequence, logits: ArrayLike, word_ids: Any = None, *, offsets: Any = None, texts: Any = None
    ) -> list[list[Entity]]:
        """The entities of each text of a batch, as Hugging Face's token-classification pipeline gives them.

        `logits` has the shape (texts, pieces, tags), and a word has the tag of its first piece. `word_ids` is what a
        fast tokenizer has returned, or a list with each text's word ids. `offsets` has each piece's characters, unless
        the tokenizer's result has them. `texts` are what the tokenizer got: strings, or lists of words. Offsets without
        word ids need the texts. An entity's "score" is the exact probability of that whole span with that label.
        """
        expect("task", task, Sequence, "a Sequence")
        pieces = Pieces(task._batch(logits, {}).arrays["scores"].shape[:2], word_ids, offsets, texts)
        answers, chunks = self._solve(task, logits, {"mask": pieces.is_first}, ["marginals", "spans"])
        for text in (~answers.feasible).nonzero()[0]:
            raise ValueError(f"problem {text}: it has no valid tags, and its status is {answers.status[text]}")
        return [[pieces.entity(text, *chunk) for chunk in own] for text, own in enumerate(chunks)]

    def conflicts(self, task: Task, scores: BatchScores = None, **layout: "Unpack[Layout]") -> list[list[str] | None]:
        """Why each problem of a batch is infeasible: constraints that cannot all hold, of which none can be left out.

        A feasible problem has an empty list, and one that met the time limit has None.
        """
        expect("task", task, Task, "a task or a model")
        batch = task._batch(scores, layout)
        with self._turn() as core:
            return core.conflicts(task._core, batch.arrays)

    def solve_file(self, task: Task, stream: Path, output: Path, **options: "Unpack[StreamOptions]") -> int:
        """Does what `amortix solve` does, and returns the number of answers. `output` appears whole or not at all."""
        expect("task", task, Task, "a task or a model")
        if os.path.exists(output) and os.path.samefile(stream, output):
            raise ValueError(f"{output}: this output is also the input, which it would overwrite")
        with self._turn() as core:
            return core.solve_file(task._core, to_read(stream), to_write(output), stream_options(options))

    def solve_problems(
        self, task: Task, problems: Iterable[Problem], **options: "Unpack[StreamOptions]"
    ) -> list[dict[str, Any]]:
        """The same for a stream in memory: each problem is a line of it, or that line's JSON object."""
        expect("task", task, Task, "a task")
        if isinstance(task, Model):
            raise TypeError("task: a model's problems are an array for solve, or a table for solve_file")
        text = stream_of(problems)
        with self._turn() as core:
            return list(map(json.loads, core.solve_text(task._core, text, stream_options(options)).splitlines()))

    def solve_tables(
        self, task: Rules, tables: Mapping[str, Table], **options: "Unpack[StreamOptions]"
    ) -> dict[str, Any]:
        """Solves one problem, from a pandas frame or a dict of columns for each predicate, as `--table` does.

        The answer is as for `solve_problems`, so `answer["labels"][predicate]` has a label for each row of its table.
        """
        expect("task", task, Rules, "a task of rules")
        try:
            return self.solve_problems(task, [task._problem_of(tables)], **options)[0]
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

    def _solve(
        self,
        task: Task,
        scores: BatchScores,
        layout: Layout,
        extras: list[str],
        count: int | None = None,
        seed: int | None = None,
    ) -> tuple[Answers, list[list[tuple[int, int, str, float]]]]:
        """Also returns the chunks of each problem, if "spans" is among the extras."""
        expect("task", task, Task, "a task or a model")
        if count is not None and not 1 <= count <= _core.MOST_BEST:
            raise ValueError(f"count: expected 1 to {_core.MOST_BEST}, but found {count}")
        batch = task._batch(scores, layout)
        answers, rows = empty_answers(batch, () if count is None else (count,), extras)
        with self._turn() as core:
            return answers, core.solve(task._core, batch.arrays, rows, count or 0, seed)
