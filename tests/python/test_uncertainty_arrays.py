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
