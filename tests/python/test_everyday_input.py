import datetime
import decimal
import multiprocessing
import threading
import types

import numpy as np
import pytest

import amortix

TAGS = amortix.Sequence(tags=["O", "X"], at_least={"X": 1})


def model_in(tmp_path, objective, rows="", bounds=""):
    text = f"max\n {objective}\nst\n one: x + y <= 1\n {rows}\nbounds\n {bounds}\nbin\n x y\nend"
    (tmp_path / "model.lp").write_text(text)
    return amortix.read_model(tmp_path / "model.lp")


@pytest.mark.parametrize(
    "problem",
    [
        types.MappingProxyType({"tokens": (types.MappingProxyType({"scores": np.array([0, 2])}),)}),
        b'\xef\xbb\xbf{"tokens": [{"scores": [0, 2]}]}\r\n',
        {"tokens": [{"scores": [0, decimal.Decimal(2)]}], "day": datetime.date(2026, 5, 1), "raw": b"\xff"},
        {"tokens": [{"scores": range(1, 3)}], "seen": {1, 2}, "more": {(0, 1): object()}},
    ],
)
def test_a_problem_is_any_mapping_or_line(problem):
    assert amortix.Solver().solve_problems(TAGS, [problem])[0]["score"] == 2


def test_a_value_that_json_lacks_is_no_score():
    with pytest.raises(ValueError, match="scores"):
        amortix.Solver().solve_problems(TAGS, [{"tokens": [{"scores": [0, datetime.date(2026, 5, 1)]}]}])


@pytest.mark.parametrize(
    ("name", "rows", "bounds"),
    [("Constant", "", "Constant = 1"), ("ONE_VAR_CONSTANT", "c: ONE_VAR_CONSTANT = 1", ""), ("k", "", "k = 1")],
)
def test_objectives_may_omit_the_variable_that_carries_the_constant(tmp_path, name, rows, bounds):
    model = model_in(tmp_path, f"x + 7 {name} + y", rows, bounds)
    assert model.variables == ("x", name, "y")
    short = amortix.Solver().solve(model, [[2, 3]])
    assert (short.score.tolist(), short.ones.tolist()) == ([10], [[False, True, True]])
    assert amortix.Solver().solve(model, [[2, 1, 3]]).score.tolist() == [4]


def test_a_frame_may_omit_the_variable_that_carries_the_constant(tmp_path):
    frame, model = pytest.importorskip("pandas").DataFrame, model_in(tmp_path, "x + 7 k + y", "", "k = 1")
    assert amortix.Solver().solve(model, frame({"y": [3], "x": [2]})).ones.tolist() == [[False, True, True]]
    assert amortix.Solver().solve(model, frame({"y": [3], "x": [2], "k": [1]})).score.tolist() == [4]


def test_objectives_may_omit_no_other_variable(tmp_path):
    with pytest.raises(ValueError, match=r"expected the shape \(problems, 3\)"):
        amortix.Solver().solve(model_in(tmp_path, "x + k + y", "c: k + x <= 2", "k = 1"), [[2, 3]])


def test_a_tables_warnings_reach_python(tmp_path):
    (tmp_path / "table").write_text("x,y\n1,2\n3,4\n4,6\n")
    with pytest.warns(UserWarning, match="the sum of the others"):
        amortix.Solver().solve_file(model_in(tmp_path, "x + y"), tmp_path / "table", tmp_path / "answers")


def test_conflicts_come_for_batches_and_for_streams():
    conflict = ["at_least: 1 or more of the tokens must be X", "forbidden: token 0 may not be X"]
    assert amortix.Solver().conflicts(TAGS, [[[0, -np.inf]], [[0, -1]]]) == [conflict, []]
    (answer,) = amortix.Solver().solve_problems(TAGS, [{"tokens": [{"scores": [0, None]}]}], explain=True)
    assert answer["conflict"] == conflict


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_can_use_a_solver_that_another_thread_was_using_at_the_fork():
    inside, leave = threading.Event(), threading.Event()

    def oracle(scores):
        inside.set()
        leave.wait()
        return scores > 0

    builder = amortix.ModelBuilder()
    builder.add_component(amortix.Component("slow", 1, oracle), [builder.add_variable("x", 1)])
    solver = amortix.Solver()
    thread = threading.Thread(target=solver.solve, args=[builder.build()])
    thread.start()
    inside.wait()

    def solve_again():
        assert solver.solve(TAGS, [[[0, 3]]]).score.tolist() == [3]

    child = multiprocessing.get_context("fork").Process(target=solve_again)
    child.start()
    child.join(60)
    child.kill()
    leave.set()
    thread.join()
    assert child.exitcode == 0


@pytest.mark.parametrize(
    ("target", "name"),
    [
        (amortix.Solver(), "time_limit"),
        (amortix.Solver(), "timelimit"),
        (TAGS, "at_most"),
        (amortix.Rules("flag p(i)"), "text"),
        (amortix.Model.from_arrays([[1]], 0, 1), "objective"),
        (amortix.Model.from_arrays([[1]], 0, 1), "variables"),
        (amortix.ModelBuilder(), "sense"),
        (amortix.Component("all", 1, np.ones_like), "fixing"),
        (amortix.Examples(), "c"),
    ],
)
def test_an_assignment_that_would_have_no_effect_is_refused(target, name):
    with pytest.raises(AttributeError, match=name):
        setattr(target, name, 1)


def test_a_subclass_may_have_attributes_of_its_own_but_cannot_assign_an_option():
    class Named(amortix.Solver):
        pass

    solver = Named()
    solver.name = "mine"
    assert solver.name == "mine"
    with pytest.raises(AttributeError, match=r"Solver\(time_limit=1\)"):
        solver.time_limit = 1
