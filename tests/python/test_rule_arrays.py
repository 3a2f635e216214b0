"""Rules tasks from Python. A batch of arrays must give what the same problems give as dicts."""

import itertools
import pickle

import numpy as np
import pytest
from conftest import ROOT

import amortix

TEXT = """
    one type(item) of "a", "b", 3
    any tag(item) of "x", "y"
    one link(head, tail) of "none", "likes"
    flag near(one, other) symmetric
    given rivals(one, other)
    link(a, b, "likes") -> type(a, "a") & near(a, b)
    rivals(a, b) & tag(a, t) -> not tag(b, t)
    cost 0.5: near(a, b) & type(a, 3) -> tag(b, "x")
"""


def test_padded_arrays_give_what_dicts_give():
    task, rng = pickle.loads(pickle.dumps(amortix.Rules(TEXT))), np.random.default_rng(0)
    shapes = {"type": (4, 3), "tag": (4, 2), "link": (4, 4, 2), "near": (4, 4)}
    scores = {name: rng.normal(size=(30, *shape)) for name, shape in shapes.items()}
    scores["near"] += scores["near"].swapaxes(1, 2)
    scores["rivals"] = rng.random((30, 4, 4)) < 0.2
    lengths, mask = rng.integers(0, 5, 30), rng.random((30, 4)) < 0.8
    answers = amortix.Solver(threads=2).solve(task, scores, lengths=lengths, mask=mask)
    for b in range(30):
        items = [i for i in range(lengths[b]) if mask[b, i]]
        pairs = list(itertools.product(items, items))
        tuples = {"type": [(i,) for i in items], "link": pairs, "near": [(i, j) for i, j in pairs if i < j]}
        tuples["tag"] = tuples["type"]
        problem = {name: {"args": own, "scores": [scores[name][b][at] for at in own]} for name, own in tuples.items()}
        problem["rivals"] = {"args": [at for at in pairs if scores["rivals"][b][at]]}
        [answer] = amortix.Solver().solve_problems(task, [problem])
        assert answers.score[b] == pytest.approx(answer["score"])
        found = {name: [answers.labels[name][b][at] for at in own] for name, own in tuples.items()}
        assert [task.labels["type"][label] for label in found["type"]] == answer["labels"]["type"]
        assert [list(np.array(["x", "y"])[row]) for row in found["tag"]] == answer["labels"]["tag"]
        assert found["near"] == answer["labels"]["near"]
        assert (answers.labels["link"][b] >= 0).sum() == len(pairs)


def test_each_axis_may_have_its_own_length_and_tuples_their_own_mask():
    task = amortix.Rules("flag match(left, right)\nlisted match(_, b) -> count(a: match(a, b)) <= 1")
    scores, solver = np.arange(1.0, 7.0, dtype=np.float32).reshape(1, 2, 3), amortix.Solver()
    assert solver.solve(task, scores, lengths=[[2, 1]]).score == [4]
    assert solver.solve(task, scores, mask=scores != 6).score == [12]
    listed = solver.solve_best(task, [[1, 2, 9]], 4, args=[[[0, 5], [1, 5], [-1, -1]]])
    assert listed.status.tolist() == [["optimal"] * 3 + ["infeasible"]]
    assert listed.labels["match"][0, 0].tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("scores", "layout", "message"),
    [
        ({"typ": [[[0, 0, 0]]]}, {}, "but found 'typ'"),
        ([[[0, 0, 0]]], {}, "expected a dict by predicate"),
        ({"type": [[[0, 0]]]}, {}, r"scores\['type'\]: expected the shape \(problems, item, 3\)"),
        ({"type": [[[0, 0, 0]]], "tag": np.zeros((2, 1, 2))}, {}, r"expected the shape \(1, item, 2\)"),
        ({"near": [[0, 0]], "rivals": [[[0]]]}, {"args": {"near": [[[0, 1], [1, 0]]]}}, "listed twice"),
        ({"near": np.ones((1, 3, 2))}, {}, "needs square matrices"),
        ({"near": np.ones((1, 2, 2)), "rivals": [[[0]]]}, {"lengths": {"near": [[2, 1]]}}, "need the same length"),
        ({"type": [[[0, 0, 0]]]}, {"lengths": [2]}, "expected 0 to 1"),
    ],
)
def test_wrong_arrays_are_named(scores, layout, message):
    with pytest.raises((TypeError, ValueError), match=message):
        amortix.Solver().solve(amortix.Rules(TEXT), scores, **layout)


def test_added_rules_are_kept_by_pickling_and_count_their_own_lines():
    task = amortix.Sequence(tags=["a", "b"]).with_rules('given g(t) = ("a")').with_rules("\n  g(t) -> not tag(0, t)")
    assert amortix.Solver().solve(pickle.loads(pickle.dumps(task)), [[[1, 0], [1, 0]]]).tags.tolist() == [[1, 0]]
    with pytest.raises(ValueError, match='rules:2:8: tag has no label "c"'):
        task.with_rules('\ntag(0, "c")')


FEATURES = {"type": [["first"], ["second"]], "tag": [["first"]], "near": [["close"]]}


def trained():
    examples = amortix.Examples()
    labels = {"type": [2, 1], "tag": [[True, False]], "near": [True]}
    args = {"type": ["i", "j"], "tag": ["j"], "near": [["i", "j"]], "rivals": [["i", "j"]]}
    assert examples.add(amortix.Rules(TEXT), FEATURES, labels, args=args) == []
    return amortix.train(examples, c=10).weights


@pytest.mark.parametrize("saved", [False, True])
def test_weights_learnt_under_rules_give_the_gold_labels(saved):
    weights = amortix.read_weights(ROOT / "tests/fixtures/format-2-rules.weights") if saved else trained()
    assert weights.scores(FEATURES["type"], "type").argmax(1).tolist() == [2, 1]
    assert (weights.scores(FEATURES["tag"], "tag") > 0).tolist() == [[True, False]]
    assert (weights.scores(FEATURES["near"], "near") > 0).tolist() == [True]


BANS = amortix.Rules("flag pick(i)\ngiven banned(i)\nbanned(i) -> not pick(i)")


@pytest.mark.parametrize(
    "call",
    [
        lambda solver: solver.solve(BANS, [[1.5]]),
        lambda solver: solver.solve(BANS, {"pick": [[1.5]], "banned": None}),
        lambda solver: solver.solve_best(BANS, [[1.5]], 2),
        lambda solver: solver.sample(BANS, [[1.5]], 2, seed=0),
        lambda solver: solver.conflicts(BANS, [[1.5]]),
        lambda solver: solver.solve_tables(BANS, {"pick": {"i": [0], "score": [1.5]}}),
        lambda _: amortix.ModelBuilder().include(BANS, [[1.5]], "bans "),
        lambda _: amortix.Examples().add(BANS, [["feature"]], [True]),
    ],
)
def test_facts_that_are_declared_and_not_passed_are_refused(call):
    with pytest.raises(ValueError, match="banned was not passed"):
        call(amortix.Solver())


def test_a_decided_predicate_that_is_not_passed_has_no_labels():
    assert amortix.Solver().solve(BANS, {"banned": [[True]]}).labels["pick"].shape == (1, 0)


def test_a_predicate_can_be_passed_without_tuples():
    solver = amortix.Solver()
    assert solver.solve(BANS, {"pick": [[1.5]], "banned": [[False]]}).score == [1.5]
    assert solver.solve(BANS, {"pick": [[1.5]], "banned": [[]]}).score == [1.5]
    assert solver.solve(BANS, [[1.5]], args={"banned": [[]]}).score == [1.5]
    assert solver.solve_tables(BANS, {"pick": {"i": [0], "score": [1.5]}, "banned": {"i": []}})["score"] == 1.5
    assert amortix.Examples().add(BANS, [["feature"]], [True], args={"banned": []}) == []


WORTH = amortix.Rules("flag pick(i)\ngiven worth(i, w)\nsum(w for i: pick(i) & worth(i, w)) <= 2")


@pytest.mark.parametrize("fact", [[1, -3], [1, -1], [-2, -2]])
def test_a_negative_argument_is_refused_unless_it_is_padding(fact):
    solver, args = amortix.Solver(), {"worth": [[[0, 5], fact]]}
    with pytest.raises(ValueError, match=r"args\['worth'\]\[0\]\[1\]: .* negative argument"):
        solver.solve(WORTH, [[4, 3]], args=args)
    assert solver.solve(WORTH, [[4, 3]], args=args, lengths={"worth": [1]}).score == [3]
    assert solver.solve(WORTH, [[4, 3]], args=args, mask={"worth": [[True, False]]}).score == [3]
    assert solver.solve(WORTH, {"pick": [[4, 3]], "worth": [[True, False]]}, args=args).score == [3]
    assert solver.solve(WORTH, [[4, 3]], args={"worth": [[[-1, -1], [0, 5]]]}).score == [3]


def test_a_lone_minus_one_is_padding_only_at_the_end():
    assert amortix.Solver().solve(BANS, [[4, 3]], args={"banned": [[[0], [-1]]]}).score == [3]
    with pytest.raises(ValueError, match="negative argument"):
        amortix.Solver().solve(BANS, [[4, 3]], args={"banned": [[[-1], [0]]]})


PAIRS = amortix.Rules("flag same(a, b) symmetric")
ABOVE = np.array([[0, 3, -4], [0, 0, 2], [0, 0, 0]], np.float32)
IS_ABOVE = ~np.tri(3, dtype=bool)


@pytest.mark.parametrize(
    ("scores", "layout"),
    [
        (ABOVE + 9 * np.eye(3), {}),
        (ABOVE + ABOVE.T, {}),
        (ABOVE + np.nextafter(ABOVE.T, 9, dtype=np.float32), {}),
        *((np.where(IS_ABOVE, ABOVE, blank), {}) for blank in (-np.inf, np.nan, -1e9, 7)),
        (ABOVE - ABOVE.T, {"mask": [IS_ABOVE]}),
        (np.vstack([np.pad(ABOVE, [(0, 0), (0, 1)]), [1, 2, 3, 4]]), {"lengths": [3]}),
        (np.vstack([np.pad(ABOVE, [(0, 0), (0, 1)]), [1, 2, 3, 4]]), {"mask": [[1, 1, 1, 0]]}),
    ],
)
def test_below_its_diagonal_a_symmetric_matrix_may_be_mirrored_blank_or_masked(scores, layout):
    assert amortix.Solver().solve(PAIRS, [scores], **layout).score == [3 + 2]


@pytest.mark.parametrize(
    ("scores", "layout"),
    [
        (ABOVE.T, {}),
        (ABOVE - ABOVE.T, {}),
        (np.tri(3), {}),
        (np.where(IS_ABOVE, -np.inf, 1), {}),
        ([[0, 0], [5, 0]], {}),
        ([[0, 1e9], [1e9 + 1, 0]], {}),
        ([[0, 3, 1], [-np.inf, 0, 2], [1, 2, 0]], {}),
        (ABOVE + ABOVE.T, {"mask": [IS_ABOVE.T]}),
        (ABOVE + ABOVE.T, {"mask": [[[1, 1, 1], [0, 1, 1], [1, 1, 1]]]}),
    ],
)
def test_what_a_symmetric_matrix_says_only_below_its_diagonal_is_refused(scores, layout):
    with pytest.raises(ValueError, match=r"symmetric, but problem 0 has .* at \[0, 1\] and .* at \[1, 0\]"):
        amortix.Solver().solve(PAIRS, [scores], **layout)


def test_each_label_of_a_symmetric_predicate_has_one_score_for_a_pair():
    task, scores = amortix.Rules('one tie(a, b) of "x", "y" symmetric'), np.zeros((2, 2, 2, 2))
    scores[:, 0, 1] = scores[0, 1, 0] = 1, 2
    assert amortix.Solver().solve(task, scores).score.tolist() == [2, 2]
    scores[1, 1, 0] = 1, 3
    with pytest.raises(ValueError, match="problem 1 has 2.0 at .* and 3.0 at"):
        amortix.Solver().solve(task, scores)


def test_a_symmetric_fact_counts_on_either_side():
    task = amortix.Rules("flag pick(i)\ngiven rivals(a, b) symmetric\nrivals(a, b) & pick(a) -> not pick(b)")
    scores = {"pick": [[4, 3]] * 2, "rivals": [[[0, 1], [0, 0]], [[0, 0], [1, 0]]]}
    assert amortix.Solver().solve(task, scores).score.tolist() == [4, 4]
