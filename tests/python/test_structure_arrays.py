"""Clusters as arrays, and problems as tables."""

import numpy as np
import pytest

import amortix

TASK = amortix.Rules("flag same(a, b) symmetric\ngiven source(record, name)\npartition same apart by source")
PLAIN = amortix.Rules("flag same(a, b) symmetric\npartition same")
PAIRS = {"A": ["x", "y", "x"], "b": np.array(["y", "z", "z"]), "score": [2, 1.5, 1], "note": [None] * 3}


def test_a_matrix_of_pairs_gets_a_cluster_for_each_item():
    scores = np.full((2, 4, 4), -2.0)
    scores[:, 0, 2], scores[:, 2, 3] = 3, 1
    answers = amortix.Solver().solve(PLAIN, scores, lengths=[4, 3])
    assert answers.clusters["same"].tolist() == [[0, 1, 0, 2], [0, 1, 0, -1]]
    best = amortix.Solver().solve_best(PLAIN, scores[:1], 2)
    assert best.clusters["same"].tolist() == [[[0, 1, 0, 2], [0, 1, 0, 0]]]


def test_listed_pairs_get_a_cluster_for_each_end():
    answers = amortix.Solver().solve(PLAIN, [[1.0, -1.0, 0.0]], args=[[[70, 5], [5, 9], [-1, -1]]])
    assert answers.clusters["same"].tolist() == [[[0, 0], [0, 1], [-1, -1]]]


@pytest.mark.parametrize("frames", [False, True])
def test_tables_are_dicts_of_columns_or_frames(frames):
    table = pytest.importorskip("pandas").DataFrame if frames else dict
    sources = {"record": ["x", "z"], "name": [1, 1]}
    answer = amortix.Solver().solve_tables(TASK, {"same": table(PAIRS), "source": table(sources)})
    assert answer["labels"] == {"same": [True, False, False]}
    assert answer["clusters"] == {"same": [["x", "y"], ["z"]]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"score": [1, float("nan"), 1]}, r"tables\['same'\]\['score'\]\[1\]: expected a score"),
        ({"A": ["x", None, "x"]}, r"\['A'\]\[1\]: expected a number or a string"),
        ({"score": [1]}, "has 1 cells, and others 3"),
        ({"A": ["x", "y", "y"]}, r'^same.args\[2\]: \("y", "z"\) is listed twice'),
    ],
)
def test_a_bad_table_names_its_column_and_row(change, message):
    with pytest.raises(ValueError, match=message):
        amortix.Solver().solve_tables(PLAIN, {"same": PAIRS | change})
