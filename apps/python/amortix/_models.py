"""Any 0-1 program, with Python functions as the oracles of its parts."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from amortix import _core
from amortix._arrays import Array, Path, expect, flags, floats, to_read
from amortix._tasks import Batch, BatchScores, Layout, Output, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Row(NamedTuple):
    """The sum of each variable, by its index, times its coefficient lies within the limits."""

    name: str
    terms: dict[int, float]
    lower: float
    upper: float


def _minimises(sense: str) -> bool:
    if str(sense).lower() not in ("maximise", "minimise", "maximize", "minimize", "max", "min"):
        raise ValueError(f"sense: expected maximise or minimise, but found {sense!r}")
    return sense.lower().startswith("min")


def _numbers(name: str, given: Any, count: int, absent: float) -> list[float]:
    array = np.asarray(absent if given is None else given, float)
    return list(floats(name, np.full(count, array) if array.ndim == 0 else array, (count,)).tolist())


def _rows_of(matrix: Any, lower: Any, upper: Any) -> tuple[int, list[tuple[Any, ...]]]:
    """Returns the number of columns, and the rows as a pickled model has them."""
    entries: tuple[Any, ...]
    if hasattr(matrix, "tocoo"):
        sparse = matrix.tocoo()
        shape, entries = sparse.shape, (sparse.row, sparse.col, sparse.data)
    else:
        dense = floats("A", np.asarray(matrix, float), ("rows", "variables"))
        shape, entries = dense.shape, (*dense.nonzero(), dense[dense.nonzero()])
    terms: list[list[tuple[int, float]]] = [[] for _ in range(shape[0])]
    for row, column, value in zip(*(own.tolist() for own in entries), strict=True):
        terms[row].append((column, float(value)))
    limits = _numbers("lower", lower, shape[0], -math.inf), _numbers("upper", upper, shape[0], math.inf)
    return shape[1], [("", *row, False) for row in zip(terms, *limits, strict=True)]


class Model(Task):
    """A pure 0-1 program, from `ModelBuilder`, `read_model` or `from_arrays`. A problem is an objective."""

    def __init__(self, core: _core.Task) -> None:
        self._core = core
        #: The names of the variables, in order.
        self.variables = tuple(_core.variable_names(core))

    @staticmethod
    def from_arrays(
        A: Any,
        lower: ArrayLike | None,
        upper: ArrayLike | None,
        sense: Literal["maximise", "minimise"] = "maximise",
        *,
        objective: ArrayLike | None = None,
    ) -> "Model":
        """The binary variables x0, x1 and so on, under `lower <= A @ x <= upper`.

        `A` is dense or SciPy sparse. A limit is one number, one for each row, or None. The model's own objective is 0
        unless it is given.
        """
        count, rows = _rows_of(A, lower, upper)
        columns = [(f"x{j}", own, None) for j, own in enumerate(_numbers("objective", objective, count, 0))]
        return Model(_core.model_from((_minimises(sense), 0.0, columns, rows, [], [])))

    @property
    def sense(self) -> Literal["maximise", "minimise"]:
        """Whether the best answer has the largest objective or the smallest."""
        return "minimise" if _core.model_state(self._core)[0] else "maximise"

    @property
    def rows(self) -> list[Row]:
        """A copy of the rows, each with its `name`, `terms`, `lower` and `upper`."""
        rows = []
        for name, terms, lower, upper, _ in _core.model_state(self._core)[3]:
            rows.append(Row(name, {}, lower, upper))
            for variable, coefficient in terms:
                rows[-1].terms[variable] = rows[-1].terms.get(variable, 0) + coefficient
        return rows

    def with_rows(self, A: Any, lower: ArrayLike | None = None, upper: ArrayLike | None = None) -> "Model":
        """The same model under more rows, which are given as to `from_arrays`."""
        count, rows = _rows_of(A, lower, upper)
        if count != len(self.variables):
            raise ValueError(f"A: expected {len(self.variables)} columns, one for each variable, but found {count}")
        state = list(_core.model_state(self._core))
        state[3] += rows
        return Model(_core.model_from(tuple(state)))

    def with_linking_rows(self, names: Iterable[str]) -> "Model":
        """The same model, decomposed into the blocks that remain without these rows."""
        return Model(_core.with_linking_rows(self._core, [names] if isinstance(names, str) else list(names)))

    def __getstate__(self) -> object:
        return _core.model_state(self._core)

    def __setstate__(self, state: object) -> None:
        Model.__init__(self, _core.model_from(state))

    def _read(self, scores: Any, given: dict[str, Any]) -> Batch:
        count = len(self.variables)
        table = np.empty((1, 0)) if scores is None else floats("scores", scores, ("problems", "variables"))
        omits_constant = table.shape[1] == count - 1 and _core.constant_variable(self._core) >= 0
        if scores is not None and table.shape[1] != count and not omits_constant:
            raise ValueError(f"scores: expected the shape (problems, {count}), but found {table.shape}")
        return Batch({"scores": table}, [Output("ones", (count,), bool)])


def read_model(path: Path, *, binary: bool = False) -> Model:
    """Reads an LP or MPS file. With `binary`, its continuous variables from 0 to 1 are taken as binary."""
    return Model(_core.read_model(to_read(path), binary))


#: Its `depth` is positive while this thread runs an oracle.
in_oracle = threading.local()


@dataclass
class _Oracle:
    name: str
    variables: int
    function: Callable[[Array], ArrayLike | None]

    def __call__(self, scores: bytearray) -> object:
        depth = getattr(in_oracle, "depth", 0)
        in_oracle.depth = depth + 1
        try:
            values = self.function(np.frombuffer(scores))
        finally:
            in_oracle.depth = depth
        if values is None:
            return None
        return flags(f"the answer of the oracle of {self.name!r}", values, (self.variables,)).astype(int).tolist()


class Component:
    """A feasible set that only a function knows. All its uses share one cache in each solver.

    `oracle` maps a score for each variable to the 0s and 1s with the largest total, or to None if the set is
    empty. It must be exact. With `fixing="never"`, amortix forces no variable by a very large score.
    """

    def __init__(
        self,
        name: str,
        variables: int,
        oracle: Callable[[Array], ArrayLike | None],
        fixing: Literal["by_scores", "never"] = "by_scores",
    ) -> None:
        if not callable(oracle):
            raise TypeError(f"oracle: expected a function, but found {type(oracle).__name__}")
        if fixing not in ("by_scores", "never"):
            raise ValueError(f"fixing: expected by_scores or never, but found {fixing!r}")
        self._core = _core.Component(name, variables, _Oracle(name, variables, oracle), fixing == "by_scores")


class ModelBuilder:
    """States a 0-1 program. A variable is its index, and a row's name is optional."""

    def __init__(self, sense: Literal["maximise", "minimise"] = "maximise") -> None:
        self._core = _core.ModelBuilder(_minimises(sense))

    def add_variable(self, name: str, coefficient: float = 0) -> int:
        """A binary variable, with its coefficient in the model's own objective."""
        return self._core.add_variable(name, coefficient)

    def set_constant(self, constant: float) -> None:
        """The objective's constant."""
        self._core.set_constant(constant)

    def add_row(
        self, terms: Mapping[int, float], lower: float = -math.inf, upper: float = math.inf, name: str = ""
    ) -> None:
        """The sum of each variable times its coefficient lies within the limits."""
        expect("terms", terms, Mapping, "a dict from variables to coefficients")
        self._add_row(list(terms.items()), lower, upper, name)

    def _add_row(self, terms: list[tuple[int, float]], lower: float, upper: float, name: str) -> None:
        for variable, _ in terms:
            expect("terms", variable, (int, SupportsIndex), "variables, as add_variable gives them")
        self._core.add_row(terms, lower, upper, name)

    def one_of(self, variables: Iterable[int], name: str = "") -> None:
        """Exactly one of the variables is 1."""
        self.exactly(1, variables, name)

    def at_most(self, count: int, variables: Iterable[int], name: str = "") -> None:
        """At most `count` of the variables are 1."""
        self._add_row([(variable, 1) for variable in variables], -math.inf, count, name)

    def at_least(self, count: int, variables: Iterable[int], name: str = "") -> None:
        """At least `count` of the variables are 1."""
        self._add_row([(variable, 1) for variable in variables], count, math.inf, name)

    def exactly(self, count: int, variables: Iterable[int], name: str = "") -> None:
        """Exactly `count` of the variables are 1."""
        self._add_row([(variable, 1) for variable in variables], count, count, name)

    def implies(self, premise: int, conclusion: int, name: str = "") -> None:
        """If `premise` is 1, so is `conclusion`."""
        self.implies_any(premise, [conclusion], name)

    def implies_any(self, premise: int, conclusions: Iterable[int], name: str = "") -> None:
        """If `premise` is 1, so is at least one of `conclusions`."""
        self._add_row([(premise, 1), *((variable, -1) for variable in conclusions)], -math.inf, 0, name)

    def agree(self, a: int, b: int, name: str = "") -> None:
        """The two variables are equal."""
        self._add_row([(a, 1), (b, -1)], 0, 0, name)

    def add_component(self, component: Component, variables: Iterable[int]) -> None:
        """The variables, in this order, must form an assignment of the component."""
        expect("component", component, Component, "a Component")
        self._core.add_component(component._core, list(variables))

    def include(self, task: Task, scores: BatchScores, prefix: str, **layout: "Unpack[Layout]") -> list[int]:
        """Copies in a batch of one problem, and returns a variable for each label of each of its parts.

        Under `multi_label`, each relation of each pair has two: one for off, and then one for on.
        """
        batch = task._batch(scores, layout)
        if len(batch) != 1:
            raise ValueError(f"scores: expected a batch of one problem, but found {len(batch)}")
        return self._core.include(task._core, batch.arrays, prefix)

    def build(self) -> Model:
        """Raises ValueError if a name stands twice, a variable is unknown, or a number is not finite."""
        return Model(self._core.build())
