"""amortix as the solver of PyEPO's losses, datasets and metrics."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pyepo import EPO
from pyepo.model.opt import optModel

from amortix import _core
from amortix._answers import empty_answers
from amortix._arrays import Array, floats
from amortix._models import Model
from amortix._other_models import from_gurobi, from_pyomo
from amortix._solver import Solver

__all__ = ["OptModel"]


@dataclass(frozen=True)
class _Compiled:
    """A model with its solver. Copies share it, and another process gets the solver's caches with it."""

    model: Model
    costs: list[int]  # These variables get the predicted costs.
    solver: Solver = field(default_factory=Solver)

    def __deepcopy__(self, _: object) -> "_Compiled":
        return self


def _compiled(model: Any, binary: bool) -> _Compiled:
    if isinstance(model, _Compiled):
        return model
    if isinstance(model, Model):
        return _Compiled(model, [j for j in range(len(model.variables)) if j != _core.constant_variable(model._core)])
    inner = model._model if isinstance(model, optModel) else model
    if not hasattr(inner, "getVars") and not hasattr(inner, "component_data_objects"):
        raise TypeError(f"model: expected one of amortix, gurobipy or Pyomo, but found {type(inner).__name__}")
    is_gurobi = hasattr(inner, "getVars")
    ours, variables = (from_gurobi if is_gurobi else from_pyomo)(inner, binary)
    if inner is model:
        return _Compiled(ours, list(range(len(variables))))
    bases = [own for own in type(model).__mro__ if own.__name__ in ("optGrbModel", "optOmoModel")]
    methods = ("setObj", "solve", "_obj_expr", "_fullCost")
    if not bases or any(getattr(type(model), name, None) is not getattr(bases[0], name, None) for name in methods):
        raise ValueError("model: it has its own way of setting costs or solving, which amortix cannot see")
    chosen = model.x.reshape(-1).tolist() if hasattr(model.x, "reshape") else list(model.x.values())
    places = {id(own): place for place, own in enumerate(variables)}
    return _Compiled(ours, [own.index if is_gurobi else places[id(own)] for own in chosen])


class OptModel(optModel):  # type: ignore[misc]
    """A PyEPO `optModel` that amortix solves, for use with PyEPO's losses, datasets and metrics.

    `model` is an `amortix.Model`, a gurobipy or Pyomo model, or a PyEPO model that wraps one of the last two. A cost
    vector follows the order of its variables, or of a PyEPO model's `x`. With `binary`, continuous variables from 0 to
    1 are taken as binary, which changes no optimum of a model of paths, flows or matchings.

    Raises `ValueError` if the model is not linear, or has a variable that is neither binary nor fixed.
    """

    def __init__(self, model: Any, *, binary: bool = False) -> None:
        self._compiled = _compiled(model, binary)
        super().__init__()
        self.modelSense = EPO.MINIMIZE if self._model.sense == "minimise" else EPO.MAXIMIZE
        """`EPO.MINIMIZE` or `EPO.MAXIMIZE`, as the given model says."""
        self._costs = np.array(self._compiled.costs, np.intp)
        self._objective = np.array([[cost for _, cost, _ in _core.model_state(self._model._core)[2]]])
        # One problem at a time costs less than making these arrays would.
        self._batch = self._model._batch(self._objective, {})
        self._answers, self._rows = empty_answers(self._batch, (), [])

    def _getModel(self) -> tuple[Model, list[str]]:
        model = self._compiled.model
        return model, [model.variables[j] for j in self._compiled.costs]

    def get_config(self) -> dict[str, Any]:
        """Returns the keywords from which PyEPO rebuilds this model. They carry what its solver has learnt."""
        return {"model": self._compiled}

    def setObj(self, c: Any) -> None:
        """Sets the costs for the next `solve`. `c` is an array or a tensor with one number for each variable."""
        self._objective[0, self._costs] = floats(
            "c", c if hasattr(c, "detach") else np.asarray(c, float), (len(self.x),)
        )

    def solve(self) -> tuple[Array, float]:
        """Returns the optimal 0s and 1s as floats, and their objective. Raises `RuntimeError` if none are feasible."""
        self._answers.ones[:] = False
        with self._compiled.solver._turn() as core:
            core.solve(self._model._core, self._batch.arrays, self._rows, 0, None)
        score = float(self._answers.score[0])
        if score != score:
            raise RuntimeError("amortix found no solution: the model is infeasible")
        return self._answers.ones[0, self._costs].astype(float), score

    def copy(self) -> "OptModel":
        """Returns a model whose costs can be set apart from this one's. The two share one solver and its caches."""
        return copy.deepcopy(self)

    def addConstr(self, coefs: Any, rhs: float) -> "OptModel":
        """Returns a new model that also has the constraint `coefs @ x <= rhs`. This model stays as it is."""
        row = np.zeros_like(self._objective)
        row[0, self._costs] = floats(
            "coefs", coefs if hasattr(coefs, "detach") else np.asarray(coefs, float), (len(self.x),)
        )
        other = OptModel(_Compiled(self._model.with_rows(row, upper=float(rhs)), self._compiled.costs))
        other._objective[:] = self._objective
        return other

    def __getstate__(self) -> tuple[_Compiled, Array]:
        return self._compiled, self._objective

    def __setstate__(self, state: tuple[_Compiled, Array]) -> None:
        OptModel.__init__(self, state[0])
        self._objective[:] = state[1]
