"""Any 0-1 program, with Python functions as the oracles of its parts."""

import math
import operator
import threading
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike

from amortix import _core
from amortix._arrays import Array, Names, Path, columns_of, expect, flags, floats, integers, is_numbered, to_read
from amortix._display import Sheet, counted, shortened
from amortix._sealed import Sealed
from amortix._tasks import Batch, BatchScores, Layout, Output, Task

if TYPE_CHECKING:
    from typing_extensions import Unpack


class Row(NamedTuple):
    """One linear constraint of a `Model`: the sum of the coefficients of the variables at 1 lies within the limits."""

    terms: dict[int, float]
    """The coefficient of each variable in the row, by the variable's index."""
    lower: float
    """The least that the sum may be, or -inf."""
    upper: float
    """The most that the sum may be, or inf."""
    name: str
    """What messages and `Model.with_linking_rows` call the row."""


def _minimises(sense: str) -> bool:
    if str(sense).lower() not in ("maximise", "minimise", "maximize", "minimize", "max", "min"):
        raise ValueError(f"sense: expected maximise or minimise, but found {sense!r}")
    return sense.lower().startswith("min")


def _as_floats(given: Any) -> Any:
    """A frame or a series keeps its names."""
    return given.astype(float) if hasattr(given, "astype") else given if columns_of(given) else np.asarray(given, float)


def _numbers(name: str, given: Any, count: int, absent: float, names: Names) -> list[float]:
    numbers = _as_floats(absent if given is None else given)
    return list(floats(name, np.full(count, numbers) if np.ndim(numbers) == 0 else numbers, (count,), names).tolist())


def _rows_of(matrix: Any, lower: Any, upper: Any, variables: Names) -> tuple[int, list[tuple[Any, ...]]]:
    """Returns the number of columns, and the rows as a pickled model has them."""
    entries: tuple[Any, ...]
    if hasattr(matrix, "tocoo"):
        sparse = matrix.tocoo()
        shape, entries = sparse.shape, (sparse.row, sparse.col, sparse.data)
    else:
        dense = floats("A", _as_floats(matrix), ("rows", "variables"), variables)
        shape, entries = dense.shape, (*dense.nonzero(), dense[dense.nonzero()])
    terms: list[list[tuple[int, float]]] = [[] for _ in range(shape[0])]
    for row, column, value in zip(*(own.tolist() for own in entries), strict=True):
        terms[row].append((column, float(value)))
    names = list(matrix.index) if hasattr(matrix, "columns") and hasattr(matrix, "index") else None
    limits = _numbers("lower", lower, shape[0], -math.inf, names), _numbers("upper", upper, shape[0], math.inf, names)
    return shape[1], [("", *row, False) for row in zip(terms, *limits, strict=True)]


class Model(Task):
    """A 0-1 program: variables that are each 0 or 1, under linear constraints that are called rows.

    Get one from `ModelBuilder`, `read_model` or `Model.from_arrays`. Each of its problems is an objective, with a
    coefficient for each variable, so `Solver.solve` takes scores in the shape (problems, variables). Without scores it
    solves the model's own objective. A coefficient of -inf, or inf when minimising, holds its variable at 0.

    A data frame's columns are matched to the variables by name. It needs one for each variable, and no other.
    The scores may leave out a variable that only carries the objective's constant. A model with oracles of your own can
    be pickled if their functions can.
    """

    _takes = frozenset({"evidence"})

    def __init__(self, core: _core.Task) -> None:
        self._core = core
        self._variables = tuple(_core.variable_names(core))
        self._states = tuple(_core.network_states(core))

    @staticmethod
    def from_arrays(
        A: Any,
        lower: ArrayLike | None,
        upper: ArrayLike | None,
        sense: Literal["maximise", "minimise"] = "maximise",
        *,
        objective: ArrayLike | None = None,
    ) -> "Model":
        """Makes a model whose variables x0, x1 and so on are each 0 or 1, under `lower <= A @ x <= upper`.

        `A` is a dense or SciPy sparse matrix in the shape (rows, variables). `lower` and `upper` are each one number
        for all rows, one for each row, or None for no limit. `sense` says whether the best objective is the largest or
        the smallest. `objective` has the model's own coefficient for each variable, and is 0 by default.

        If `A` is a data frame, its columns name the variables. A series is then matched by name: `objective` to the
        columns, and `lower` and `upper` to the index.
        """
        names = columns_of(A)
        count, rows = _rows_of(A, lower, upper, names)
        costs = _numbers("objective", objective, count, 0, names)
        if names is None or is_numbered(names):
            names = [f"x{j}" for j in range(count)]
        columns = [(name, cost, None) for name, cost in zip(names, costs, strict=True)]
        return Model(_core.model_from((_minimises(sense), 0.0, columns, rows, [], [], [], [])))

    @staticmethod
    def from_factors(states: Iterable[int], factors: Iterable[tuple[Iterable[int], ArrayLike]]) -> "Model":
        """Makes the model of a Markov or Bayesian network whose variables have so many states each.

        A factor is a pair of its variables, counted from 0, and its values, with an axis for each of those variables in
        that order. An answer's score is the natural logarithm of the product of the factors. `Solver.solve` takes
        `evidence` for such a model, and its answers have `states`.

        The model has a 0-1 variable for each state, named as in "x3=1". So `with_rows` can add constraints, and scores
        add to the logarithm. Raises `ValueError` if a factor has the wrong shape or a negative value.
        """
        sizes, tables = [operator.index(own) for own in states], []
        for index, (variables, values) in enumerate(factors):
            expect(f"factors[{index}]", variables, Iterable, "a list of variables before the values")
            scope = integers(f"factors[{index}]'s variables", list(variables), ("variables",)).tolist()
            shape = tuple(sizes[own] if 0 <= own < len(sizes) else "states" for own in scope)
            table = floats(f"factors[{index}]", np.reshape(_as_floats(values), np.shape(values) or 1), shape or (1,))
            tables.append((scope, table.ravel().tolist()))
        return Model(_core.make_network(sizes, tables))

    @property
    def states(self) -> tuple[int, ...]:
        """The number of states of each variable of a network. It is empty for any other model."""
        return self._states

    @property
    def variables(self) -> tuple[str, ...]:
        """The names of the variables, in the order of the scores and of `Answers.ones`."""
        return self._variables

    @property
    def sense(self) -> Literal["maximise", "minimise"]:
        """Whether the best answer has the largest objective or the smallest."""
        return "minimise" if _core.model_state(self._core)[0] else "maximise"

    @property
    def rows(self) -> list[Row]:
        """A copy of the linear constraints, as named tuples of `name`, `terms`, `lower` and `upper`.

        `terms` is a dict from the indices of variables to their coefficients.
        """
        rows = []
        for name, terms, lower, upper, _ in _core.model_state(self._core)[3]:
            rows.append(Row({}, lower, upper, name))
            for variable, coefficient in terms:
                rows[-1].terms[variable] = rows[-1].terms.get(variable, 0) + coefficient
        return rows

    def with_rows(self, A: Any, lower: ArrayLike | None = None, upper: ArrayLike | None = None) -> "Model":
        """Returns a copy of the model that also keeps `lower <= A @ x <= upper`.

        The arguments are as for `from_arrays`. Raises `ValueError` unless `A` has a column for each variable.
        """
        count, rows = _rows_of(A, lower, upper, self.variables)
        if count != len(self.variables):
            raise ValueError(f"A: expected {len(self.variables)} columns, one for each variable, but found {count}")
        state = list(_core.model_state(self._core))
        state[3] += rows
        return Model(_core.model_from(tuple(state)))

    def with_linking_rows(self, names: Iterable[str]) -> "Model":
        """Returns a copy of the model in which the named rows are the ones that link its blocks.

        The blocks are the independent pieces that remain without those rows, and amortix otherwise looks for them
        itself. The optimum stays the same. Raises `ValueError` if no row has one of the names.
        """
        return Model(_core.with_linking_rows(self._core, [names] if isinstance(names, str) else list(names)))

    def __getstate__(self) -> object:
        return _core.model_state(self._core)

    def __setstate__(self, state: Any) -> None:
        Model.__init__(self, _core.model_from((*state, [], [])[:8]))  # Only a network needs the last two.

    def _names_for(self, given: Any) -> Names:
        """The variables that a frame's columns stand for. It may omit the variable that carries the constant."""
        if type(given) is np.ndarray or (columns := columns_of(given)) is None:
            return None
        omitted = _core.constant_variable(self._core)
        return [name for j, name in enumerate(self.variables) if j != omitted or name in columns]

    def _sheet(self) -> Sheet:
        minimises, _, _, rows, *_ = _core.model_state(self._core)
        title = f"A model that {'minimises' if minimises else 'maximises'}"
        lines = [[counted(len(self.variables), "variable"), shortened(self.variables)]]
        return Sheet(title, (), [*lines, [counted(len(rows), "row"), shortened([own[0] for own in rows])]])

    def _read(self, scores: Any, given: dict[str, Any]) -> Batch:
        count, shape = len(self.variables), ("problems", "variables")
        table = np.empty((1, 0)) if scores is None else floats("scores", scores, shape, self._names_for(scores))
        omits_constant = table.shape[1] == count - 1 and _core.constant_variable(self._core) >= 0
        if scores is not None and table.shape[1] != count and not omits_constant:
            raise ValueError(f"scores: expected the shape (problems, {count}), but found {table.shape}")
        arrays = {"scores": table}
        if "evidence" in given:
            arrays["evidence"] = self._read_evidence(given["evidence"], "problems" if scores is None else len(table))
        if "evidence" in given and scores is None:
            arrays["scores"] = np.empty((len(arrays["evidence"]), 0))
        return Batch(arrays, [Output("ones", (count,), bool, states=self._states, names=self.variables)])

    def _read_evidence(self, given: Any, problems: int | str) -> Array:
        if not self._states:
            raise TypeError("evidence: only a network takes it, from a UAI file or from_factors")
        names = [f"x{variable}" for variable in range(len(self._states))] if columns_of(given) else None
        return integers("evidence", given, (problems, len(self._states)), -1, names=names)


def read_model(path: Path, *, binary: bool = False) -> Model:
    """Reads a 0-1 program from an LP, MPS, OPB, WBO, CNF or WCNF file, or a network from a UAI file.

    With `binary`, continuous variables from 0 to 1 are taken as binary, which changes no optimum of a model of paths,
    flows or matchings. Raises `ValueError` if the file is faulty, or has a variable that is neither binary nor fixed.
    """
    return Model(_core.read_model(to_read(path), binary))


#: Its `depth` is positive while this thread runs an oracle or a callback.
in_oracle = threading.local()


def call_as_oracle(function: Callable[[Any], Any], argument: object) -> Any:
    """Calls a user's function from within a solve."""
    depth = getattr(in_oracle, "depth", 0)
    in_oracle.depth = depth + 1
    try:
        return function(argument)
    finally:
        in_oracle.depth = depth


@dataclass
class _Oracle:
    name: str
    variables: int
    function: Callable[[Array], ArrayLike | None]

    def __call__(self, scores: bytearray) -> object:
        values = call_as_oracle(self.function, np.frombuffer(scores))
        if values is None:
            return None
        return flags(f"the answer of the oracle of {self.name!r}", values, (self.variables,)).astype(int).tolist()


class Component(Sealed):
    """A constraint on some 0-1 variables that is given by a function of your own, such as a parser.

    Add it to models with `ModelBuilder.add_component`. All its uses share one cache in each solver.

    - `name` appears in errors and statistics.
    - `variables` is the number of variables.
    - `oracle` takes an array with a score for each variable. It returns the allowed 0s and 1s with the largest total
        score, or None if none are allowed. It must be exact, and what it allows must never change. An exception that it
        raises reaches the caller of the solver.
    - `fixing` says how a search may force a variable to 0 or 1. With "by_scores", it gives the variable a score that
        outweighs all others. With "never", answers may stay "bounded" or "unknown", and it is an error to forbid one of
        the variables or to call `Solver.solve_best`.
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


class ModelBuilder(Sealed):
    """Builds a `Model` from 0-1 variables and linear constraints, which are called rows.

    `sense` says whether the best objective is the largest or the smallest. A variable is the index that `add_variable`
    returns. Each method that adds a row takes an optional `name`, by which `Solver.conflicts` refers to the row.
    """

    def __init__(self, sense: Literal["maximise", "minimise"] = "maximise") -> None:
        self._core = _core.ModelBuilder(_minimises(sense))

    def add_variable(self, name: str, coefficient: float = 0) -> int:
        """Adds a variable that is 0 or 1, and returns its index.

        `name` must be unique and not empty. `coefficient` is what the variable adds to the model's own objective when
        it is 1.
        """
        return self._core.add_variable(name, coefficient)

    def set_constant(self, constant: float) -> None:
        """Sets the number that is added to every answer's objective. It replaces any that `include` has added."""
        self._core.set_constant(constant)

    def add_row(
        self, terms: Mapping[int, float], lower: float = -math.inf, upper: float = math.inf, name: str = ""
    ) -> None:
        """Requires a weighted sum to lie from `lower` to `upper`. `terms` maps each variable to its coefficient."""
        expect("terms", terms, Mapping, "a dict from variables to coefficients")
        self._add_row(list(terms.items()), lower, upper, name)

    def _add_row(self, terms: list[tuple[int, float]], lower: float, upper: float, name: str) -> None:
        for variable, _ in terms:
            expect("terms", variable, (int, SupportsIndex), "variables, as add_variable gives them")
        self._core.add_row(terms, lower, upper, name)

    def one_of(self, variables: Iterable[int], name: str = "") -> None:
        """Requires exactly one of the variables to be 1, as for the labels of one token."""
        self.exactly(1, variables, name)

    def at_most(self, count: int, variables: Iterable[int], name: str = "") -> None:
        """Allows no more than `count` of the variables to be 1."""
        self._add_row([(variable, 1) for variable in variables], -math.inf, count, name)

    def at_least(self, count: int, variables: Iterable[int], name: str = "") -> None:
        """Requires `count` or more of the variables to be 1."""
        self._add_row([(variable, 1) for variable in variables], count, math.inf, name)

    def exactly(self, count: int, variables: Iterable[int], name: str = "") -> None:
        """Requires the number of variables that are 1 to equal `count`."""
        self._add_row([(variable, 1) for variable in variables], count, count, name)

    def implies(self, premise: int, conclusion: int, name: str = "") -> None:
        """Requires `conclusion` to be 1 whenever `premise` is."""
        self.implies_any(premise, [conclusion], name)

    def implies_any(self, premise: int, conclusions: Iterable[int], name: str = "") -> None:
        """Requires at least one of `conclusions` to be 1 whenever `premise` is."""
        self._add_row([(premise, 1), *((variable, -1) for variable in conclusions)], -math.inf, 0, name)

    def agree(self, a: int, b: int, name: str = "") -> None:
        """Requires the two variables to be equal. Use it to tie together problems that `include` has copied in."""
        self._add_row([(a, 1), (b, -1)], 0, 0, name)

    def add_component(self, component: Component, variables: Iterable[int]) -> None:
        """Requires the variables, in this order, to take values that the component's oracle allows.

        Several components may share a variable, and must then agree on its value.
        """
        expect("component", component, Component, "a Component")
        self._core.add_component(component._core, list(variables))

    def include(self, task: Task, scores: BatchScores, prefix: str, **layout: "Unpack[Layout]") -> list[int]:
        """Copies one problem of any task into the model, with its constraints, and returns its new variables.

        `scores` and the keywords are as for `Solver.solve`, for a batch of exactly one problem. The scores count as
        gains, so they are negated in a model that minimises. `prefix` goes before the names of the copies.

        There is a variable for each label of each part, in the order of the scores. A label that is on or off by itself
        (a `flag`, or one of `any`, `multi_label` or `multi_type`) has two: one for off, and then one for on. A sequence
        with transitions adds variables for its steps at the end. A model's variables keep their order.
        """
        batch = task._batch(scores, layout)
        if len(batch) != 1:
            raise ValueError(f"scores: expected a batch of one problem, but found {len(batch)}")
        return self._core.include(task._core, batch.arrays, prefix)

    def build(self) -> Model:
        """Returns the model as it stands.

        Raises `ValueError` if two variables have one name, a variable is unknown, a coefficient is not finite, or no
        number lies within a row's limits.
        """
        return Model(self._core.build())
