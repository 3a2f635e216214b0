"""Runs one solver that has a Python package on a stream of 0-1 programs, for `amortix-bench peers`.

usage: peers.py PEER PROBLEMS.jsonl SECONDS RESULT.json

Each peer gets one thread and a gap of zero, keeps one model for each class, and is timed on its solves alone.
"""

import json
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import Any

Row = tuple[list[int], list[float], float, float]  # columns, coefficients, lower and upper limit
Optimum = float | str  # a number, or "infeasible"

# HiGHS and CP-SAT call it with the seconds so far, the best score and the bound.
Watch = Callable[[float, float, float], None]


@dataclass
class Objective:
    costs: list[float]
    lower: list[int]
    upper: list[int]
    watch: Watch | None = None


# From an objective and a time limit to the optimum (None if the time ran out) and the seconds taken.
Solve = Callable[[Objective, float], tuple[Optimum | None, float]]


def timed(action: Callable[[], Any]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def highs(highspy: Any, count: int, rows: list[Row]) -> Solve:
    model = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0}.items():
        model.setOptionValue(option, value)
    everything = list(range(count))
    model.addVars(count, [0.0] * count, [1.0] * count)
    model.changeColsIntegrality(count, everything, [int(highspy.HighsVarType.kInteger)] * count)
    model.changeObjectiveSense(highspy.ObjSense.kMaximize)
    for columns, values, lower, upper in rows:
        model.addRow(lower, upper, len(columns), columns, values)

    def solve(objective: Objective, limit: float) -> tuple[Optimum | None, float]:
        model.changeColsCost(count, everything, objective.costs)
        model.changeColsBounds(count, everything, objective.lower, objective.upper)
        model.setOptionValue("time_limit", model.getRunTime() + limit)
        if watch := objective.watch:
            model.cbMipInterrupt.subscribe(
                lambda now: watch(now.data_out.running_time, now.data_out.mip_primal_bound, now.data_out.mip_dual_bound)
            )
        seconds = timed(model.run)
        if model.getModelStatus() == highspy.HighsModelStatus.kOptimal:
            return model.getObjectiveValue(), seconds
        return "infeasible" if model.getModelStatus() == highspy.HighsModelStatus.kInfeasible else None, seconds

    return solve


def gurobi(gurobipy: Any, count: int, rows: list[Row]) -> Solve:
    for option, value in {"OutputFlag": 0, "Threads": 1, "MIPGap": 0, "MIPGapAbs": 0}.items():
        gurobipy.setParam(option, value)
    model = gurobipy.Model()
    model.ModelSense = gurobipy.GRB.MAXIMIZE
    x = [model.addVar(vtype="B") for _ in range(count)]
    for columns, values, lower, upper in rows:
        total = gurobipy.LinExpr(values, [x[j] for j in columns])
        for sense, side in [("=", lower)] if lower == upper else [(">", lower), ("<", upper)]:
            if math.isfinite(side):
                model.addLConstr(total, sense, side)

    def solve(objective: Objective, limit: float) -> tuple[Optimum | None, float]:
        for name, numbers in {"Obj": objective.costs, "LB": objective.lower, "UB": objective.upper}.items():
            model.setAttr(name, x, numbers)
        model.Params.TimeLimit = limit
        model.update()
        seconds = timed(model.optimize)
        if model.Status == gurobipy.GRB.OPTIMAL:
            return model.ObjVal, seconds
        return "infeasible" if model.Status in (gurobipy.GRB.INFEASIBLE, gurobipy.GRB.INF_OR_UNBD) else None, seconds

    return solve


def cp_sat(cp_model: Any, count: int, rows: list[Row]) -> Solve:
    model = cp_model.CpModel()
    x = [model.new_bool_var("") for _ in range(count)]
    for columns, values, lower, upper in rows:
        if not all(float(value).is_integer() for value in values):
            raise ValueError("its rows take whole coefficients only")
        reach = sum(map(abs, values)) + 1
        total = cp_model.LinearExpr.weighted_sum([x[j] for j in columns], list(map(int, values)))
        model.add_linear_constraint(total, math.ceil(max(lower, -reach)), math.floor(min(upper, reach)))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.absolute_gap_limit = 0

    def watched_by(watch: Watch) -> Any:
        """Makes the solver report each bound, and returns the callback that reports each solution."""

        def on_solution(now: Any) -> None:
            watch(now.wall_time, now.objective_value, now.best_objective_bound)

        start = time.perf_counter()
        solver.best_bound_callback = lambda bound: watch(time.perf_counter() - start, -math.inf, bound)
        return type("Watcher", (cp_model.CpSolverSolutionCallback,), {"on_solution_callback": on_solution})()

    def solve(objective: Objective, limit: float) -> tuple[Optimum | None, float]:
        model.maximize(cp_model.LinearExpr.weighted_sum(x, objective.costs))
        model.clear_assumptions()
        model.add_assumptions([v for v, lower in zip(x, objective.lower, strict=True) if lower])
        model.add_assumptions([~v for v, upper in zip(x, objective.upper, strict=True) if not upper])
        solver.parameters.max_time_in_seconds = limit
        status = solver.solve(model, watched_by(objective.watch) if objective.watch else None)
        if status == cp_model.MODEL_INVALID:
            raise ValueError(model.validate().partition("\n")[0] or "it calls the model invalid")
        if status == cp_model.OPTIMAL:
            return math.fsum(c for c, v in zip(objective.costs, x, strict=True) if solver.value(v)), solver.wall_time
        return "infeasible" if status == cp_model.INFEASIBLE else None, solver.wall_time

    return solve


PEERS = {"HiGHS": ("highspy", highs), "Gurobi": ("gurobipy", gurobi), "CP-SAT": ("ortools.sat.python.cp_model", cp_sat)}


def run(peer: str, path: str, budget: float, most_building: float = 2) -> dict[str, Any]:
    """Building models is not timed, but it ends the run once it has taken `most_building` times the budget."""
    package, build = PEERS[peer]
    try:
        module = import_module(package)
    except ImportError:
        return {"optima": [], "seconds": 0, "note": f"absent (pip install {package.split('.')[0]})"}
    classes: dict[int, list[Row]] = {}
    models: dict[int, Solve] = {}
    optima: list[Optimum | None] = []
    seconds, note = 0.0, ""
    end = time.monotonic() + (1 + most_building) * budget
    with open(path) as lines:
        for problem in map(json.loads, lines):
            if seconds >= budget or time.monotonic() >= end:
                break
            key, objective = problem["class"], Objective(problem["costs"], problem["lower"], problem["upper"])
            if "rows" in problem:
                classes[key] = [
                    (columns, values, -math.inf if lower is None else lower, math.inf if upper is None else upper)
                    for columns, values, lower, upper in problem["rows"]
                ]
            try:
                if not objective.costs:
                    raise ValueError("this script passes on no problem without variables")
                if key not in models:
                    models[key] = build(module, len(objective.costs), classes[key])
                optimum, taken = models[key](objective, budget)
            except Exception as error:  # each package has its own way to refuse
                optima.append(None)
                note = f"refused: {error}"
                continue
            if optimum is None:
                break
            optima.append(optimum if isinstance(optimum, str) else optimum + problem["constant"])
            seconds += taken
    return {"optima": optima, "seconds": seconds, "note": note}


if __name__ == "__main__":
    with open(sys.argv[4], "w") as result:
        json.dump(run(sys.argv[1], sys.argv[2], float(sys.argv[3])), result)
