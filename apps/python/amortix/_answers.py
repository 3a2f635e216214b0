"""The answers of a batch, and the arrays that the extension writes them to."""

import math
from functools import cached_property
from typing import Any

import numpy as np

from amortix import _core
from amortix._arrays import Array
from amortix._tasks import Batch


class Answers:
    """The answers of a batch, as arrays with one row for each problem.

    A task's labels are indices into its schema, and -1 for padding or where there is no answer: `tags`, `roles`,
    or `entities` and `relations`. A model has `ones` instead, as booleans; so are `relations` under `multi_label`.
    A rules task has `labels`, a dict with an array for each predicate, of booleans for `any` and `flag`.
    Its `clusters` has one for each `partition`, with the cluster of each item, or of both ends of each pair in `args`.

    On request, `confidence` and `marginals` are dicts of float64 arrays, keyed like the labels, or "variables" for a
    model. A marginal has an axis for the labels, unless they are booleans, and is 0 for padding. A confidence is inf
    where no other label is possible, and NaN for padding. Either is NaN throughout a problem that has none.
    """

    tags: Array
    roles: Array
    entities: Array
    relations: Array
    ones: Array
    labels: dict[str, Array]
    clusters: dict[str, Array]
    confidence: dict[str, Array]
    marginals: dict[str, Array]
    log_partition: Array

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


def empty_answers(batch: Batch, ranks: tuple[int, ...], extras: list[str]) -> tuple[Answers, dict[str, Any]]:
    """Also returns the same arrays for the extension, with the problems and the ranks along one axis."""
    shape = (len(batch), *ranks)
    arrays: dict[str, Any] = {"status": np.empty(shape, np.uint8), "by": np.empty(shape, np.uint8)}
    for key in ["score", "bound"] + ["log_partition"] * ("marginals" in extras):
        arrays[key] = np.empty(shape)

    def in_rows(array: Array) -> Array:
        return array.reshape(math.prod(shape), *array.shape[len(shape) :]) if ranks else array

    rows: dict[str, Any] = {key: in_rows(array) for key, array in arrays.items()} | {key: [] for key in extras}

    def add(field: str | None, name: str, array: Array) -> None:
        (arrays.setdefault(field, {}) if field else arrays)[name] = array
        rows.setdefault(field or "labels", []).append(in_rows(array))

    for own in batch.outputs:
        add(own.field, own.name, (np.zeros if own.kind is bool else np.empty)((*shape, *own.shape), own.kind))
        name = "variables" if own.name == "ones" and not own.field else own.name
        if "confidence" in extras and own.field != "clusters":
            add("confidence", name, np.empty((*shape, *own.shape)))
        if "marginals" in extras and own.field != "clusters":
            add("marginals", name, np.empty((*shape, *own.shape_of_scores)))
    return Answers(**arrays), rows
