import itertools
import pickle

import numpy as np
import pytest

import amortix

WEIGHTS = np.array([3, 5, 7, 4, 6, 2, 8, 5, 3, 6, 4, 7])
FEASIBLE = np.array([x for x in itertools.product([0, 1], repeat=len(WEIGHTS)) if WEIGHTS @ x <= 25])


@pytest.fixture
def sack(tmp_path):
    names = [f"x{j}" for j in range(len(WEIGHTS))]
    load = " + ".join(f"{weight} {name}" for weight, name in zip(WEIGHTS, names, strict=True))
    objective = " + ".join(f"0 {name}" for name in names)
    (tmp_path / "sack.lp").write_text(f"max\n {objective}\nst\n {load} <= 25\nbin\n {' '.join(names)}\nend")
    return amortix.read_model(tmp_path / "sack.lp")


def test_an_array_is_answered_by_a_diagram_that_pickles(sack):
    values = np.random.default_rng(1).integers(1, 1000, (300, len(WEIGHTS))).astype(np.float32)
    solver = amortix.Solver()
    assert list(solver.solve(sack, values).score) == list((values @ FEASIBLE.T).max(axis=1))
    assert solver.statistics()["by"]["diagram"] > 250

    copy = pickle.loads(pickle.dumps(solver))
    assert set(copy.solve(sack, values[::-1]).by) == {"diagram"}
    assert copy.statistics()["caches"][0]["compile_work"] == 0


def test_a_required_diagram_lists_the_best_answers(sack):
    values = np.random.default_rng(2).integers(1, 1000, (5, len(WEIGHTS))).astype(float)
    answers = amortix.Solver(oracle="diagram").solve_best(sack, values, 7)
    assert answers.score.tolist() == (-np.sort(-values @ FEASIBLE.T))[:, :7].tolist()
