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


def one_of_three():
    builder = amortix.ModelBuilder()
    builder.one_of([builder.add_variable(name) for name in ("wine", "kite", "book")])
    return builder.build()


def test_a_frames_columns_are_matched_to_the_variables_by_name():
    pandas, solver = pytest.importorskip("pandas"), amortix.Solver()
    frame = pandas.DataFrame({"book": [9, 1], "wine": [1, 2], "kite": [2, 5]})
    for scores in frame, frame.astype(float), [frame.iloc[0], frame.iloc[1, ::-1]]:
        assert solver.solve(one_of_three(), scores).ones.tolist() == [[0, 0, 1], [0, 1, 0]]
    assert solver.solve(one_of_three(), pandas.DataFrame([[9.0, 1, 2]])).ones.tolist() == [[1, 0, 0]]
    no_book = one_of_three().with_rows(pandas.DataFrame({"book": [1], "wine": [0], "kite": [0]}), upper=0)
    assert solver.solve(no_book, frame).score.tolist() == [2, 5]


@pytest.mark.parametrize(
    ("columns", "fault"),
    [("wine kite boot", "'boot' is unknown"), ("wine kite", "'book' is missing"), ("wine kite book kite", "twice")],
)
def test_a_frame_with_other_columns_than_the_variables_is_refused(columns, fault):
    frame = pytest.importorskip("pandas").DataFrame(1.0, [0], columns.split())
    with pytest.raises(ValueError, match=f"{fault}; name the columns wine, kite, book, or pass .to_numpy"):
        amortix.Solver().solve(one_of_three(), frame)


def test_a_frame_of_rows_names_the_variables_and_orders_the_series_beside_it():
    pandas = pytest.importorskip("pandas")
    rows = pandas.DataFrame({"wine": [2, 1], "kite": [1, 5]}, ["weight", "bulk"])
    upper, worth = pandas.Series({"bulk": 6, "weight": 1}), pandas.Series({"kite": 3, "wine": 4})
    model = amortix.Model.from_arrays(rows, None, upper, objective=worth)
    answers = amortix.Solver().solve(model)
    assert (model.variables, answers.ones.tolist(), answers.score) == (("wine", "kite"), [[0, 1]], [3])


def test_frames_of_labels_and_of_arguments_are_read_by_name():
    frame, solver = pytest.importorskip("pandas").DataFrame, amortix.Solver()
    assert solver.solve(amortix.Sequence(tags=["O", "X"]), [frame({"X": [3], "O": [1]})]).tags.tolist() == [[1]]
    task = amortix.Rules('one link(head, tail) of "no", "yes"\nnot link(1, 0, "yes")')
    scores, args = [frame({"yes": [3], "no": [1]})], [frame({"tail": [1], "head": [0]})]
    assert solver.solve(task, scores, args=args).labels["link"].tolist() == [[1]]


def test_a_frame_in_a_dict_is_not_taken_for_the_names_of_its_columns():
    scores = pytest.importorskip("pandas").DataFrame([[5.0, -5.0]])
    with pytest.raises(ValueError, match="scores"):
        amortix.Solver().solve_problems(amortix.Rules("flag pick(i)"), [{"pick": {"scores": scores}}])


def test_the_gold_value_of_a_variable_is_0_or_1():
    with pytest.raises(ValueError, match="only 0 and 1"):
        amortix.Examples().add(one_of_three(), [["a"], ["b"], ["c"]], [-1, 0, 0])
