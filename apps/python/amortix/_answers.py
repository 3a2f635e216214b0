"""The answers of a batch, and the arrays that the extension writes them to."""

import itertools
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from amortix import _core
from amortix._arrays import Array
from amortix._display import MOST_ITEMS, MOST_ROWS, Sheet, Shown, counted, number, shortened
from amortix._tasks import Batch, Output


class Answers(Shown):
    """The answers of a batch, as NumPy arrays whose first axis runs over the problems.

    Every batch has `status`, `feasible`, `score`, `bound` and `by`. Of the other attributes, only those of its task and
    those that were asked for exist. `Solver.solve_best` and `Solver.sample` add a second axis to every array, for the
    answers of one problem. `len(answers)` is the number of problems.

    A label is an index into the task's list of labels, and is -1 for padding or where there is no answer. A label that
    is on or off by itself is a boolean instead.
    """

    tags: Array
    """For a `Sequence`, the tag of each token, in the shape (problems, tokens)."""
    roles: Array
    """For `SemanticRoles`, the label of each candidate, in the shape (problems, candidates)."""
    entities: Array
    """For `EntityRelation`, the type of each entity, in the shape (problems, entities).

    Under `multi_type` it has booleans, with one more axis for the types.
    """
    relations: Array
    """For `EntityRelation`, the label of each pair, in the shape of `relation_scores` without its last axis.

    Under `multi_label` it has booleans, in the whole shape of `relation_scores`.
    """
    ones: Array
    """For a `Model`, whether each variable is 1, in the shape (problems, variables)."""
    labels: dict[str, Array]
    """For `Rules`, an array for each `one`, `any` and `flag` predicate.

    A `one` has an index into `Rules.labels` for each tuple, or under `of 0..` the label itself. An `any` or a `flag`
    has booleans in the shape of its scores.
    """
    clusters: dict[str, Array]
    """For `Rules` with a `partition`, the number of each item's cluster, by predicate.

    The shape is (problems, items), or (problems, pairs, 2) if `args` listed the pairs. An item in no listed pair has
    -1.
    """
    confidence: dict[str, Array]
    """With `confidence=True`, how much score is lost if a chosen label has to change.

    The keys are the names of the label arrays, such as "tags", or the predicates, or "variables" for a model. Each
    array has the shape of those labels. A value is 0 for a tie, inf where no other label is possible, and NaN for
    padding. A problem has only NaNs unless its optimum and all these values are proven.
    """
    marginals: dict[str, Array]
    """With `marginals=True`, the probability of each label under the constraints.

    A feasible answer has a probability in proportion to exp(score), or to exp(-cost) in a model that minimises. The
    keys are those of `confidence`. Each array has the shape of the scores, and is 0 for padding. A `score` has its
    tables' marginals here too, summed over its tuples where those share one table. A problem has only
    NaNs if it is infeasible, or if the sum over its answers is too costly to compute.
    """
    log_partition: Array
    """With `marginals=True`, the logarithm of the sum of exp(score) over each problem's feasible answers.

    It is -inf for an infeasible problem, and NaN where the sum is too costly to compute and `estimate` is not given.
    """
    log_partition_error: Array
    """With `marginals=True`, the standard error of each `log_partition`. It is 0 unless the marginals are estimates."""

    _outputs: list[Output]

    _status: Array
    _by: Array
    score: Array
    """The total score of each answer, or a model's objective. It is NaN where there is no answer."""
    bound: Array
    """For each problem, a score that no feasible answer can beat. It is NaN if the problem is infeasible."""

    @cached_property
    def status(self) -> Array:
        """What is known about each answer, as a string.

        - `"optimal"`: it is proven that no answer is better.
        - `"bounded"`: the answer keeps the constraints, and the optimum lies between `score` and `bound`.
        - `"infeasible"`: it is proven that no choice of labels keeps the constraints.
        - `"unknown"`: a limit came before any answer was found.
        """
        return np.take(_core.STATUSES, self._status)

    @cached_property
    def by(self) -> Array:
        """The method that settled each problem, as a string. It helps to understand speed.

        `"argmax"` means that each part's own best label kept the constraints, and `"cache"` that an earlier solution
        was reused. `"oracle"` stands for the function of a `Component`. The others name exact algorithms: `"dual"`,
        `"branching"`, `"diagram"`, `"viterbi"`, `"spans"`, `"glpk"` and `"highs"`.
        """
        return np.take(_core.METHODS, self._by)

    @cached_property
    def states(self) -> Array:
        """For a network, the state of each variable, in the shape (problems, variables)."""
        if not (sizes := self._outputs[0].states):
            raise AttributeError("only the answers of a network have states")
        numbers = np.concatenate([np.arange(1, size + 1, dtype=np.int32) for size in sizes])
        return np.asarray(np.maximum.reduceat(self.ones * numbers, np.flatnonzero(numbers == 1), axis=-1) - 1)

    @property
    def feasible(self) -> Array:
        """Whether each problem has labels and a score, which is so for "optimal" and "bounded" answers."""
        return np.asarray(~np.isnan(self.score))

    def __len__(self) -> int:
        return len(self.score)

    def __repr__(self) -> str:
        arrays = {"status": self.status} | {key: array for key, array in vars(self).items() if key[0] != "_"}
        return f"Answers({', '.join(f'{key}={array!r}' for key, array in arrays.items())})"

    def _sheet(self) -> Sheet:
        outputs = [own for own in self._outputs if own.field != "clusters" and 0 not in own.shape]
        rows = []
        for place in itertools.islice(np.ndindex(self.score.shape), MOST_ROWS):
            arrays = [self.labels[own.name] if own.field else getattr(self, own.name) for own in outputs]
            labels = [_in_words(array[place], own) for array, own in zip(arrays, outputs, strict=True)]
            rows.append([", ".join(map(str, place)), str(self.status[place]), number(self.score.item(place)), *labels])
        header = ["problem" + ", answer" * (self.score.ndim > 1), "status", "score", *(own.name for own in outputs)]
        return Sheet(f"Answers to {counted(len(self), 'problem')}", header, rows, self.score.size)


def _in_words(labels: Array, output: Output) -> str:
    """Lists the labels along one axis, and otherwise the places that are on or have a label."""
    places = np.argwhere(labels if output.kind is bool else labels >= 0)
    words = []
    for place in places[:MOST_ITEMS].tolist():
        if output.kind is not bool:
            label = str(output.names[labels[tuple(place)]])
            words.append(label if len(place) == 1 else f"{tuple(place)}: {label}")
        elif output.name == "ones" and not output.field:
            words.append(output.names[place[0]])
        else:
            place[-1] = output.switches[place[-1]] if output.switches else place[-1]
            words.append(str(place[0] if len(place) == 1 else tuple(place)))
    return shortened(words, len(places))


#: The status of an answer that the extension has not written.
UNWRITTEN = 255


def empty_answers(batch: Batch, ranks: tuple[int, ...], settings: Mapping[str, Any]) -> tuple[Answers, dict[str, Any]]:
    """Also returns the same arrays for the extension, with the problems and the ranks along one axis."""
    shape = (len(batch), *ranks)
    status, by, score, bound = np.empty(shape, np.uint8), np.empty(shape, np.uint8), np.empty(shape), np.empty(shape)
    status.fill(UNWRITTEN)
    answers = Answers()
    arrays = vars(answers)
    arrays.update(_status=status, _by=by, score=score, bound=bound, _outputs=batch.outputs)
    rows: dict[str, Any] = {"status": status, "by": by, "score": score, "bound": bound, "labels": []}
    leading = (1,) if batch.is_joint else shape
    for own in batch.outputs:
        array: Array = (np.zeros if own.kind is bool else np.empty)(leading + own.shape, own.kind)
        (arrays.setdefault(own.field, {}) if own.field else arrays)[own.name] = array
        rows.setdefault(own.field or "labels", []).append(array)
    if settings:
        _add_extras(batch, leading, settings, arrays, rows)
    if batch.is_joint:
        rows["joint"] = True
        _blank(rows, ...)
    return answers, {key: _flat(own, len(shape)) for key, own in rows.items()} if ranks else rows


def _add_extras(
    batch: Batch, leading: tuple[int, ...], settings: Mapping[str, Any], arrays: dict[str, Any], rows: dict[str, Any]
) -> None:
    outputs = [own for own in batch.outputs if own.field != "clusters"]
    names = ["variables" if own.name == "ones" and not own.field else own.name for own in outputs]
    shapes = {}
    if settings.get("confidence"):
        shapes["confidence"] = [(name, own.shape) for name, own in zip(names, outputs, strict=True)]
    if settings.get("marginals"):
        shapes["marginals"] = [(name, own.shape_of_scores) for name, own in zip(names, outputs, strict=True)]
        shapes["marginals"] += batch.tables_in_full()
        for key in "log_partition", "log_partition_error":
            arrays[key] = rows[key] = np.full(len(batch), np.nan)
    for key, all_shapes in shapes.items():
        arrays[key] = {name: np.empty(leading + shape) for name, shape in all_shapes}
        rows[key] = list(arrays[key].values())


def _flat(own: Any, axes: int) -> Any:
    if isinstance(own, list):
        return [_flat(array, axes) for array in own]
    return own.reshape(math.prod(own.shape[:axes]), *own.shape[axes:])


def _blank(rows: dict[str, Any], problems: Any) -> None:
    for key in "labels", "clusters", "confidence", "marginals":
        for array in rows.get(key, ()):
            array[problems] = {"b": False, "i": -1, "f": np.nan}[array.dtype.kind]


def close_unwritten(rows: dict[str, Any]) -> None:
    """Gives the status "unknown" to the problems that an interruption has left without an answer."""
    left = rows["status"] == UNWRITTEN
    rows["status"][left], rows["by"][left] = _core.STATUSES.index("unknown"), 0
    rows["score"][left] = rows["bound"][left] = np.nan
    if "joint" not in rows:
        _blank(rows, left)
