"""Models from arrays, entities with several types, and what importing the package loads."""

import itertools
import subprocess
import sys

import numpy as np
import pytest

import amortix


def test_importing_the_package_loads_no_other_library_than_numpy():
    code = "import sys, amortix; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "amortix" in loaded
    assert not {"torch", "pyepo", "gliner2", "pandas", "scipy", "dask"} & set(loaded)


@pytest.mark.parametrize("sparse", [False, True])
def test_a_model_from_arrays_shows_its_rows_and_can_be_extended(sparse):
    matrix = pytest.importorskip("scipy.sparse").csr_matrix if sparse else np.array
    model = amortix.Model.from_arrays(matrix([[1, 2, 0], [0, 1, 1]]), [1, -np.inf], 2, "minimise", objective=[3, 1, -1])
    assert (model.sense, model.variables) == ("minimise", ("x0", "x1", "x2"))
    assert model.rows == [({0: 1, 1: 2}, 1, 2, "row 1"), ({1: 1, 2: 1}, -np.inf, 2, "row 2")]
    extended = model.with_rows(matrix([[0, 1, 0]]), upper=0)
    assert [amortix.Solver().solve(own).ones.tolist() for own in (model, extended)] == [[[0, 1, 1]], [[1, 0, 1]]]
    with pytest.raises(ValueError, match=r"upper: expected the shape \(1\)"):
        model.with_rows([[1, 1, 1]], upper=[1, 2])


def test_continuous_variables_are_binary_only_on_request(tmp_path):
    (tmp_path / "m.lp").write_text("Maximize\n C0\nSubject To\n C0 + C1 = 1\nBounds\n C0 <= 1\n C1 <= 1\nEnd\n")
    with pytest.raises(ValueError, match="--binary"):
        amortix.read_model(tmp_path / "m.lp")
    assert amortix.Solver().solve(amortix.read_model(tmp_path / "m.lp", binary=True), [[1, 2]]).ones.tolist() == [
        [0, 1]
    ]


@pytest.mark.parametrize("oracle", ["auto", "glpk", "diagram"])
def test_a_relation_needs_one_signature_among_its_entities_types(oracle):
    random, solver = np.random.default_rng(0), amortix.Solver(oracle=oracle)
    for _ in range(30):
        unions = {r: random.random((random.integers(0, 4), 2, 3)) < 0.4 for r in "rs"}
        names = np.array(["a", "b", "c"])
        signatures = {
            r: [{"head": names[h], "tail": names[t]} for h, t in own] for r, own in unions.items() if len(own)
        }
        signatures = {
            r: [{side: own for side, own in one.items() if len(own)} for one in union]
            for r, union in signatures.items()
        }
        task = amortix.EntityRelation(
            entity_labels=names,
            relation_labels=["none", "r", "s"],
            no_relation="none",
            signatures=signatures,
            multi_type=True,
        )
        types, links = random.normal(-1, 1, (5, 2, 3)), random.normal(0, 2, (5, 1, 3))
        best = np.full(5, -np.inf)
        for on, label in itertools.product(
            np.array(list(itertools.product([0, 1], repeat=6)), bool).reshape(-1, 2, 3), range(3)
        ):
            union = unions[" rs"[label]] if label else []
            fits = [
                all((has & side).any() if side.any() else has.any() for has, side in zip(on, one, strict=True))
                for one in union
            ]
            if label == 0 or any(fits or [on.any(axis=1).all()]):
                best = np.maximum(best, (types * on).sum(axis=(1, 2)) + links[:, 0, label])
        answers = solver.solve(task, types, relation_scores=links, pairs=[[[0, 1]]] * 5)
        np.testing.assert_allclose(answers.score, best)
        np.testing.assert_allclose(
            (types * answers.entities).sum(axis=(1, 2)) + links[range(5), 0, answers.relations[:, 0]], best
        )
