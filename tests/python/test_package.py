import itertools
import json
import os
import pickle
import re
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest

import amortix

TAGS = ["O", "B-X", "I-X"]
BIO = amortix.Sequence(tags=TAGS, scheme="BIO", at_most={"B-X": 1})
NEWS = {"entity_labels": ["P", "O"], "signatures": {"R": {"head": ["P"], "tail": ["O"]}}, "one_direction": True}


def ranked_paths(scores):
    """Every feasible path with its total, best first."""
    paths = (
        p for p in itertools.product(range(3), repeat=len(scores)) if re.fullmatch("0*(12*)?0*", "".join(map(str, p)))
    )
    return sorted(
        ((sum(float(row[tag]) for row, tag in zip(scores, path, strict=True)), path) for path in paths), reverse=True
    )


def best_pick(scores):
    return np.arange(len(scores)) == np.argmax(scores)


def picker(oracle=best_pick):
    builder = amortix.ModelBuilder()
    component = amortix.Component("pick", 3, oracle)
    left, right = ([builder.add_variable(f"{side}{i}") for i in range(3)] for side in "ab")
    builder.add_component(component, left)
    builder.add_component(component, right)
    for a, b in zip(left, right, strict=True):
        builder.at_most(1, [a, b])
    return builder.build()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_masked_sequences_get_brute_forces_paths(dtype, threads):
    random = np.random.default_rng(0)
    scores = random.normal(size=(200, 3, 5)).astype(dtype).transpose(0, 2, 1)
    mask = random.random((200, 5)) < 0.7
    scores[~mask] = np.nan
    solver = amortix.Solver(threads=threads)
    answers = solver.solve(BIO, scores, mask=mask.astype(np.int64))
    ranks = solver.solve_best(BIO, scores, 3, mask=mask)
    assert set(answers.status) == {"optimal"}
    assert (answers.tags[~mask] == -1).all()
    for i in range(200):
        truth = ranked_paths(scores[i, mask[i]])
        assert tuple(answers.tags[i, mask[i]]) == truth[0][1]
        assert ranks.score[i, ranks.feasible[i]] == pytest.approx([total for total, _ in truth[:3]])
        assert list(ranks.status[i, len(truth) :]) == ["infeasible"] * max(0, 3 - len(truth))
    assert solver.statistics()["problems"] == 400


@pytest.mark.parametrize(
    "keys", [{"relation_labels": ["N", "R"], "no_relation": "N"}, {"relation_labels": ["S", "R"], "multi_label": True}]
)
def test_dense_and_listed_pairs_get_the_answers_of_a_stream(keys):
    task = amortix.EntityRelation(**NEWS, **keys)
    random = np.random.default_rng(1)
    scores, dense, mask = (
        random.normal(size=(30, 4, 2)),
        random.normal(size=(30, 4, 4, 2)),
        random.random((30, 4)) < 0.8,
    )
    grid = np.argwhere(~np.eye(4, dtype=bool))
    solver = amortix.Solver()
    answers = solver.solve(task, scores, mask=mask, relation_scores=dense)
    listed = solver.solve(task, scores, mask=mask, relation_scores=dense[:, grid[:, 0], grid[:, 1]], pairs=[grid] * 30)
    assert (listed.relations == answers.relations[:, grid[:, 0], grid[:, 1]]).all()
    names = np.array(keys["relation_labels"])
    for i in range(30):
        kept = np.flatnonzero(mask[i])
        pairs = list(itertools.permutations(range(len(kept)), 2))
        relations = [{"head": h, "tail": t, "scores": dense[i, kept[h], kept[t]]} for h, t in pairs]
        (line,) = solver.solve_problems(
            task, [{"entities": [{"scores": row} for row in scores[i, kept]], "relations": relations}]
        )
        assert line["score"] == answers.score[i]
        assert line["relations"] == [names[answers.relations[i, kept[h], kept[t]]].tolist() for h, t in pairs]


def test_roles_take_spans_and_lengths(examples):
    task = amortix.read_schema(examples / "roles.schema.json")
    scores = [[[0, 2, 0, 0, 0], [0, 0, 3, 0, 0], [0, 9, 0, 0, 0]]]
    answers = amortix.Solver().solve(task, scores, spans=[[[0, 2], [1, 3], [0, 0]]], lengths=[2])
    assert answers.roles.tolist() == [[0, 2, -1]]


def test_a_schema_comes_from_id2label():
    task = amortix.Sequence.from_id2label({"2": "I-X", "0": "O", "1": "B-X"}, "IOB1", transitions=np.zeros((3, 3)))
    assert (task.schema["tags"], task.schema["scheme"]) == (TAGS, "IOB1")
    with pytest.raises(ValueError, match="id2label"):
        amortix.Sequence.from_id2label({1: "O"}, "BIO")


@pytest.mark.parametrize(
    ("scores", "layout", "error", "message"),
    [
        (np.zeros((2, 3)), {}, ValueError, r"scores: expected the shape \(problems, tokens, 3\)"),
        (np.zeros((1, 2, 3), np.complex64), {}, TypeError, "scores: .*complex64"),
        (np.zeros((1, 2, 3), ">f8"), {}, TypeError, "scores: .*>f8"),
        ([[[0, 0, 0]], [[0, np.nan, 0]]], {}, ValueError, r"problem 1: tokens\[0\].scores\[1\]: NaN"),
        (np.zeros((1, 2, 3)), {"lengths": [3]}, ValueError, "lengths: expected 0 to 2"),
        (np.zeros((1, 2, 3)), {"lengths": [1.5]}, TypeError, "lengths: .*whole"),
        (np.zeros((1, 2, 3)), {"mask": [[0, -1e4]]}, ValueError, "mask: "),
        (np.zeros((1, 2, 3)), {"spans": [1]}, TypeError, "spans: Sequence takes"),
        (None, {}, TypeError, "scores: missing"),
    ],
)
def test_a_wrong_argument_is_named(scores, layout, error, message):
    with pytest.raises(error, match=message):
        amortix.Solver().solve(BIO, scores, **layout)


@pytest.mark.parametrize("shape", [(0, 4, 3), (2, 0, 3)])
def test_an_empty_batch_has_answers_of_its_shape(shape):
    assert amortix.Solver().solve(BIO, np.zeros(shape)).tags.shape == shape[:2]


def test_undeclared_probabilities_are_refused_until_the_solver_has_seen_other_scores():
    solver, probabilities = amortix.Solver(), [[[0.2, 0.3, 0.5]]]
    assert solver.solve(BIO, [[[1, 0, 0]]]).score == [1]
    for call in (
        solver.solve,
        lambda *given: solver.solve_best(*given, 2),
        lambda *given: solver.sample(*given, 1, seed=0),
    ):
        with pytest.raises(ValueError, match='"scores": "probabilities" or "scores": "additive"'):
            call(BIO, probabilities)
    assert solver.solve(BIO, [*probabilities, [[2, 0, 0]]]).score.tolist() == [0.3, 2]
    assert solver.solve(BIO, probabilities).score == [0.3]


def test_declared_additive_scores_stay_declared_in_a_pickle_and_a_schema():
    task = amortix.Sequence(tags=["O", "X"], scores="additive")
    for copy in (pickle.loads(pickle.dumps(task)), amortix.Sequence(**task.schema)):
        assert amortix.Solver().solve(copy, [[[0.25, 0.75]]]).score == [0.75]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_pickled_model_with_python_oracles_is_exact(threads):
    scores = np.random.default_rng(2).normal(size=(60, 6))
    answers = amortix.Solver(threads=threads).solve(pickle.loads(pickle.dumps(picker())), scores)
    truth = [max(row[a] + row[3 + b] for a, b in itertools.permutations(range(3), 2)) for row in scores]
    assert answers.score == pytest.approx(truth)
    assert (scores * answers.ones).sum(axis=1) == pytest.approx(truth)


def test_what_an_oracle_raises_reaches_the_caller(tmp_path):
    solver = amortix.Solver()
    (tmp_path / "table").write_text("a0\n1\n")
    with pytest.raises(ZeroDivisionError):
        solver.solve(picker(lambda scores: 1 // 0))
    with pytest.raises(ZeroDivisionError):
        solver.solve_file(picker(lambda scores: 1 // 0), tmp_path / "table", tmp_path / "out")
    with pytest.raises(KeyboardInterrupt):
        solver.solve_file(
            picker(lambda _: signal.raise_signal(signal.SIGINT)), tmp_path / "table", tmp_path / "out", keep_going=True
        )
    with pytest.raises(ValueError, match="oracle of 'pick'"):
        solver.solve(picker(lambda scores: [1, 0]))
    with pytest.raises(RuntimeError, match="may not use the solver"):
        solver.solve(picker(lambda scores: solver.statistics()))
    solver = amortix.Solver(threads=3)
    with pytest.raises(RuntimeError, match="may not use the solver"):
        solver.solve(picker(lambda scores: time.sleep(0.05) or solver.statistics()), np.zeros((9, 6)))


def test_the_interpreter_can_exit_while_a_daemon_thread_solves():
    script = """import amortix, numpy, threading, time
task, scores = amortix.Sequence(tags=["B", "I"], scheme="BIO"), numpy.random.normal(size=(2000, 20, 2))
def work():
    while True: amortix.Solver(threads=2).solve(task, scores)
threading.Thread(target=work, daemon=True).start()
time.sleep(0.1)"""
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize("forever", ["threading.Event().wait()", "[time.sleep(1e-4) for _ in iter(int, 1)]"])
def test_the_interpreter_can_exit_while_a_daemon_thread_is_stuck_in_an_oracle(forever):
    script = f"""import amortix, threading, time
inside, builder = threading.Event(), amortix.ModelBuilder()
stuck = amortix.Component("stuck", 1, lambda _: inside.set() or {forever})
builder.add_component(stuck, [builder.add_variable("x")])
threading.Thread(target=amortix.Solver().solve, args=[builder.build()], daemon=True).start()
inside.wait()"""
    assert subprocess.run([sys.executable, "-c", script], check=False, timeout=100).returncode == 0


def test_each_item_of_a_list_gets_one_answer():
    items = ["", json.dumps({"tokens": []}, indent=1), None]
    answers = amortix.Solver().solve_problems(BIO, items, keep_going=True)
    assert [answer["status"] for answer in answers] == ["error", "optimal", "error"]


def test_a_solver_counts_the_lines_that_failed(tmp_path):
    (tmp_path / "in").write_text('{"tokens": []}\noops\n{}\n')
    solver = amortix.Solver()
    assert solver.solve_file(BIO, tmp_path / "in", tmp_path / "out", keep_going=True) == 3
    assert solver.errors == 2


@pytest.mark.parametrize(
    ("tags", "scheme", "unusable"),
    [
        ("O I-A B-B I-B", "BIO", '"I-A"'),
        ("O B-A I-B", "IOB1", '"B-A"'),
        ("O B-A I-A S-A B-B E-B I-C E-C", "BIOES", '"B-A", "I-A", "I-C", "E-C"'),
    ],
)
def test_tags_that_the_scheme_can_never_use_are_refused(tags, scheme, unusable):
    with pytest.raises(ValueError, match=f"never use {unusable}, for"):
        amortix.Sequence(tags=tags.split(), scheme=scheme)


def test_tasks_and_answers_show_their_content():
    assert eval(repr(BIO), vars(amortix).copy()).schema == BIO.schema
    assert "tags=array([[1]]" in repr(amortix.Solver().solve(BIO, [[[0, 2, 1]]]))


def test_a_variable_is_any_index_but_no_name():
    builder = amortix.ModelBuilder()
    builder.one_of([np.array(builder.add_variable(name, gain)) for name, gain in [("a", 1), ("b", 2)]])
    assert amortix.Solver().solve(builder.build()).score == [2]
    with pytest.raises(TypeError, match="as add_variable gives them"):
        builder.one_of(["a", "b"])


def test_label2id_is_no_id2label():
    with pytest.raises(TypeError, match="from ids to the names"):
        amortix.Sequence.from_id2label({"O": 0, "B": 1}, "BIO")


def test_a_task_can_be_included_in_a_model():
    builder = amortix.ModelBuilder()
    variables = builder.include(BIO, [[[0, 1, 5], [0, 0, 2]]], "tags ")
    builder.add_row({variables[5]: 1}, upper=0)
    assert amortix.Solver().solve(builder.build()).score == [1]


def test_a_pickled_solver_keeps_its_options_and_its_cache(examples, tmp_path):
    model = amortix.read_model(examples / "picnic.lp")
    scores = np.random.default_rng(3).random((20, len(model.variables)))
    solver = amortix.Solver(split="whole", oracle="glpk", reuse=["dominance"], threads=2)
    first = solver.solve(model, scores)
    assert solver.statistics()["solver_calls"] > 0
    copy, model, task, cache = pickle.loads(pickle.dumps((solver, model, BIO, solver.cache())))
    assert copy.solve(model, scores).score == pytest.approx(first.score)
    assert copy.statistics()["solver_calls"] == 0
    assert task.schema == BIO.schema
    cache.save(tmp_path / "cache")
    assert len(amortix.Cache.merge([tmp_path / "cache", cache]).data) == len(cache.data)


def test_a_file_is_answered_whole_or_not_at_all(examples, tmp_path):
    task = amortix.read_schema(examples / "roles.schema.json")
    assert amortix.Solver().solve_file(task, examples / "roles.jsonl", tmp_path / "out") == 2
    (tmp_path / "bad").write_text((examples / "roles.jsonl").read_text() + "{}\n")
    with pytest.raises(ValueError, match="bad:3"):
        amortix.Solver().solve_file(task, tmp_path / "bad", tmp_path / "out")
    assert [json.loads(line)["id"] for line in (tmp_path / "out").read_text().splitlines()] == ["chased", "rained"]
    assert sorted(os.listdir(tmp_path)) == ["bad", "out"]


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_from_another_thread_ends_a_hopeless_batch(threads):
    builder = amortix.ModelBuilder()
    variables = [builder.add_variable(f"x{i}") for i in range(60)]
    for weights in np.random.default_rng(4).integers(100, size=(7, 60)).tolist():
        builder.add_row(dict(zip(variables, weights, strict=True)), sum(weights) // 2, sum(weights) // 2)
    solver, model = amortix.Solver(threads=threads), builder.build()
    threading.Thread(target=lambda: (time.sleep(0.3), os.kill(os.getpid(), signal.SIGINT))).start()
    with pytest.raises(KeyboardInterrupt):
        solver.solve(model, np.ones((4, 60)))
    assert solver.solve(BIO, [[[0, 1, 0]]]).tags == [[1]]


def test_relations_are_learnt_and_the_weights_pickle():
    task = amortix.EntityRelation(**NEWS, relation_labels=["N", "R"], no_relation="N")
    entities, between, pairs = [["ada"], {"acme": 2}], [["at"], ["reversed"]], [[0, 1], [1, 0]]
    examples = amortix.Examples()
    assert examples.add(task, entities, [0, 1], pairs=pairs, relation_features=between, relations=[1, 0]) == []
    passes = []
    training = amortix.train(examples, c=10, on_pass=passes.append)
    assert training.converged
    assert passes[-1].primal == training.statistics["primal"]
    weights = pickle.loads(pickle.dumps(training.weights))
    answers = amortix.Solver().solve(
        task, [weights.scores(entities)], relation_scores=[weights.relation_scores(between)], pairs=[pairs]
    )
    assert (answers.entities.tolist(), answers.relations.tolist()) == ([[0, 1]], [[1, 0]])


def test_the_highs_example_saves_calls(examples, capsys):
    pytest.importorskip("highspy")
    exec((examples / "highs_oracle.py").read_text(), {"__name__": "__main__"})
    problems, calls = map(int, re.search(r"(\d+) problems, (\d+) calls", capsys.readouterr().out).groups())
    assert 0 < calls < problems
