"""amortix as the solver of PyEPO's losses, datasets and metrics."""

import copy
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from pyepo import EPO
from pyepo.dsl.compiled import compiledBase
from pyepo.model.opt import optModel

from amortix import _core
from amortix._answers import empty_answers
from amortix._arrays import Array, floats
from amortix._models import Model
from amortix._other_models import from_gurobi, from_pyomo, gurobi_signature, pyomo_signature
from amortix._solver import Solver

__all__ = ["OptModel"]

#: PyEPO's classes whose way of setting costs and solving is known, and the methods that make up that way.
_KNOWN_BASES = ("compiledGrbProblem", "compiledOmoProblem", "optGrbModel", "optOmoModel")
_METHODS = ("setObj", "solve", "_obj_expr", "_fullCost", "_setFullObj", "_write_obj", "_read_sol")


class _Program(NamedTuple):
    model: Model
    costs: list[int]  # A cost vector and a solution run over these variables.
    problem: Any = None  # A model in PyEPO's modelling language has this, with the costs that are not predicted.

    def without_costs(self) -> object:
        """All that must stay the same while PyEPO sets one cost vector after another."""
        minimises, constant, columns, rows, *_ = _core.model_state(self.model._core)
        predicted = set(self.costs)
        columns = [(None if j in predicted else cost, fixed) for j, (_, cost, fixed) in enumerate(columns)]
        return minimises, constant, columns, [row[1:] for row in rows], self.costs


def _inner(model: Any) -> Any:
    return model._model if isinstance(model, optModel) else model


def _converted(model: Any, binary: bool) -> _Program:
    inner = _inner(model)
    is_gurobi = hasattr(inner, "getVars")
    if not is_gurobi and not hasattr(inner, "component_data_objects"):
        hint = '; pass problem.compile("gurobi") or problem.compile("pyomo")' * hasattr(inner, "c_pred_index")
        raise TypeError(f"model: expected one of amortix, gurobipy or Pyomo, but found {type(inner).__name__}{hint}")
    ours, variables = (from_gurobi if is_gurobi else from_pyomo)(inner, binary)
    if inner is model:
        return _Program(ours, list(range(len(variables))))
    bases = [own for own in type(model).__mro__ if own.__name__ in _KNOWN_BASES]
    if not bases or any(
        name in vars(model) or getattr(type(model), name, None) is not getattr(bases[0], name, None)
        for name in _METHODS
    ):
        raise ValueError("model: it has its own way of setting costs or solving, which amortix cannot see")
    if (model.modelSense == EPO.MINIMIZE) != (ours.sense == "minimise"):
        raise ValueError("model: its modelSense is not the sense of the model that it wraps; make the two agree")
    chosen = model.x.reshape(-1).tolist() if hasattr(model.x, "reshape") else list(model.x.values())
    places = {id(own): place for place, own in enumerate(variables)}
    costs = [own.index if is_gurobi else places[id(own)] for own in chosen]
    return _Program(ours, costs, model.problem if isinstance(model, compiledBase) else None)


class _Source:
    """The model of another library that a program was converted from. Its owner can still change it."""

    def __init__(self, model: Any, binary: bool) -> None:
        self._model, self._binary = model, binary
        self.program = _converted(model, binary)
        self._signature_of = gurobi_signature if hasattr(_inner(model), "getVars") else pyomo_signature
        self._signature = self._signature_of(_inner(model))

    def expect_unchanged(self) -> None:
        signature = self._signature_of(_inner(self._model))
        if signature is None or signature == self._signature:
            return
        if _converted(self._model, self._binary).without_costs() != self.program.without_costs():
            raise ValueError("the wrapped model has changed since this OptModel was made; make a new OptModel from it")
        self._signature = signature


@dataclass(frozen=True)
class _Compiled:
    """A program with its solver. Copies share it, and another process gets the solver's caches with it."""

    program: _Program
    source: _Source | None = None
    solver: Solver = field(default_factory=Solver)

    def expect_current(self) -> None:
        if self.source is not None:
            self.source.expect_unchanged()

    def __deepcopy__(self, _: object) -> "_Compiled":
        return self

    def __reduce__(self) -> tuple[type, tuple[_Program, None, Solver]]:
        self.expect_current()
        return _Compiled, (self.program, None, self.solver)


def _compiled(model: Any, binary: bool) -> _Compiled:
    if isinstance(model, _Compiled):
        return model
    if isinstance(model, Model):
        constant = _core.constant_variable(model._core)
        return _Compiled(_Program(model, [j for j in range(len(model.variables)) if j != constant]))
    source = _Source(model, binary)
    return _Compiled(source.program, source)


class _NoBackend:
    """Stands where PyEPO's own models keep a solver's model, which only code that needs Gurobi itself looks into."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise TypeError(
            f"an OptModel has no Gurobi model whose {name} could be used; "
            "give optDatasetConstrs the PyEPO model over Gurobi itself, and change a model before you wrap it"
        )


def _vector(name: str, given: Any, size: int | str) -> Array:
    return floats(name, given if hasattr(given, "detach") else np.asarray(given, float), (size,))


class OptModel(optModel):  # type: ignore[misc]
    """A PyEPO `optModel` that amortix solves, for use with PyEPO's losses, datasets and metrics.

    `model` is an `amortix.Model`, a gurobipy or Pyomo model, or a PyEPO model that wraps one of the last two, such as
    a problem of `pyepo.dsl` that was compiled for either. A cost vector follows the order of its variables, or of a
    PyEPO model's `x`. With `binary`, continuous variables from 0 to 1 are taken as binary, which changes no optimum of
    a model of paths, flows or matchings.

    Raises `ValueError` if the model is not linear, or has a variable that is neither binary nor fixed. Once the given
    model has changed in anything but its predicted costs, `solve` raises that too. That check takes time in proportion
    to the model's size, and an `amortix.Model` needs none. `optDatasetConstrs` reads Gurobi's own state, and so raises
    `TypeError`. Give it the Gurobi model instead.
    """

    def __init__(self, model: Any, *, binary: bool = False) -> None:
        self._compiled = _compiled(model, binary)
        self._task, costs, self.problem = self._compiled.program
        super().__init__()
        minimises, _, columns, *_ = _core.model_state(self._task._core)
        self._sense = EPO.MINIMIZE if minimises else EPO.MAXIMIZE
        self._costs = np.array(costs, np.intp)
        self._objective = np.array([[cost for _, cost, _ in columns]])
        # A fixed variable keeps its own value, which need not be 0 or 1.
        self._fixed = {place: columns[j][2] for place, j in enumerate(costs) if columns[j][2] not in (None, 0, 1)}
        # One problem at a time costs less than making these arrays would.
        self._batch = self._task._batch(self._objective, {})
        self._answers, self._rows = empty_answers(self._batch, (), {})

    def _getModel(self) -> tuple[_NoBackend, list[str]]:
        return _NoBackend(), [self._task.variables[j] for j in self._compiled.program.costs]

    @property
    def modelSense(self) -> Any:
        """`EPO.MINIMIZE` or `EPO.MAXIMIZE`, as the given model says. Assigning the other raises `AttributeError`."""
        return self._sense

    @modelSense.setter
    def modelSense(self, sense: Any) -> None:
        if sense != self._sense:
            raise AttributeError("OptModel.modelSense: it is that of the wrapped model; set it there before wrapping")

    @property
    def num_cost(self) -> int:
        """The number of predicted costs."""
        return len(self.x) if self.problem is None else int(self.problem.num_cost)

    @property
    def c_pred_index(self) -> Any:
        """The variables that get the predicted costs, for a problem of `pyepo.dsl`, and otherwise None."""
        return None if self.problem is None else self.problem.c_pred_index

    def _fullCost(self, predicted: Any) -> Any:
        return predicted if self.problem is None else compiledBase._fullCost(self, predicted)

    def get_config(self) -> dict[str, Any]:
        """Returns the keywords from which PyEPO rebuilds this model. They carry what its solver has learnt."""
        self._compiled.expect_current()
        return {"model": self._compiled}

    def setObj(self, c: Any) -> None:
        """Sets the costs for the next `solve`. `c` is an array or a tensor with `num_cost` numbers."""
        costs = _vector("c", c, "costs")
        self._setFullObj(self._fullCost(costs) if len(costs) == self.num_cost else costs)

    def _setFullObj(self, c: Any) -> None:
        self._objective[0, self._costs] = _vector("c", c, len(self.x))

    def solve(self) -> tuple[Array, float]:
        """Returns the optimal 0s and 1s as floats, and their objective. Raises `RuntimeError` if none are feasible."""
        self._answers.ones[:] = False
        with self._compiled.solver._sessions.one() as core:
            self._compiled.expect_current()
            core.solve(self._task._core, self._batch.arrays, self._rows, {}, None)
        score = float(self._answers.score[0])
        if score != score:
            raise RuntimeError("amortix found no solution: the model is infeasible")
        solution = self._answers.ones[0, self._costs].astype(float)
        for place, value in self._fixed.items():
            solution[place] = value
        return solution, score if self.problem is None else score + self.problem.obj_offset

    def copy(self) -> "OptModel":
        """Returns a model whose costs can be set apart from this one's. The two share one solver and its caches."""
        return copy.deepcopy(self)

    def addConstr(self, coefs: Any, rhs: float) -> "OptModel":
        """Returns a new model that also has the constraint `coefs @ x <= rhs`. This model stays as it is."""
        row = np.zeros_like(self._objective)
        row[0, self._costs] = _vector("coefs", coefs, len(self.x))
        program = self._compiled.program._replace(model=self._task.with_rows(row, upper=float(rhs)))
        other = OptModel(replace(self._compiled, program=program, solver=Solver()))
        other._objective[:] = self._objective
        return other

    def __getstate__(self) -> tuple[_Compiled, Array]:
        return self._compiled, self._objective

    def __setstate__(self, state: tuple[_Compiled, Array]) -> None:
        OptModel.__init__(self, state[0])
        self._objective[:] = state[1]
