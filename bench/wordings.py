"""Times five tasks, each worded in three ways, and checks that the wordings agree on the optimum.

The times include grounding, which a wording by pairs makes longer whatever the solver does.
"""

import itertools
import math
from typing import Any

import numpy as np
from measure import row, table

import amortix

ROUNDS, LIMIT = 3, 10
DRAW = np.random.default_rng(0)


def scored(tuples: list[Any]) -> dict[str, Any]:
    return {"args": tuples, "scores": DRAW.normal(size=len(tuples)).round(3).tolist()}


def grid(rows: int, columns: int) -> list[Any]:
    return list(itertools.product(range(rows), range(columns)))


def one_each(flag: str, over: str) -> list[str]:
    """Three ways to say that each value of the flag's other argument has exactly one `over`."""
    each, other = f"listed {flag.replace(over, '_')}", flag.replace(over, "z")
    count, some = f"{each} -> count({over}: {flag})", f"{each} -> exists({over}: {flag})"
    return [f"{count} = 1", f"{count} <= 1\n{some}", f"{flag} & {other} & {over} < z -> false\n{some}"]


PAIRS = list(itertools.combinations(range(40), 2))
FRAMES = 1000
TASKS: dict[str, tuple[str, list[str], dict[str, Any]]] = {
    "assignment": (
        "flag job(x, y)",
        [f"{a}\n{b}" for a, b in zip(one_each("job(x, y)", "y"), one_each("job(x, y)", "x"), strict=True)],
        {"job": scored(grid(25, 25))},
    ),
    "pairing": ("flag pair(x, y) symmetric", one_each("pair(x, y)", "y"), {"pair": scored(PAIRS)}),
    "colouring": (
        "flag has(x, y)\ngiven rivals(a, b) symmetric\nrivals(a, b) & has(a, c) -> not has(b, c)",
        one_each("has(x, y)", "y"),
        {"has": scored(grid(40, 4)), "rivals": {"args": [pair for pair in PAIRS if DRAW.random() < 0.12]}},
    ),
    "overlapping spans": (
        "scores additive\nflag on(s)\ngiven covers(s, t)",
        [
            "covers(_, t) -> count(s: on(s) & covers(s, t)) <= 1",
            "covers(a, t) & covers(b, t) & a < b & on(a) -> not on(b)",
            "on(a) & covers(a, t) -> count(b: on(b) & covers(b, t) & b != a) <= 0",
        ],
        {
            "on": {"scores": DRAW.uniform(size=300).round(3).tolist()},
            "covers": {"args": [(s, s // 2 + t) for s in range(300) for t in range(DRAW.integers(1, 7))]},
        },
    ),
    "runs of three": (
        'one tag(t) of "A", "B", "C"\ngiven next(s, t)',
        [
            "next(s, t) & next(t, u) & next(u, v) & tag(t, k) & not tag(s, k) -> tag(u, k) & tag(v, k)",
            "next(s, t) & next(t, u) & next(u, v) & tag(t, k) -> tag(s, k) | tag(u, k)\n"
            "next(s, t) & next(t, u) & next(u, v) & tag(t, k) -> tag(s, k) | tag(v, k)",
            "next(s, t) & next(t, u) & next(u, v) & tag(t, k) & not tag(s, k) & not tag(u, k) -> false\n"
            "next(s, t) & next(t, u) & next(u, v) & tag(t, k) & tag(u, k) & not tag(s, k) -> tag(v, k)",
        ],
        {
            "tag": {"scores": DRAW.normal(size=(FRAMES, 3)).round(3).tolist()},
            "next": {"args": [(t, t + 1) for t in range(FRAMES - 1)]},
        },
    ),
}


def measure(rules: str, problem: dict[str, Any]) -> tuple[float, float]:
    """The least seconds from cold, and the optimum."""
    seconds = math.inf
    for _ in range(ROUNDS):
        solver = amortix.Solver(time_limit=LIMIT)
        [answer] = solver.solve_problems(amortix.Rules(rules), [problem])
        if answer["status"] != "optimal":
            raise RuntimeError(f"no proof in {LIMIT} s of:\n{rules}")
        seconds = min(seconds, solver.statistics()["solve_seconds"])
    return seconds, answer["score"]


def main() -> None:
    table("wordings", "Task", "First wording", "Second", "Third")
    for name, (declarations, wordings, problem) in TASKS.items():
        seconds, optima = zip(*(measure(f"{declarations}\n{own}", problem) for own in wordings), strict=True)
        if max(optima) - min(optima) > 1e-6:
            raise RuntimeError(f"the wordings of {name} have the optima {optima}")
        row(name.capitalize(), *(1e3 * own for own in seconds))


if __name__ == "__main__":
    main()
