"""The optimizer, against GLiNER2's own validation, its beam search, and enumeration."""

import itertools
from dataclasses import replace
from random import Random

import pytest

candidates = pytest.importorskip("gliner2.joint_ie.candidates")
known = pytest.importorskip("gliner2.joint_ie.constraints")
BeamOptimizer = pytest.importorskip("gliner2.joint_ie.optimizers").BeamOptimizer
Optimizer = pytest.importorskip("amortix.gliner2").Optimizer


def problem_of(random, nodes, edges):
    keys = [(kind, start, start + width) for kind in "AB" for start in range(nodes) for width in (1, 2, 3)]
    keys = random.sample(keys, nodes)
    links = {}
    for _ in range(edges):
        relation, slot, count = random.choice("rst"), random.choice([None, 0, 1, 2]), random.choice([None, 1, 2])
        link = candidates.EdgeCandidate(
            relation,
            *random.choices(keys, k=2),
            random.gauss(1, 2),
            slot=slot,
            hypothesis=relation,
            count_alternative=count,
        )
        links[link.key] = link
    relation = [None, "r", "s", "t"]
    constraints = [
        known.EntityOverlapPolicy(random.choice(["allow", "nested", "disallow"])),
        known.TypedEndpoints(random.choice(relation), ("A",), random.choice([(), ("B",)])),
        known.NoSelfLoops(random.choice(relation)),
        known.UniqueRelationPair(random.choice(relation), random.random() < 0.5),
        known.UniqueRelationSlot(random.choice(relation), random.choice(["head", "tail", "slot"])),
        known.MaxRelationsPerHead(random.randint(0, 2), random.choice(relation)),
        known.MaxRelationsPerTail(random.randint(1, 2), random.choice(relation)),
        known.SymmetricRelation(random.choice("rs")),
        known.InverseRelation("s", "t"),
        known.AcyclicRelation(random.choice("rt")),
    ]
    chosen = tuple(own for own in constraints if random.random() < 0.45)
    return candidates.JointProblem(
        tuple(candidates.NodeCandidate(*key, random.gauss(0.5, 2)) for key in keys), tuple(links.values()), chosen
    )


def subsets(items):
    return itertools.chain.from_iterable(itertools.combinations(items, size) for size in range(len(items) + 1))


def best_score(problem):
    judge, best = BeamOptimizer(), None
    for edges, nodes in itertools.product(subsets(problem.edges), subsets(problem.nodes)):
        ids, score = {own.candidate_id for own in nodes}, sum(own.score for own in (*nodes, *edges))
        if (best is not None and score <= best) or any({own.head, own.tail} - ids for own in edges):
            continue
        clashes = any(judge.edge_conflicts(a, judge.edge_usage(b)) for a, b in itertools.combinations(edges, 2))
        if not clashes and judge.validate_solution(problem, judge.solution(problem, ids, edges, score)):
            best = score
    return best


def worth(solution):
    """Beam search's own score counts the node of a self-loop twice."""
    return sum(own.score for own in (*solution.nodes, *solution.edges))


def checked(optimizer, problem):
    solution = optimizer.optimize(problem)
    assert BeamOptimizer().validate_solution(problem, solution)
    assert solution.score == pytest.approx(worth(solution))
    return solution.score


def test_answers_are_valid_and_never_below_beam_search():
    optimizer, leads = Optimizer(), []
    for seed in range(500):
        problem = problem_of(Random(seed), 10, 30)
        leads.append(checked(optimizer, problem) - worth(BeamOptimizer().optimize(problem)))
    assert min(leads) > -1e-9
    assert max(leads) > 1


class EvenEdges(known.Constraint):
    def validate(self, relations, entities=()):
        return len(relations) % 2 == 0


class AtMostThreeEntities(known.Constraint):
    def validate(self, relations, entities=()):
        return len(entities) <= 3


class OneKindOfRelation(known.Constraint):
    def allows(self, candidate, relations=(), entities=()):
        return all(own.type == candidate.type for own in relations)


class OnlyInSlots(known.Constraint):
    """It refuses every derived companion."""

    def allows(self, candidate, relations=(), entities=()):
        return getattr(candidate, "slot", 0) is not None


@pytest.mark.filterwarnings("error:amortix has proven no optimum")
@pytest.mark.parametrize(
    "custom", [(), (EvenEdges(),), (AtMostThreeEntities(),), (OneKindOfRelation(),), (OnlyInSlots(),)]
)
def test_small_problems_get_the_best_of_all_valid_solutions(custom):
    optimizer = Optimizer()
    for seed in range(150):
        problem = problem_of(Random(seed), 4, 6)
        problem = replace(problem, constraints=problem.constraints + custom)
        assert checked(optimizer, problem) == pytest.approx(best_score(problem))


def test_a_constraint_that_keeps_rejecting_ends_with_a_warning():
    problem = replace(problem_of(Random(0), 12, 10), constraints=(AtMostThreeEntities(),))
    with pytest.warns(UserWarning, match="no optimum"):
        checked(Optimizer(rounds=3), problem)


def test_a_candidate_may_replace_a_companion_that_is_refused():
    a, b = (candidates.NodeCandidate("A", start, start + 1, 2) for start in (0, 1))
    there, back = (
        candidates.EdgeCandidate("r", a.key, b.key, 3, slot=0),
        candidates.EdgeCandidate("r", b.key, a.key, -1, slot=1),
    )
    problem = candidates.JointProblem((a, b), (there, back), (known.SymmetricRelation("r"), OnlyInSlots()))
    assert checked(Optimizer(), problem) == 2 + 2 + 3 - 1


class DearCompanies(known.Constraint):
    def penalty_edge(self, candidate, nodes=(), edges=()):
        return 4 * any(own.candidate_id == candidate.tail and own.entity_type == "company" for own in nodes)


class DearEdges(known.Constraint):
    def penalty_edge(self, candidate, nodes=(), edges=()):
        return 4 * len(edges)


class DearNodes(known.Constraint):
    def penalty_edge(self, candidate, nodes=(), edges=()):
        return 4 * (len(nodes) > 2)


class LivesOnlyIfEmployed(known.Constraint):
    def allows(self, candidate, relations=(), entities=()):
        return candidate.type != "lives in" or any(own.type == "employed by" for own in relations)


def about_ada(constraint, employed=3):
    ada, acme, york = (candidates.NodeCandidate(kind, i, i + 1, 1) for i, kind in enumerate(["who", "company", "town"]))
    edges = (
        candidates.EdgeCandidate("employed by", ada.key, acme.key, employed, slot=0),
        candidates.EdgeCandidate("lives in", ada.key, york.key, 2, slot=1),
    )
    return candidates.JointProblem((ada, acme, york), edges, (constraint,))


def test_a_penalty_may_depend_on_its_edge_and_that_edges_nodes():
    assert Optimizer().optimize(about_ada(DearCompanies())).score == 1 + 1 + 1 + 2


@pytest.mark.parametrize(("constraint", "others"), [(DearEdges(), "edges"), (DearNodes(), "nodes")])
def test_a_penalty_that_depends_on_the_other_choices_is_refused(constraint, others):
    with pytest.raises(ValueError, match=f"penalty_edge depends on the other {others}"):
        Optimizer().optimize(about_ada(constraint))


def test_a_refusal_that_another_candidate_would_overturn_is_not_taken_as_final():
    with pytest.raises(ValueError, match="LivesOnlyIfEmployed refuses some candidates, but accepts them beside"):
        Optimizer().optimize(about_ada(LivesOnlyIfEmployed(), employed=-1))


def test_only_the_optimizers_own_settings_can_be_assigned():
    optimizer = Optimizer()
    optimizer.rounds = 3
    with pytest.raises(AttributeError, match="give the option to its solver"):
        optimizer.time_limit = 1
