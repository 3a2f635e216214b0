"""An exact optimizer for GLiNER2's joint extraction: `JointIEEngine(model, optimizer=Optimizer())`."""

import contextlib
import itertools
import math
import warnings
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from gliner2.joint_ie import constraints as known
from gliner2.joint_ie.candidates import EdgeCandidate, JointProblem, NodeCandidate
from gliner2.joint_ie.optimizers.base import BaseOptimizer, JointSolution
from gliner2.joint_ie.optimizers.beam import BeamOptimizer

from amortix._rules import Rules
from amortix._sealed import Sealed
from amortix._solver import Solver

__all__ = ["Optimizer"]

#: Each node and edge is a choice. Cycles have a rule, and every other constraint becomes weighted rows.
_TASK = Rules("""
    scores additive
    flag chosen(choice)
    given limit(row, most)
    given term(row, choice, weight)
    limit(r, most) -> sum(w for c: chosen(c) & term(r, c, w)) <= most

    flag leads(head, tail)
    given joins(choice, head, tail)
    chosen(c) & joins(c, a, b) -> leads(a, b)
    acyclic leads
""")


def _grouped(choices: Iterable[int], key_of: Callable[[int], Hashable]) -> dict[Any, list[int]]:
    groups = defaultdict(list)
    for choice in choices:
        groups[key_of(choice)].append(choice)
    return groups


def _ends(edge: EdgeCandidate) -> tuple[Any, ...]:
    return edge.relation_type, edge.head, edge.tail


class _Program:
    """A problem's choices are its nodes, its edges, the companions that GLiNER2 may derive, and its counts."""

    def __init__(self, problem: JointProblem, penalty_of: Callable[[EdgeCandidate], float]) -> None:
        self.problem = problem
        self.places = {node.candidate_id: place for place, node in enumerate(problem.nodes)}
        self.edges = dict(enumerate(problem.edges, len(problem.nodes)))
        self.scores = [node.score for node in problem.nodes] + [own.score - penalty_of(own) for own in problem.edges]
        self.rows: list[tuple[dict[int, int], int]] = []
        self.joins: list[tuple[int, int, int]] = []
        self._add_endpoints_and_counts()
        self._add_companions()
        self.custom = [own for number, own in enumerate(problem.constraints) if not self._add(number, own)]

    def at_most(self, most: int, choices: Sequence[int], unless: Iterable[int] = ()) -> None:
        """At most so many of the choices are on, and one more for each of the others that is."""
        terms = dict.fromkeys(choices, 1)
        for choice in unless:
            terms[choice] = terms.get(choice, 0) - 1
        if len(choices) > most:
            self.rows.append((terms, most))

    def line(self) -> dict[str, Any]:
        pairs = list(dict.fromkeys((head, tail) for _, head, tail in self.joins))
        return {
            "chosen": {"scores": self.scores},
            "limit": {"args": [(row, most) for row, (_, most) in enumerate(self.rows)]},
            "term": {"args": [(row, *term) for row, (terms, _) in enumerate(self.rows) for term in terms.items()]},
            "leads": {"args": pairs, "scores": [0] * len(pairs)},
            "joins": {"args": self.joins},
        }

    def _new_choice(self) -> int:
        self.scores.append(0.0)
        return len(self.scores) - 1

    def _add_endpoints_and_counts(self) -> None:
        """The edges of one slot exclude each other, so they can share the rows that ask for their endpoints."""
        edges, counts = self.edges, {}
        for own in edges.values():
            if own.count_choice is not None and own.count_choice not in counts:
                counts[own.count_choice] = self._new_choice()
        for alternatives in _grouped(counts, lambda key: key[0]).values():  # type: ignore[index]
            self.at_most(1, [counts[key] for key in alternatives])
        for slot in _grouped(edges, lambda e: edges[e].exclusion_keys or e).values():
            count = edges[slot[0]].count_choice
            self.at_most(1, slot) if count is None else self.at_most(0, slot, [counts[count]])
            needing = defaultdict(list)
            for e in slot:
                for node in dict.fromkeys((edges[e].head, edges[e].tail)):
                    needing[node].append(e)
            for node, own in needing.items():
                self.at_most(0, own, [self.places[node]])

    def _add_companions(self) -> None:
        """An edge of a symmetric or inverse relation needs its reverse, which is derived unless a candidate is it."""
        reverses = defaultdict(list)
        for own in self.problem.constraints:
            if isinstance(own, known.SymmetricRelation | known.InverseRelation):
                other = getattr(own, "inverse", own.relation)
                reverses[own.relation].append(other)
                reverses[other].append(own.relation)
        edges = self.edges
        real = _grouped(edges, lambda e: _ends(edges[e]))
        sources: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for (relation, head, tail), own in real.items():
            for other in dict.fromkeys(reverses[relation]):
                sources[other, tail, head] += own
        derived = {key: self._new_choice() for key in sources}
        for key, choice in derived.items():
            edges[choice] = EdgeCandidate(*key, 0.0, derived=True)
            self.at_most(0, [choice], sources[key])
            for e in real.get(key, []):
                self.at_most(1, [choice, e])
        for e, own in edges.items():
            for key in ((other, own.tail, own.head) for other in dict.fromkeys(reverses[own.relation_type])):
                self.at_most(0, [e], real.get(key, []) + ([derived[key]] if key in derived else []))

    def _add(self, number: int, constraint: Any) -> bool:
        """Returns false for a constraint that is not one of GLiNER2's own, such as a subclass."""
        kind, edges, nodes = type(constraint), self.edges, self.problem.nodes
        if kind is known.EntityOverlapPolicy:
            self._add_overlaps(constraint.policy)
            return True
        relation = getattr(constraint, "relation", None)
        own = [e for e in edges if relation is None or edges[e].relation_type == relation]

        def limit(most: int, key_of: Callable[[EdgeCandidate], Hashable]) -> None:
            for group in _grouped(own, lambda e: key_of(edges[e])).values():
                self.at_most(most, group)

        def forbid(is_wrong: Callable[[EdgeCandidate], bool]) -> None:
            for e in own:
                self.scores[e] = -math.inf if is_wrong(edges[e]) else self.scores[e]

        def fits(node: Hashable, types: Sequence[str]) -> bool:
            return not types or nodes[self.places[node]].entity_type in types

        if kind is known.TypedEndpoints:
            forbid(lambda e: not (fits(e.head, constraint.head_types) and fits(e.tail, constraint.tail_types)))
        elif kind is known.NoSelfLoops:
            forbid(lambda e: e.head == e.tail)
        elif kind is known.UniqueRelationPair:
            limit(1, lambda e: (e.relation_type, (tuple if constraint.directed else frozenset)((e.head, e.tail))))
        elif kind is known.UniqueRelationSlot:
            limit(1, lambda e: (e.relation_type, getattr(e, constraint.slot)))
        elif kind in (known.MaxRelationsPerHead, known.MaxRelationsPerTail):
            limit(constraint.limit, lambda e: e.head if kind is known.MaxRelationsPerHead else e.tail)
        elif kind is known.AcyclicRelation:
            first = number * len(nodes)  # Each such constraint has a graph of its own.
            self.joins += [(e, first + self.places[edges[e].head], first + self.places[edges[e].tail]) for e in own]
        else:
            return kind in (known.SymmetricRelation, known.InverseRelation)
        return True

    def _add_overlaps(self, policy: str) -> None:
        nodes = list(enumerate(self.problem.nodes))
        for token in sorted({node.start for _, node in nodes}) if policy == "disallow" else ():
            self.at_most(1, [place for place, node in nodes if node.start <= token < node.end])
        for (i, a), (j, b) in itertools.permutations(nodes, 2) if policy == "nested" else ():
            if a.start < b.start < a.end < b.end:
                self.at_most(1, [i, j])


class _Watched:
    """Stands in for a list, and notes whether anything has tried to use it."""

    seen = False

    def _use(self, *_: object) -> Any:
        self.seen = True
        raise LookupError

    __getattr__ = __len__ = __iter__ = __getitem__ = __contains__ = __add__ = __radd__ = __eq__ = _use


class Optimizer(Sealed, BaseOptimizer):  # type: ignore[misc]
    """Replaces the beam search of GLiNER2's joint extraction with an exact search.

    Use it as `JointIEEngine(model, optimizer=Optimizer())`. It finds the best solution that GLiNER2's own validation
    accepts. Pass a `solver` to set options such as a time limit.

    If a custom constraint rejects an answer, that answer is ruled out and the problem is solved again. If this happens
    more than `rounds` times, or the time limit comes first, the optimizer warns and gives the best solution that it or
    beam search has found. A custom constraint under which one candidate needs another must define `validate`, since
    a refusal of one candidate is taken to be final, as in beam search. Its `penalty_edge` may depend only on the edge
    and that edge's two nodes. Any other penalty varies with the order of the search, and so has no optimum.
    """

    _instead = "give the option to its solver, as in Optimizer(Solver(time_limit=1))"
    _variable = ("solver", "rounds")

    solver: Solver
    """The `Solver` that serves every call, and keeps its caches and statistics between them."""
    rounds: int
    """How often a problem may be solved again after a custom constraint has rejected an answer."""

    def __init__(self, solver: Solver | None = None, *, rounds: int = 200) -> None:
        self.solver, self.rounds = solver or Solver(), rounds

    def optimize(self, problem: JointProblem) -> JointSolution:
        """Returns the best entities and relations among the problem's candidates. GLiNER2's engine calls it.

        If the constraints cannot all hold, the solution is empty and its `feasible` is false.

        Raises `ValueError` if the `penalty_edge` of a custom constraint reads the other edges, or changes with other
        nodes than the edge's own two. It does so too if a constraint without `validate` refuses some candidates, and
        accepts them beside one more.
        """
        custom = [own for own in problem.constraints if type(own).__module__ != known.__name__]
        nodes = problem.node_by_id

        def penalty(edge: EdgeCandidate, chosen: Sequence[NodeCandidate] = problem.nodes) -> float:
            return sum(self._penalty(own, edge, [nodes[edge.head], nodes[edge.tail]], chosen) for own in custom)

        program = _Program(problem, penalty)
        found = []
        for _ in range(self.rounds + 1):
            [answer] = self.solver.solve_problems(_TASK, [program.line()])
            if answer["status"] == "infeasible":
                return replace(self.solution(problem, (), (), 0.0), feasible=False)
            if "labels" not in answer:
                break
            on = list(itertools.compress(itertools.count(), answer["labels"]["chosen"]))
            solution = self._solution_of(program, on, answer["score"])
            for edge in solution.edges if custom else ():
                if edge in problem.edges:
                    penalty(edge, solution.nodes)  # It raises if these very nodes change it.
            rejecting = [own for own in program.custom if not self._accepts(own, problem, solution)]
            if not rejecting and answer["status"] == "optimal":
                return solution
            if not rejecting:
                found.append(solution)
                break
            self._cut_off(program, rejecting[0], on, solution)
        warnings.warn(
            "amortix has proven no optimum within its limits, so the solution may not be the best", stacklevel=2
        )
        return max([*found, BeamOptimizer().optimize(problem)], key=lambda own: (own.feasible, own.score))

    def _penalty(
        self, constraint: Any, edge: EdgeCandidate, ends: list[NodeCandidate], chosen: Sequence[NodeCandidate]
    ) -> float:
        """A penalty that varies with what was chosen before it varies with the search's order, so it has no optimum."""
        method, edges = getattr(constraint, "penalty_edge", None), _Watched()
        try:
            alone, among = (float(self._invoke(method, edge, own, edges, 0.0)) for own in (ends, list(chosen)))
        except Exception:
            if not edges.seen:
                raise
        if edges.seen or alone != among:
            raise ValueError(
                f"{type(constraint).__name__}.penalty_edge depends on the other {'edges' if edges.seen else 'nodes'}, "
                "so an edge has no score of its own; make it depend only on the edge and its two nodes, "
                "or use beam search"
            )
        return alone

    def _solution_of(self, program: _Program, on: list[int], score: float) -> JointSolution:
        nodes, edges = program.problem.nodes, [program.edges[e] for e in on if e in program.edges]
        ids = [nodes[place].candidate_id for place in on if place < len(nodes)]
        return self.solution(
            program.problem, ids, [own for own in edges if not own.derived or own in program.problem.edges], score
        )

    def _accepts(self, constraint: Any, problem: JointProblem, solution: JointSolution) -> bool:
        return bool(self.validate_solution(replace(problem, constraints=(constraint,)), solution))

    def _cut_off(self, program: _Program, constraint: Any, on: list[int], solution: JointSolution) -> None:
        problem, edges = program.problem, program.edges
        choices = range(len(problem.nodes) + len(problem.edges))
        on = [choice for choice in on if choice in choices]
        if getattr(type(constraint), "validate", known.Constraint.validate) is known.Constraint.validate:
            # It judges one candidate at a time, and GLiNER2 never takes back what such a check has refused. So
            # whatever contains the culprits is cut off, unless a candidate replaces one of their derived companions.
            def replacements(chosen: list[int]) -> list[int]:
                derived = {_ends(own) for own in self._solution_of(program, chosen, 0).edges if own.derived}
                return [e for e in choices if e in edges and e not in chosen and _ends(edges[e]) in derived]

            for choice in reversed(on.copy()):
                rest = [other for other in on if other != choice]
                ends = {program.places[node] for e in rest if e in edges for node in (edges[e].head, edges[e].tail)}
                if choice in ends or choice in replacements(rest):  # The cut would spare an answer with a replacement.
                    continue
                if not self._accepts(constraint, problem, self._solution_of(program, rest, 0)):
                    on = rest
            others = replacements(on)
            self._expect_no_remedy(program, constraint, on, set(choices) - {*on, *others})
            return program.at_most(len(on) - 1, on, others)
        relations = tuple(self._resolve_edge(problem, own) for own in solution.edges)
        entities = _Watched()
        with contextlib.suppress(Exception):
            if not constraint.validate(relations, entities) and not entities.seen:
                choices = choices[len(problem.nodes) :]  # No other nodes would have changed its verdict.
        kept = [choice for choice in on if choice in choices]
        program.at_most(len(kept) - 1, kept, set(choices) - set(kept))

    def _expect_no_remedy(self, program: _Program, constraint: Any, culprits: list[int], others: set[int]) -> None:
        """Cutting off all that contains the culprits would be wrong if one more candidate made them acceptable."""
        for choice in others:
            edge = program.edges.get(choice)
            ends = [] if edge is None else [program.places[edge.head], program.places[edge.tail]]
            if self._accepts(constraint, program.problem, self._solution_of(program, [*culprits, choice, *ends], 0)):
                raise ValueError(
                    f"{type(constraint).__name__} refuses some candidates, but accepts them beside another; "
                    "state a constraint under which one candidate needs another in its method validate"
                )
