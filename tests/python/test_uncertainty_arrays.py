"""Marginals, confidence, samples and entities from arrays."""

import itertools

import numpy as np
import pytest

import amortix

BIO = amortix.Sequence(tags=["O", "B-X", "I-X"], scheme="BIO")


def test_marginals_and_confidence_are_padded_like_the_scores():
    scores = np.zeros((3, 3, 3), np.float32)
    scores[2, 0, :2] = -np.inf
    answers = amortix.Solver().solve(
        BIO, scores, mask=[[1, 0, 1], [1, 0, 0], [1, 1, 1]], marginals=True, confidence=True
    )
    expected = [[[0.4, 0.6, 0], [0, 0, 0], [0.4, 0.4, 0.2]], [[0.5, 0.5, 0], [0, 0, 0], [0, 0, 0]], [[np.nan] * 3] * 3]
    np.testing.assert_allclose(answers.marginals["tags"], expected)
    np.testing.assert_allclose(answers.log_partition, [np.log(5), np.log(2), -np.inf])
    np.testing.assert_allclose(answers.confidence["tags"], [[0, np.nan, 0], [0, np.nan, np.nan], [np.nan] * 3])


def test_pairs_and_predicates_keep_their_places():
    random = np.random.default_rng(0)
    types, links = random.normal(size=(1, 3, 2)), random.normal(size=(1, 3, 3, 2))
    built_in = amortix.EntityRelation(entity_labels=["a", "b"], relation_labels=["r", "s"], multi_label=True)
    rules = amortix.Rules('one entities(i) of "a", "b"\nany relations(i, j) of "r", "s"')
    mask, pairs = np.array([[True, False, True]]), np.zeros((1, 3, 3), bool)
    pairs[0, 0, 2] = pairs[0, 2, 0] = True
    solver = amortix.Solver()
    for answers in (
        solver.solve(built_in, types, relation_scores=links, mask=mask, marginals=True, confidence=True),
        solver.solve(
            rules,
            {"entities": types, "relations": links},
            mask={"entities": mask, "relations": pairs},
            marginals=True,
            confidence=True,
        ),
    ):
        softmax = np.exp(types) / np.exp(types).sum(axis=-1, keepdims=True)
        np.testing.assert_allclose(answers.marginals["entities"], softmax * mask[..., None])
        np.testing.assert_allclose(answers.marginals["relations"], pairs[..., None] / (1 + np.exp(-links)))
        np.testing.assert_allclose(answers.confidence["relations"], np.where(pairs[..., None], abs(links), np.nan))


def test_confidence_on_a_long_chain_is_that_of_solving_again():
    random, solver = np.random.default_rng(1), amortix.Solver()
    task = amortix.Sequence(**BIO.schema, transitions=random.normal(size=(3, 3)), at_most={"B-X": 2})
    scores = random.normal(size=(1, 60, 3))
    answers = solver.solve(task, scores, confidence=True)
    banned = np.repeat(scores, 60, axis=0)
    banned[range(60), range(60), answers.tags[0]] = -np.inf
    np.testing.assert_allclose(
        answers.confidence["tags"][0], answers.score - solver.solve(task, banned).score, atol=1e-9
    )


def test_samples_of_trees_follow_the_marginals_and_the_seed():
    task, scores = amortix.Rules("flag p(a, b)\ntree p"), np.random.default_rng(2).normal(size=(2, 4, 4))
    mask = np.broadcast_to(np.arange(4) > 0, scores.shape)
    samples = amortix.Solver().sample(task, scores, 4000, seed=7, mask=mask).labels["p"]
    marginals = amortix.Solver().solve(task, scores, mask=mask, marginals=True).marginals["p"]
    np.testing.assert_allclose(samples.mean(axis=1), marginals, atol=0.035)
    for seed, threads in itertools.product([7, 8], [1, 2]):
        again = amortix.Solver(threads=threads).sample(task, scores, 4000, seed=seed, mask=mask).labels["p"]
        assert np.array_equal(again, samples) == (seed == 7)


TEXT = "Hi Lovelace, Ada"
OFFSETS = [[(0, 0), (0, 2), (3, 7), (7, 11), (11, 12), (13, 16), (0, 0)]]
WORDS = [[None, 0, 1, 1, 2, 3, None]]
LOGITS = 30.0 * np.eye(3)[[[1, 0, 1, 0, 0, 1, 2]]]


@pytest.mark.parametrize(
    ("given", "places"),
    [
        ({"word_ids": WORDS, "offsets": OFFSETS, "texts": [TEXT]}, [("Lovelace", 3, 11), ("Ada", 13, 16)]),
        ({"offsets": np.array(OFFSETS), "texts": [TEXT]}, [("Lovelace", 3, 11), ("Ada", 13, 16)]),
        ({"word_ids": WORDS, "offsets": OFFSETS}, [(None, 3, 11), (None, 13, 16)]),
        ({"word_ids": WORDS, "texts": [["Hi", "Lovelace", ",", "Ada"]]}, [("Lovelace", 3, 11), ("Ada", 14, 17)]),
    ],
)
def test_an_entity_ends_with_its_last_word(given, places):
    expected = [{"entity_group": "X", "score": pytest.approx(1), "word": a, "start": b, "end": c} for a, b, c in places]
    assert amortix.Solver().entities(BIO, LOGITS, **given) == [expected]


def test_offsets_that_count_within_words_are_not_taken_for_the_texts():
    task = amortix.Sequence(tags=["O", "B-X", "I-X"], scheme="BIO")
    given = {"logits": [[[9, 0, 0], [0, 9, 0]]], "word_ids": [[0, 1]], "offsets": [[(0, 3), (0, 3)]]}
    assert amortix.Solver().entities(task, **given)[0][0]["start"] is None
    assert amortix.Solver().entities(task, **given, texts=[["met", "Ada"]])[0][0]["start"] == 4
    with pytest.raises(ValueError, match="list of words"):
        amortix.Solver().entities(task, **given, texts=["met Ada"])


def expect_sums_of_chain(scores, steps):
    forward, backward = scores.copy(), np.zeros_like(scores)
    for t in range(1, len(scores)):
        forward[t] += np.logaddexp.reduce(forward[t - 1][:, None] + steps, axis=0)
        backward[-t - 1] = np.logaddexp.reduce(steps + scores[-t] + backward[-t], axis=1)
    total = np.logaddexp.reduce(forward[-1])
    task = amortix.Sequence(tags=list("abcdef"[: len(steps)]), transitions=steps)
    answers = amortix.Solver().solve(task, scores[None], marginals=True)
    assert answers.log_partition[0] == pytest.approx(total, rel=1e-12, abs=1e-9)
    assert np.allclose(answers.marginals["tags"][0], np.exp(forward + backward - total), rtol=0, atol=1e-8)


@pytest.mark.parametrize("spread", [1.5, 8, 40])
def test_a_long_chain_with_strong_transitions_matches_a_pass_in_logarithms(spread):
    random = np.random.default_rng(0)
    expect_sums_of_chain(3 * random.normal(size=(900, 6)), spread * random.normal(size=(6, 6)))


@pytest.mark.parametrize("switch", [-1e4, -np.inf])
def test_a_path_that_trails_far_behind_at_both_ends_is_not_lost(switch):
    task = amortix.Sequence(tags=["A", "B"], transitions=[[0, switch], [switch, 0]])
    answers = amortix.Solver().solve(task, [[[-10, 0]] * 80 + [[0, -10]] * 200 + [[-10, 0]] * 80], marginals=True)
    assert answers.log_partition[0] == pytest.approx(-1600)
    assert np.allclose(answers.marginals["tags"][0], [1, 0])


def test_long_chains_of_runs_match_a_pass_in_logarithms():
    random = np.random.default_rng(0)
    for _ in range(60):
        runs = random.normal(size=(random.integers(2, 8), 3)) * random.choice([1, 5, 20])
        steps = random.choice([-1e4, -300, -30, 0], (3, 3)) * (1 - np.eye(3))
        expect_sums_of_chain(np.repeat(runs, random.integers(20, 150, len(runs)), axis=0), steps)


@pytest.mark.parametrize("rule", ["", "count(w: p(0, w)) = 1"])
def test_samples_of_trees_follow_the_marginals_where_every_word_prefers_a_cycle(rule):
    task, scores = amortix.Rules(f"flag p(a, b)\ntree p\n{rule}"), np.random.default_rng(3).normal(size=(1, 8, 8))
    scores[:, 1:] += 500
    masks = {"p": (np.arange(8) > 0) & ~np.eye(8, dtype=bool)[None]}
    solver = amortix.Solver()
    marginals = solver.solve(task, scores, mask=masks, marginals=True).marginals["p"]
    samples = solver.sample(task, scores, 3000, seed=0, mask=masks).labels["p"]
    np.testing.assert_allclose(samples.mean(axis=1), marginals, atol=0.04)


def test_samples_and_marginals_are_estimated_where_the_solver_is_told_to():
    columns = ", ".join(f"({column})" for column in range(26))
    task = amortix.Rules(f"one p(i) of 0..25\ngiven c(l) = {columns}\nc(l) -> count(i: p(i, l)) = 1")
    solver, scores = amortix.Solver(estimate=0.1), np.zeros((1, 26, 26))
    answers = solver.solve(task, scores, marginals=True)
    assert 0 < answers.log_partition_error[0] <= 0.1
    assert abs(answers.log_partition[0] - np.log(np.arange(1, 27)).sum()) < 4 * answers.log_partition_error[0]
    samples = solver.sample(task, scores, 50, seed=0).labels["p"][0]
    assert (np.sort(samples) == np.arange(26)).all()
    assert len(np.unique(samples, axis=0)) > 40


def test_confidence_in_a_recurring_hierarchy_soon_needs_no_further_search():
    """One problem cannot pay for planning a pass over such small parts, but the stream can."""
    parents = [(x, x - x % 12 + (x % 12 - 1) // 2) for x in range(120) if x % 12]
    task = amortix.Rules(f"flag on(x)\ngiven parent(x, y) = {str(parents)[1:-1]}\non(x) & parent(x, y) -> on(y)")
    scores, plain, sure = np.random.default_rng(0).normal(size=(200, 120)), amortix.Solver(), amortix.Solver()
    plain.solve(task, scores)
    confidence = sure.solve(task, scores, confidence=True).confidence["on"]
    steps = [own.statistics()["subgradient_steps"] for own in (plain, sure)]
    assert steps[1] < steps[0] + 120 * 200 / 10

    labellings = np.array([[n >> x & 1 for x in range(12)] for n in range(2**12)])
    labellings = labellings[np.all([labellings[:, x] <= labellings[:, y] for x, y in parents[:11]], axis=0)]
    totals = labellings @ scores[-1, :12]
    gaps = [abs(totals[labellings[:, x] == 1].max() - totals[labellings[:, x] == 0].max()) for x in range(12)]
    np.testing.assert_allclose(confidence[-1, :12], gaps)
