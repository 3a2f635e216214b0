"""Races amortix against toulbar2, AD3, RC2 and clingo, each on the kind of work that it is known for.

usage: specialists.py STREAMS

Only a peer's solve calls are timed. Building its models is left out, and so is clingo's grounding.
"""

import ast
import json
import math
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import combinations, product
from pathlib import Path
from typing import Any

import clingo
import numpy as np
import pytoulbar2
from measure import QUICK, from_cold, race, race_table, read, row
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

import amortix

try:
    import ad3
except ImportError:
    ad3 = None

#: No score in these streams has over four decimals, so this makes each a whole number without loss.
SCALE = 10_000

#: A peer takes a task and one of its problems. It returns the optimum and the seconds of its solve call.
Peer = Callable[[Any, Any], tuple[float, float]]

#: A clause comes with the cost of breaking it, or with None if it is hard.
Clause = tuple[list[int], float | None]

#: A formula is the score of an answer that breaks no clause, and the clauses.
Formula = tuple[float, list[Clause]]

#: A program for clingo is the score of an answer that costs nothing, and the text.
Program = tuple[float, str]

TEMPORAL = """
{ order(A,B,R) : loss(A,B,R,_) } = 1 :- pair(A,B).
definite("before"; "after").
:- order(A,B,R), order(B,C,R), definite(R), pair(A,C), not order(A,C,R).
:- order(A,B,"equal"), order(B,C,R), pair(A,C), not order(A,C,R).
:- order(A,B,R), order(B,C,"equal"), pair(A,C), not order(A,C,R).
:- order(A,B,R), order(B,C,"vague"), definite(R), pair(A,C), not order(A,C,R), not order(A,C,"vague").
:- order(A,B,"vague"), order(B,C,R), definite(R), pair(A,C), not order(A,C,R), not order(A,C,"vague").
:~ order(A,B,R), loss(A,B,R,L). [L,A,B]"""
YEAST = """
{ function(F) } :- score(F,_).
:- function(F), parent(F,G), not function(G).
:~ function(F), score(F,S). [-S,F]"""
BELIEFS = """
{ holds(P) } :- score(P,_).
:~ holds(P), score(P,S). [-S,P]
:~ holds(P), suggests(P,Q,W), score(Q,_), not holds(Q). [W,suggests,P,Q]
:~ holds(P), excludes(P,Q,W), holds(Q). [W,excludes,P,Q]"""


def whole(score: float) -> int:
    return round(score * SCALE)


def clocked(solve: Callable[[], Any]) -> tuple[Any, float]:
    start = time.perf_counter()
    return solve(), time.perf_counter() - start


@cache
def allowed(task: Any) -> Any:
    """Whether a relation is allowed, by the head's type, the tail's type and the relation."""
    schema = task.schema
    types, relations = schema["entity_labels"], schema["relation_labels"]
    mask = np.ones((len(types), len(types), len(relations)), bool)
    for relation, (sides,) in schema["signatures"].items():
        mask[..., relations.index(relation)] = np.outer(np.isin(types, sides["head"]), np.isin(types, sides["tail"]))
    return mask


def pair_tables(task: Any, problem: Any) -> Iterator[tuple[int, int, Any]]:
    """Each pair of entities, with the best score of its two relations for each choice of their types."""
    scores = {(pair["head"], pair["tail"]): pair["scores"] for pair in problem["relations"]}
    best = {pair: np.where(allowed(task), own, -np.inf).max(axis=2) for pair, own in scores.items()}
    for a, b in combinations(range(len(problem["entities"])), 2):
        # One of the two directions has no relation, which is the first label.
        yield a, b, np.maximum(best[a, b] + scores[b, a][0], best[b, a].T + scores[a, b][0]).ravel()


def by_toulbar2(task: Any, problem: Any) -> tuple[float, float]:
    network = pytoulbar2.CFN()
    for index, entity in enumerate(problem["entities"]):
        network.AddVariable(f"e{index}", range(len(entity["scores"])))
        network.AddFunction([index], [-whole(score) for score in entity["scores"]])
    for a, b, table in pair_tables(task, problem):
        network.AddFunction([a, b], [-whole(score) for score in table])
    (_, cost, _), seconds = clocked(network.Solve)
    return -cost / SCALE, seconds


def by_ad3(task: Any, problem: Any) -> tuple[float, float]:
    graph = ad3.PFactorGraph()
    entities = []
    for entity in problem["entities"]:
        entities.append(graph.create_multi_variable(len(entity["scores"])))
        entities[-1].set_log_potentials(np.array(entity["scores"]))
    for a, b, table in pair_tables(task, problem):
        graph.create_factor_dense([entities[a], entities[b]], table)
    (_, posteriors, _, status), seconds = clocked(partial(graph.solve, branch_and_bound=True))
    # AD3's value is only as exact as its residuals, so its labels are scored afresh.
    types = np.reshape(posteriors, (len(entities), -1)).argmax(axis=1)
    score = sum(entity[own] for entity, own in zip(entities, types, strict=True))
    score += sum(table[types[a] * len(entities[b]) + types[b]] for a, b, table in pair_tables(task, problem))
    return score if status == "integral" else math.nan, seconds


@cache
def given(task: Any, name: str) -> list[Any]:
    """The tuples of a table that the task's rules fix."""
    (statement,) = re.findall(rf"^given {name}\(.*\) =((?:\n .*)+)", task.schema["rules"], re.MULTILINE)
    return list(ast.literal_eval(f"[{statement}]"))


def losses(problem: Any) -> tuple[float, Any]:
    """The total of each pair's best score, and what each label loses against it. RC2 and clingo prefer losses."""
    scores = np.array(problem["order"]["scores"])
    return scores.max(axis=1).sum(), scores.max(axis=1, keepdims=True) - scores


def with_gains(gains: list[float], rules: list[Clause]) -> Formula:
    """Adds a soft clause for each variable's gain. Variables count from 1."""
    wishes = [([variable if gain > 0 else -variable], abs(gain)) for variable, gain in enumerate(gains, 1) if gain]
    return sum(gain for gain in gains if gain > 0), [*rules, *wishes]


def temporal_formula(task: Any, problem: Any) -> Formula:
    before, after, equal, vague = labels = range(4)
    follows = {pair: [r] for r in labels for pair in ((equal, r), (r, equal))}
    for r in before, after:
        follows |= {(r, r): [r], (r, vague): [r, vague], (vague, r): [r, vague]}
    first = {(a, b): 4 * index + 1 for index, (a, b) in enumerate(problem["order"]["args"])}
    hard = [[own + r for r in labels] for own in first.values()]
    hard += [[-own - r, -own - s] for own in first.values() for r, s in combinations(labels, 2)]
    for (a, b), (middle, c) in product(first, repeat=2):
        if b == middle and (a, c) in first:
            for (r, s), results in follows.items():
                hard.append([-first[a, b] - r, -first[b, c] - s, *(first[a, c] + own for own in results)])
    best, lost = losses(problem)
    return best, with_gains((-lost).ravel().tolist(), [(own, None) for own in hard])[1]


def yeast_formula(task: Any, problem: Any) -> Formula:
    number = {label: index for index, label in enumerate(task.labels["function"], 1)}
    rules: list[Clause] = [([-number[child], number[general]], None) for child, general in given(task, "parent")]
    return with_gains(problem["function"]["scores"][0], rules)


def belief_formula(task: Any, problem: Any) -> Formula:
    number = {fact: index for index, (fact,) in enumerate(problem["holds"]["args"], 1)}
    rules: list[Clause] = []
    for name, sign in ("suggests", 1), ("excludes", -1):
        rules += [([-number[p], sign * number[q]], w) for p, q, w in given(task, name) if p in number and q in number]
    return with_gains(problem["holds"]["scores"], rules)


def by_rc2(encode: Callable[[Any, Any], Formula], task: Any, problem: Any) -> tuple[float, float]:
    best, clauses = encode(task, problem)
    formula = WCNF()
    for clause, cost in clauses:
        formula.append(clause, weight=None if cost is None else whole(cost))
    # Stratifying, exhausting or minimising cores, and detecting at-most-one groups all slow it on these streams.
    with RC2(formula, solver="minisat22") as solver:
        _, seconds = clocked(solver.compute)
        return best - solver.cost / SCALE, seconds


def facts(name: str, tuples: Iterable[Iterable[object]]) -> str:
    return "".join(f"{name}({','.join(map(json.dumps, own))})." for own in tuples)


def temporal_program(task: Any, problem: Any) -> Program:
    pairs, labels = problem["order"]["args"], task.labels["order"]
    best, lost = losses(problem)
    tuples = (
        (*pair, label, whole(loss)) for (pair, label), loss in zip(product(pairs, labels), lost.flat, strict=True)
    )
    return best, facts("pair", pairs) + facts("loss", tuples) + TEMPORAL


def yeast_program(task: Any, problem: Any) -> Program:
    scores = zip(task.labels["function"], map(whole, problem["function"]["scores"][0]), strict=True)
    return 0.0, facts("score", scores) + facts("parent", given(task, "parent")) + YEAST


def belief_program(task: Any, problem: Any) -> Program:
    scores = {fact: whole(s) for (fact,), s in zip(problem["holds"]["args"], problem["holds"]["scores"], strict=True)}
    program = facts("score", scores.items())
    for name in "suggests", "excludes":
        program += facts(name, ((p, q, whole(w)) for p, q, w in given(task, name) if p in scores and q in scores))
    return 0.0, program + BELIEFS


def by_clingo(encode: Callable[[Any, Any], Program], preset: str, task: Any, problem: Any) -> tuple[float, float]:
    offset, program = encode(task, problem)
    # The default strategy, branch and bound, is many times slower than this one on all three streams.
    control = clingo.Control(["--opt-strategy=usc", f"--configuration={preset}"])
    control.add(program)
    control.ground()
    _, seconds = clocked(control.solve)
    return offset - control.statistics["summary"]["costs"][0] / SCALE, seconds


def compare(streams: Path, name: str, count: int, peers: dict[str, Peer | None]) -> None:
    """Prints a row for each peer on a stream's first problems, and stops if any one optimum differs."""
    task, stream = read(streams, name)
    problems = stream[: count // 4 if QUICK else count]
    job = f"`{name}`" + (f", first {len(problems):,}" if len(problems) < len(stream) else "")
    optima = [answer["score"] for answer in amortix.Solver().solve_problems(task, problems)]

    def checked(peer: str, solve: Peer) -> tuple[float, float]:
        scores, seconds = zip(*(solve(task, problem) for problem in problems), strict=True)
        for problem, ours, theirs in zip(problems, optima, scores, strict=True):
            if not math.isclose(ours, theirs, abs_tol=0.1 / SCALE):
                raise SystemExit(f"{name}, {problem['id']}: amortix found {ours}, and {peer} found {theirs}")
        return sum(scores), sum(seconds)

    for peer, solve in peers.items():
        if solve is None:
            row(job, "-", peer, "-")
        else:
            race(job, from_cold(task, problems), peer, partial(checked, peer, solve), rounds=3)


def main(streams: Path) -> None:
    race_table("specialists")
    compare(streams, "er-conll04-recall", 3879, {"toulbar2": by_toulbar2, "AD3": by_ad3 if ad3 else None})
    for count in 5, 20:  # The first problems are the smallest.
        compare(streams, "er-dense", count, {"toulbar2": by_toulbar2})
    # The preset frumpy is a little faster than clingo's default, but stalls on one problem of beliefs.
    for name, count, formula, program, preset in (
        ("temporal-matres", 120, temporal_formula, temporal_program, "frumpy"),
        ("functions-yeast", 600, yeast_formula, yeast_program, "frumpy"),
        ("beliefs", 255, belief_formula, belief_program, "auto"),
    ):
        compare(streams, name, count, {"RC2": partial(by_rc2, formula), "clingo": partial(by_clingo, program, preset)})


if __name__ == "__main__":
    if len(sys.argv) != 2:
        raise SystemExit(__doc__)
    main(Path(sys.argv[1]))
