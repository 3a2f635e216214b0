"""A job is a kind of work that users bring: its rules, and a seeded generator of its problems."""

import json
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from contest import OWN_LIMIT, Forms, Run, run_of

import amortix

Random = np.random.Generator

#: A generator gives a problem as amortix takes it, and in the peers' forms.
Drawn = tuple[dict[str, Any], Forms]


class Job(NamedTuple):
    name: str
    problems: int
    rules: str
    draw: Callable[[Random], Drawn]

    def solve(self, lines: list[str]) -> Run:
        """A new solver's time, which includes grounding and compiling, but not parsing the lines."""
        solver = amortix.Solver(time_limit=OWN_LIMIT)
        answers = solver.solve_problems(amortix.Rules(self.rules), lines, progress=False)
        return run_of(solver, [(own["status"], own["score"]) for own in answers])


def line_of(problem: dict[str, Any]) -> str:
    return json.dumps(problem, default=lambda array: array.tolist())


def rounded(scores: Any) -> Any:
    """Four decimals survive the way through JSON, so all solvers see the same numbers."""
    return np.round(scores, 4)


def around(random: Random, truth: Any, labels: int, lead: float, noise: float = 1) -> Any:
    """A classifier's scores: Gaussian noise, in which each item's true label has a lead."""
    return rounded(random.normal(0, noise, (len(truth), labels)) + lead * (np.arange(labels) == np.c_[truth]))


def places_by(keys: Iterable[Any]) -> dict[Any, list[int]]:
    """For each key, the places where it stands."""
    places: dict[Any, list[int]] = {}
    for place, key in enumerate(keys):
        places.setdefault(key, []).append(place)
    return places
