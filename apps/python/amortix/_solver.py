"""The solver, its answers and its caches."""

import functools
import json
import math
import operator
import os
import warnings
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, Literal, TypedDict, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from amortix import _calls, _core
from amortix._answers import Answers, close_unwritten, empty_answers
from amortix._arrays import Path, expect, to_read, to_write
from amortix._calls import Bar, Call
from amortix._entities import Entity, Pieces
from amortix._frames import FrameAnswers, FrameBatch
from amortix._lines import Problem, stream_of
from amortix._models import Model
from amortix._questions import Check, Conflict, Listed, WhatIf, decided, labels_in, read_labels
from amortix._rules import Rules
from amortix._sealed import Sealed
from amortix._sessions import Sessions
from amortix._tables import Table
from amortix._tasks import Batch, BatchScores, EntityRelation, Layout, Sequence, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack


_Result = TypeVar("_Result")


class BatchOptions(Layout, Call, total=False):
    """The keywords of `Solver.solve` and its like, which are those of `Layout` and of `Call`."""


class SearchOptions(TypedDict, total=False):
    """The `Options` that `train` takes too, which are all but `gap`, `estimate` and `seed`."""

    split: Literal["auto", "whole", "coarse", "fine"]
    """How a problem is cut into pieces that are solved apart and then made to agree. Each gives the same optimum.

    "whole" makes one piece. "coarse" makes large ones, such as all entities and all relations, and "fine" makes one of
    each token, entity or other part. With "auto", the default, amortix chooses.
    """
    oracle: Literal["auto", "glpk", "diagram"]
    """What solves a piece when no cached solution can be reused.

    "glpk" is the general solver GLPK. "diagram" compiles the constraints into a decision diagram, a graph of all
    feasible answers, and it is an error if that outgrows `cache_memory`. With "auto", the default, several exact
    searches take turns until compiling pays.
    """
    reuse: str | Iterable[str]
    """The tests that may prove a cached solution optimal for new scores, so that no search is needed.

    "auto", the default, uses each test where it saves work, and "none" turns the caches off. Otherwise give some of
    "dominance", "cone", "dominated-cone" and "margin", as a list or joined by commas.
    """
    epsilon: float
    """If positive, a cached solution is also reused where no score has moved against it by more than this share.

    Such an answer is "bounded", and may not be the best. The default is 0.
    """
    cache_memory: int | None
    """The bytes that all caches and decision diagrams may hold together.

    With None, the default, they get 64 MiB, or what loaded caches need if that is more, and compiling gets another 64
    MiB.
    """
    time_limit: float | None
    """The seconds allowed for each problem, or None, the default, for no limit.

    When they run out, the answer is the best so far and "bounded", or "unknown" if none was found.
    """
    memory_limit: int | None
    """The bytes by which the process may grow while one problem is solved, for each of the `threads`.

    Past that, the answer is the best so far and "bounded", or a `ValueError` if there is none. With None, the default,
    a problem gets 2 GiB, or 1 KiB for each of its scores if that is more.
    """
    threads: int
    """The number of threads that share the work, from 1, the default, to 1024.

    Each has caches of its own, and an equal share of `cache_memory` if that is set.
    """


class Options(SearchOptions, total=False):
    """The keywords that `Solver` takes. The defaults give exact answers, and are usually the fastest."""

    gap: float
    """If positive, a search stops once the score differs from the bound by at most this share of the bound's size.

    Such an answer is "bounded", and may not be the best. The default is 0. In `train`, `gap` has another meaning.
    """
    estimate: float
    """If positive, marginals, samples and the likelihood loss are estimated where they are too costly to compute.

    Sampling goes on until the log partition and each marginal have at most about this standard error. Halving it takes
    four times as long. The default is 0.
    """
    seed: int
    """The same seed gives the same estimates. The default is 0."""


class StreamOptions(Call, total=False):
    """The keywords of `Solver.solve_problems`, `solve_file` and `solve_tables`, besides those of `Call`."""

    best: int | None
    """Adds "best", a list of up to this many distinct answers, best first, each with its score and labels.

    "best_proven" is false if the time limit cut the list short.
    """
    differ: int
    """Makes each of those differ from every earlier one in at least this many parts."""
    what_if: str
    """Gives the best answer in which these literals hold, with its "loss" and "because", as in `Solver.what_if`."""
    explain: bool
    """Adds "explain" where taking each part's own best label would break constraints.

    It has those constraints as "broken", and how much worse the answer scores as "cost". An infeasible answer also gets
    "conflict", which is as in `Solver.conflicts`.
    """
    keep_going: bool
    """Answers a faulty problem with the status "error" and a message under "error", instead of raising."""
    confidence: bool
    """Adds "confidence": for each chosen label, how much score is lost if it has to change.

    A value is None where no other label is possible, and the whole is None unless it is proven.
    """
    marginals: bool
    """Adds "marginals", the probability of each label under the constraints, and "log_partition".

    They mean the same as in `Answers`, and are None where they are too costly to compute.
    """
    spans: bool
    """Adds "spans", the chunks that a `Sequence` with a scheme has tagged.

    Each has a "start", an exclusive "end" and a "label", and with `marginals` also a "probability".
    """
    maximise: str | Iterable[str]
    """Finds the likeliest labels of these predicates and sums the others out, as in `Solver.solve`."""


def names_in(maximise: str | int | Iterable[str | int]) -> list[str]:
    """A network's variables may be given by their numbers."""
    names = [maximise] if isinstance(maximise, str | int) else maximise
    return [name if isinstance(name, str) else f"x{operator.index(name)}" for name in names]


def _extras(confidence: bool, marginals: bool, maximise: Any) -> dict[str, Any]:
    return {"confidence": bool(confidence), "marginals": bool(marginals), "maximise": names_in(maximise)}


def _count(count: int) -> int:
    if not 1 <= operator.index(count) <= _core.MOST_BEST:
        raise ValueError(f"count: expected 1 to {_core.MOST_BEST}, but found {count}")
    return int(count)


def _split_call(options: Any) -> dict[str, Any]:
    """Takes the keywords of a `Call` out of the others."""
    return {key: options.pop(key) for key in _calls.KEYS.intersection(options)} if options else {}


def _least_of_each(slacks: list[tuple[str, float]]) -> dict[str, float]:
    """Several rows of a model may share a name."""
    least: dict[str, float] = {}
    for name, amount in slacks:
        least[name] = min(amount, least.get(name, amount)) + 0.0
    return least


def stream_settings(options: StreamOptions) -> dict[str, Any]:
    """Takes the keywords out that are not those of a `Call`."""
    for key in options.keys() - StreamOptions.__annotations__.keys():
        raise TypeError(f"{key}: unknown option; those of a stream are {list(StreamOptions.__annotations__)}")
    given: Any = options
    settings = {
        key: bool(given.pop(key, False)) for key in ("explain", "keep_going", "confidence", "marginals", "spans")
    }
    best, differ, literals = given.pop("best", None), given.pop("differ", 1), given.pop("what_if", "")
    expect("what_if", literals, str, "literals as text")
    counts = {"best": None if best is None else operator.index(best), "differ": operator.index(differ)}
    return settings | counts | {"what_if": literals, "maximise": names_in(given.pop("maximise", ()))}


def core_options(options: Options) -> _core.Options:
    def index(key: str, word: str, words: list[str]) -> int:
        if word not in words:
            raise ValueError(f"{key}: expected one of {words}, but found {word!r}")
        return words.index(word)

    for key in options.keys() - Options.__annotations__.keys():
        raise TypeError(f"{key}: unknown option; those of a solver are {list(Options.__annotations__)}")
    reuse = options.get("reuse", "auto")
    conditions = [] if reuse in ("auto", "none") else reuse.split(",") if isinstance(reuse, str) else reuse
    limit = options.get("time_limit")

    def size(key: str, count: float | None) -> int | None:
        expect(key, count or 0, Real, "a number")
        if count is not None and count < 0:
            raise ValueError(f"{key}: {count} is negative")
        return None if count is None else int(count)

    expect("threads", options.get("threads", 1), Integral, "a whole number")
    expect("seed", options.get("seed", 0), Integral, "a whole number")
    for key, number in {
        "epsilon": options.get("epsilon", 0),
        "gap": options.get("gap", 0),
        "estimate": options.get("estimate", 0),
        "time_limit": limit or 0,
    }.items():
        expect(key, number, Real, "a number")
    return _core.Options(
        index("split", options.get("split", "auto"), ["auto", "whole", "coarse", "fine"]),
        index("oracle", options.get("oracle", "auto"), ["auto", "glpk", "diagram"]),
        None if reuse == "auto" else [index("reuse", word, _core.CONDITIONS) for word in conditions],
        options.get("epsilon", 0),
        size("cache_memory", options.get("cache_memory")),
        math.inf if limit is None else limit,
        options.get("threads", 1),
        options.get("gap", 0),
        size("memory_limit", options.get("memory_limit")),
        options.get("estimate", 0),
        int(options.get("seed", 0)) % 2**64,
    )


@dataclass(frozen=True, repr=False)
class Cache:
    """A copy of what a solver has learnt, from `Solver.cache`. `Solver.load_cache` gives it to another solver."""

    data: bytes
    """The bytes of a cache file."""

    @staticmethod
    def merge(caches: Iterable["Cache | Path"]) -> "Cache":
        """Returns one cache with the contents of several, each of which is a `Cache` or the path of a cache file."""
        solver = Solver()
        for cache in caches:
            solver.load_cache(cache)
        return solver.cache()

    def save(self, path: Path) -> None:
        """Writes a file for `Solver.load_cache`. The file is replaced at once, or not at all."""
        solver = Solver()
        solver.load_cache(self)
        solver.save_cache(path)


class Solver(Sealed):
    """Finds the labels with the best total score that keep a task's constraints.

    One solver serves any number of tasks, and keeps what it learns in caches, so use the same one for many problems.
    Its keywords, such as `time_limit` and `threads`, are described in `Options`, and cannot be changed later.

    Faulty input raises `ValueError` or `TypeError`. An infeasible problem or a time limit is no error, and shows in the
    answer's status. Python threads that share a solver work side by side, and share the diagrams that it compiles
    or loads. `statistics` and `save_cache` wait for the calls that are at work.

    A pickled solver keeps its options and caches, but not its statistics. A forked child can use its parent's solver.
    If another thread was solving at the fork, the child's copy starts again without caches or statistics.
    """

    _instead = "give the option to a new solver, as in Solver(time_limit=1)"

    def __init__(self, **options: "Unpack[Options]") -> None:
        if not isinstance(reuse := options.get("reuse", "auto"), str):
            options["reuse"] = list(reuse)
        self._options = options
        self._sessions = Sessions(core_options(options), options.get("threads", 1))
        self._is_watched = _calls.is_watched()

    def solve(
        self,
        task: Task,
        scores: BatchScores = None,
        *,
        confidence: bool = False,
        marginals: bool = False,
        maximise: str | int | Iterable[str | int] = (),
        start: Any = None,
        **options: "Unpack[BatchOptions]",
    ) -> Answers:
        """Returns the best answer to each problem of a batch.

        `scores` is a NumPy array, a tensor or nested lists, in the shape (problems, items, labels). The items are the
        task's tokens, candidates or entities. The sum of the chosen scores is maximised, so logits and
        log-probabilities both work, and -inf forbids a label. `Rules` and `Model` describe their own shapes.
        Contiguous float32 or float64 scores on the CPU are read in place, and others are copied. Padding is never read.

        A data frame or a series can stand for the last axes of an array. Its columns are matched by name with a model's
        variables, a task's labels, a predicate's arguments in `args`, "start" and "end", or "head" and "tail". An
        unknown or missing name is an error. Columns that are only numbered from 0 are read by position.

        `confidence=True` adds `Answers.confidence`. `marginals=True` adds `Answers.marginals` and
        `Answers.log_partition`. The other keywords are described in `Layout`, such as `lengths` or `mask` for padding,
        and in `Call`, such as `time_limit`.

        `start` is labels to begin with, as for `check`. Where they are feasible, the answer is no worse, even under
        `time_limit=0`. A model with an oracle of your own ignores them.

        `maximise` names some predicates, or the numbers of a network's variables. Those get their likeliest labels,
        where all others are summed out, and the score is the logarithm of that sum. The others get the best labels that
        go with them. The status is "unknown" where the sums are too costly to compute.

        The call releases the GIL. On Ctrl-C, the `KeyboardInterrupt` has what was found so far as `answers`, in which
        the problems without an answer are "unknown". A wrong shape, type or value raises `ValueError` or `TypeError`.
        Its message counts a problem's entities, candidates and pairs without the masked ones.
        """
        settings = _extras(confidence, marginals, maximise) if confidence or marginals or maximise != () else {}
        call = _split_call(options)
        return self._solve(task, self._batch(task, scores, options, start), settings, call)[0]

    def solve_frames(
        self,
        task: Rules,
        tables: Mapping[str, Table],
        *,
        by: str | None = None,
        confidence: bool = False,
        marginals: bool = False,
        maximise: str | Iterable[str] = (),
        start: FrameAnswers | None = None,
        **call: "Unpack[Call]",
    ) -> FrameAnswers:
        """Solves the problems in pandas or Polars frames, and returns a frame of decisions for each predicate.

        The tables are as for `solve_tables`, and may have their ids in a named index. With `by`, each value of that
        column is a problem of its own, and a table of facts that lacks the column holds for all problems.

        `marginals=True` and `confidence=True` add columns such as `p_probability` and `p_confidence`. `start` is the
        answers for frames that had these rows, in any order. The other keywords are as for `solve`.
        """
        expect("task", task, Rules, "a task of rules")
        for key in call.keys() - _calls.KEYS:
            raise TypeError(f"{key}: unknown option; frames take those of a Call, which are {sorted(_calls.KEYS)}")
        source = FrameBatch(task, tables, by)
        ask, audit = functools.partial(self._solve, task), functools.partial(self._audit, task)
        batch = source.batch if start is None else source.starting_from(start)
        try:
            return FrameAnswers(source, ask(batch, _extras(confidence, marginals, maximise), call)[0], ask, audit)
        except KeyboardInterrupt as interrupt:
            if answers := getattr(interrupt, "answers", None):
                vars(interrupt)["answers"] = FrameAnswers(source, answers, ask, audit)
            raise

    def solve_best(
        self, task: Task, scores: BatchScores, count: int, *, differ: int = 1, **options: "Unpack[BatchOptions]"
    ) -> Answers:
        """Returns the `count` best distinct answers to each problem, best first, along a second axis.

        Each is the best that differs from every earlier one in at least `differ` parts. The other arguments are as for
        `solve`. Where a problem has fewer answers, the rest are "infeasible". Raises `ValueError` unless `count` is
        from 1 to 100,000 and `epsilon` and `gap` are 0.
        """
        call = _split_call(options)
        settings = {"best": _count(count), "differ": operator.index(differ)}
        return self._solve(task, self._batch(task, scores, options), settings, call)[0]

    def sample(
        self, task: Task, scores: BatchScores, count: int, *, seed: int, **options: "Unpack[BatchOptions]"
    ) -> Answers:
        """Draws `count` random feasible answers to each problem, and returns them along a second axis.

        Each is drawn independently, with a probability in proportion to exp(score), and the same `seed` gives the same
        samples. `count` is from 1 to 100,000, and the other arguments are as for `solve`. A sample's status is
        "bounded", or "unknown" where the sum over all answers is too costly to compute and `estimate` is not given.
        """
        expect("seed", seed, Integral, "a whole number")
        call = _split_call(options)
        return self._solve(task, self._batch(task, scores, options), {"best": _count(count)}, call, int(seed) % 2**64)[
            0
        ]

    def check(self, task: Task, scores: BatchScores, labels: Any, **layout: "Unpack[Layout]") -> list[Check]:
        """Says of each problem whether these labels keep its constraints, what they score, and what they break.

        `labels` may come from anywhere, and has the shape of an answer's. It is `Answers`, a dict of arrays by
        predicate or with "entities" and "relations", or the one array of a task that has only one. The other arguments
        are as for `solve`. The constraints inside a `Component` are not checked.
        """
        batch = self._batch(task, scores, layout)
        batch.arrays["labels"] = read_labels("labels", labels, batch)
        return self._audit(task, batch)

    def _audit(self, task: Task, batch: Batch) -> list[Check]:
        with self._sessions.one() as session:
            audits = session.audit(task._core, batch.arrays)
        return Listed(Check(not broken, score, broken, _least_of_each(slacks)) for score, broken, slacks in audits)

    def what_if(
        self, task: Task, scores: BatchScores, literals: str, **options: "Unpack[BatchOptions]"
    ) -> list[WhatIf]:
        """Gives each problem its best answer in which some literals hold, with its loss and the reasons.

        The literals are written as in rules, as in `take(0) & not type(2, "place")`. A built-in task has the predicates
        of `with_rules`, and a model has the names of its variables. The other arguments are as for `solve`. Raises
        `ValueError` if a literal is faulty, or speaks of a part that some problem lacks.
        """
        call = _split_call(options)
        batch = self._batch(task, scores, options)
        answers, reasons = self._solve(task, batch, {"what_if": literals}, call)
        arrays = labels_in(answers, decided(batch))

        def labels_of(index: int) -> Any:
            labels = {name: array[index] for name, array in arrays.items()}
            return labels if isinstance(task, Rules | EntityRelation) else labels.popitem()[1]

        return Listed(
            WhatIf(str(answers.status[index]), float(answers.score[index]), labels_of(index), *own)
            for index, own in enumerate(reasons)
        )

    def entities(
        self,
        task: Sequence,
        logits: ArrayLike,
        word_ids: Any = None,
        *,
        offsets: Any = None,
        texts: Any = None,
        facts: Mapping[str, ArrayLike] | None = None,
        args: BatchScores = None,
    ) -> list[list[Entity]]:
        """Turns a token classifier's logits into a list of entities for each text of a batch.

        An entity is a dict with "entity_group", "score", "word", "start" and "end", as in Hugging Face's pipeline. Its
        score is the exact probability of that whole span with that type. A word takes the tag of its first piece.

        - `task` is a `Sequence` with a scheme, such as one from `Sequence.from_id2label`.
        - `logits` has the shape (texts, pieces, tags).
        - `word_ids` is what a fast tokenizer has returned. It may also be a list for each text, with the index of each
            piece's word, or None for a special token. Without it, the words are found from `offsets` and `texts`.
        - `offsets` has the (start, end) characters of each piece. A tokenizer's result brings its own.
        - `texts` are what the tokenizer got: strings, or lists of words. Without them, "word" is None.
        - `facts` and `args` are as for `solve`, and count the pieces.

        Raises `ValueError` if the task has no scheme, or if no valid tags are found for a text.
        """
        expect("task", task, Sequence, "a Sequence")
        layout = Layout(facts=facts, args=args)
        pieces = Pieces(task._batch(logits, layout).arrays["scores"].shape[:2], word_ids, offsets, texts)
        layout["mask"] = pieces.is_first
        answers, chunks = self._solve(task, task._batch(logits, layout), {"marginals": True, "spans": True}, {})
        for text in (~answers.feasible).nonzero()[0]:
            raise ValueError(f"problem {text}: it has no valid tags, and its status is {answers.status[text]}")
        return [[pieces.entity(text, *chunk) for chunk in own] for text, own in enumerate(chunks)]

    def conflicts(self, task: Task, scores: BatchScores = None, **layout: "Unpack[Layout]") -> list[list[str] | None]:
        """Says why each problem of a batch is infeasible. The arguments are as for `solve`.

        An infeasible problem gets the names of constraints that cannot all hold, but could if any one were left out.
        Forbidden labels can be among them. A feasible problem gets an empty list, and one that met a limit gets None.
        """
        batch = self._batch(task, scores, layout)
        with self._sessions.one() as session:
            return Listed(own if own is None else Conflict(own) for own in session.conflicts(task._core, batch.arrays))

    def solve_file(self, task: Task, stream: Path, output: Path, **options: "Unpack[StreamOptions]") -> int:
        """Solves the problems in the file `stream`, writes their answers to `output`, and returns their number.

        Both files have one JSON object on each line, as `solve_problems` takes and returns them, and the keywords are
        the same too. For a `Model`, `stream` is a CSV table with one objective in each row. `stream` may be gzipped.
        `output` is a regular file, which appears whole or not at all. Raises `ValueError` if the two are the same file.
        """
        expect("task", task, Task, "a task or a model")
        if os.path.exists(output) and os.path.samefile(stream, output):
            raise ValueError(f"{output}: this output is also the input, which it would overwrite")
        settings, paths = stream_settings(options), (to_read(stream), to_write(output))
        with self._sessions.one() as session:
            return self._watched(None, settings, options, lambda: session.solve_file(task._core, *paths, settings))

    def solve_problems(
        self, task: Task, problems: Iterable[Problem], **options: "Unpack[StreamOptions]"
    ) -> list[dict[str, Any]]:
        """Solves problems that are given as dicts or as JSON text, and returns a dict for each, in order.

        A problem needs no padding. An optional "id" is copied to its answer, and its other keys depend on the task.

        - `Sequence`: "tokens" is a list of dicts with "scores".
        - `SemanticRoles`: "candidates" is a list of dicts with "start", "end" and "scores".
        - `EntityRelation`: "entities" is a list of dicts with "scores", and with "start" and "end" under `overlap`.
            "relations" is a list of dicts with "head", "tail" and "scores".
        - `Rules`: each predicate has a dict with its tuples as "args", and their "scores" or "values". Arguments may be
            strings. A `value` without arguments is a plain number or string. Rules that are added to a built-in task
            take their predicates in the same way.

        An answer has "status", "score", "bound" and "by". If it is feasible, it has the labels by name, under the keys
        that `Answers` has as attributes. The keywords `best`, `explain`, `confidence`, `marginals` and `spans` add
        more, as `StreamOptions` describes.

        A value that JSON lacks, such as a date, counts as its text. A faulty problem or a blank line raises
        `ValueError`, unless `keep_going` is set. A `Model` raises `TypeError`. On Ctrl-C, the `KeyboardInterrupt` has
        the list of finished answers as `answers`.
        """
        expect("task", task, Task, "a task")
        if isinstance(task, Model):
            raise TypeError("task: a model's problems are an array for solve, or a table for solve_file")
        text = stream_of(problems)
        with self._sessions.one() as session:
            return self._lines(
                session, text.count(b"\n") + 1, options, functools.partial(session.solve_text, task._core, text)
            )

    def solve_tables(
        self, task: Rules, tables: Mapping[str, Table], **options: "Unpack[StreamOptions]"
    ) -> dict[str, Any]:
        """Solves one problem of a `Rules` task, from a pandas frame or a dict of columns for each predicate.

        A table has a row for each tuple, and a column named after each of the predicate's arguments. A `flag` also
        needs the column "score", and a `one` or an `any` needs a column of scores named after each label. A `value`
        needs a column named as it is, or "value", and one without arguments may be a plain number or string. Other
        columns are ignored, and a missing one raises `ValueError`.

        The keywords and the answer are as for `solve_problems`, so `answer["labels"][predicate]` has a label for each
        row of that predicate's table.
        """
        expect("task", task, Rules, "a task of rules")
        problem = task._problem_of(tables)
        frames = {name: columns.texts() for name, columns in problem.items()}
        with self._sessions.one() as session:
            [answer] = self._lines(session, 1, options, functools.partial(session.solve_tables, task._core, frames))
        for ranked in [answer, *answer.get("best", [])]:
            for name, clusters in ranked.get("clusters", {}).items():
                ranked["clusters"][name] = problem[name].as_given(clusters)
        return answer

    @property
    def errors(self) -> int:
        """The number of faulty problems that got an "error" answer under `keep_going`, since the solver was made."""
        with self._sessions.all() as sessions:
            return sum(own.errors for own in sessions)

    def statistics(self) -> dict[str, Any]:
        """Returns the totals since the solver was made, as a dict.

        - "problems" counts the solved problems, and "status" and "by" count their answers by those values.
        - "changed" counts the problems in which taking each part's own best label broke a constraint.
        - "solve_seconds" is the time spent solving, summed over the threads.
        - "solver_calls" counts the problems, and pieces of them, that went to a search, to GLPK or to your own oracle.
        - "subgradient_steps" and "branches" count the work of making a problem's pieces agree.
        - "null_marginals" counts the problems whose marginals or samples were too costly to compute.
        - "caches" has a dict for each cache, with its "queries", its "hits", its "bytes" and more.
        """
        with self._sessions.all() as sessions:
            return dict(json.loads(_core.statistics(sessions)))

    def cache(self) -> Cache:
        """Returns a copy of what the solver has learnt, except for the caches of your own `Component`s."""
        with self._sessions.all() as sessions:
            return Cache(_core.encode_cache(sessions))

    def load_cache(self, cache: Cache | Path) -> None:
        """Adds what another solver has learnt, from a `Cache` or the path of a cache file.

        It only ever applies to the constraints that it was learnt under. Its solutions are trusted to be optimal, so
        load only caches of your own. One that is damaged raises `ValueError`, and changes nothing.
        """
        self._sessions.load(cache.data, False) if isinstance(cache, Cache) else self._sessions.load(
            to_read(cache), True
        )

    def save_cache(self, path: Path) -> None:
        """Writes what `cache` returns to a file for `load_cache`. The file is replaced at once, or not at all."""
        _core.replace_file(to_write(path), self.cache().data)

    def __getstate__(self) -> tuple[Options, Cache]:
        return self._options, self.cache()

    def __setstate__(self, state: tuple[Options, Cache]) -> None:
        Solver.__init__(self, **state[0])
        self.load_cache(state[1])

    def _settings(self) -> Container[str]:
        return Options.__annotations__

    @staticmethod
    def _batch(task: Task, scores: BatchScores, layout: Layout, start: Any = None) -> Batch:
        if not isinstance(task, Task):
            expect("task", task, Task, "a task or a model")
        batch = task._batch(scores, layout)
        if start is not None:
            batch.arrays["labels"] = read_labels("start", start, batch)
        return batch

    def _watched(
        self, problems: int | None, settings: dict[str, Any], call: Any, work: Callable[[], _Result]
    ) -> _Result:
        """Adds the keywords of a `Call` to the settings, and does the work under its progress bar."""
        wish = _calls.take_call(call, settings) if call else None
        if not (self._is_watched if wish is None else wish):
            return work()
        bar = settings["show"] = Bar(problems)
        try:
            return work()
        finally:
            bar.close()

    def _lines(
        self,
        session: _core.Solver,
        problems: int | None,
        options: StreamOptions,
        solve: Callable[[dict[str, Any]], None],
    ) -> list[dict[str, Any]]:
        settings = stream_settings(options)
        try:
            self._watched(problems, settings, options, lambda: solve(settings))
        except KeyboardInterrupt as interrupt:
            vars(interrupt)["answers"] = list(map(json.loads, session.take_answers().splitlines()))
            raise
        return list(map(json.loads, session.take_answers().splitlines()))

    def _solve(
        self, task: Task, batch: Batch, settings: dict[str, Any], call: Any, seed: int | None = None
    ) -> tuple[Answers, Any]:
        """Also returns each problem's chunks or reasons, if the settings ask for those."""
        if "what_if" in settings and not (isinstance(settings["what_if"], str) and settings["what_if"]):
            raise TypeError("literals: expected them as text, such as 'take(0)'")
        answers, rows = empty_answers(batch, (settings["best"],) if "best" in settings else (), settings)
        session = self._sessions.take()
        try:
            if call or self._is_watched:
                work = functools.partial(session.solve, task._core, batch.arrays, rows, settings, seed)
                remarks = self._watched(len(batch), settings, call, work)
            else:
                remarks = session.solve(task._core, batch.arrays, rows, settings, seed)
        except KeyboardInterrupt as interrupt:
            close_unwritten(rows)
            vars(interrupt)["answers"] = answers
            raise
        finally:
            self._sessions.give_back(session)
        if "log_partition" in rows and (
            missing := np.count_nonzero(np.isnan(answers.log_partition) & answers.feasible)
        ):
            message = f"the marginals of {missing} of the problems are out of reach, and NaN"
            is_estimated = settings.get("estimate") or self._options.get("estimate")
            warnings.warn(message + ("" if is_estimated else "; estimate=0.02 estimates them"), stacklevel=3)
        return answers, remarks
