"""Random rules files and problems, against brute force."""

import json
import os
from random import Random

import numpy as np
import pytest
from random_arithmetic import ArithmeticTask
from random_rules import Task
from random_structures import StructuredTask
from random_tables import TableTask

#: `./run long` sets this far higher.
FILES = int(os.environ.get("AMORTIX_RANDOM_FILES", 240))

OPTIONS = [
    ["--split", split, "--oracle", oracle]
    for split in ("auto", "whole", "coarse", "fine")
    for oracle in ("auto", "glpk", "diagram")
]


pytestmark = pytest.mark.parametrize("kind", [Task, StructuredTask, ArithmeticTask, TableTask])


def cases(kind, tmp_path, part, parts):
    """Writes task.rules and problems.jsonl. Each problem's tuples come several times, so that classes repeat."""
    for seed in range(part, FILES // (4 if issubclass(kind, ArithmeticTask) else 1), parts):
        task = kind(Random(seed))
        truths = [task.truth() for _ in range(2)]
        problems = [(truth, task.line(truth.tuples)) for truth in [truths[0]] * 5 + truths * 2]
        (tmp_path / "task.rules").write_text(task.text)
        (tmp_path / "problems.jsonl").write_text("".join(json.dumps(line) + "\n" for _, line in problems))
        print(seed, task.text)
        yield seed, problems


def expect_optimum(answer, truth, scores):
    assert answer["status"] == ("optimal" if scores.max() > -np.inf else "infeasible")
    if answer["status"] == "optimal":
        assert answer["score"] == pytest.approx(scores.max(), abs=1e-7)
        assert scores[truth.index_of(answer["labels"])] == pytest.approx(scores.max(), abs=1e-7)


def answers_under(options, amortix, problems, outgrown):
    """Pairs the answers with their problems. A diagram that the options demand may outgrow the memory, which ends the
    stream with an error. Those errors are added to `outgrown`, and must stay rare."""
    done = amortix("solve", "--schema", "task.rules", "problems.jsonl", *options)
    is_outgrown = "diagram" in options and done.returncode == 2 and "outgrew 64 MiB" in done.stderr
    assert is_outgrown or (done.returncode, done.stderr) == (0, "")
    outgrown += [done.stderr] * is_outgrown
    assert len(outgrown) <= FILES // 2000
    return zip(map(json.loads, done.stdout.splitlines()), problems, strict=not is_outgrown)


def test_every_split_and_oracle_finds_the_optimum(amortix, tmp_path, kind):
    methods, outgrown = set(), []
    for seed, problems in cases(kind, tmp_path, 0, 1):
        for options in ([], OPTIONS[seed % len(OPTIONS)]):
            for answer, (truth, line) in answers_under(options, amortix, problems, outgrown):
                expect_optimum(answer, truth, truth.scores(line))
                methods |= {answer["by"], answer["status"]}
    assert methods >= {"argmax", "dual", "diagram", "glpk", "optimal", "infeasible"}


def test_the_best_few_are_distinct_and_in_order(amortix, tmp_path, kind):
    outgrown = []
    for seed, problems in cases(kind, tmp_path, 1, 3):
        options = ["--best", 5, *OPTIONS[seed // 3 % len(OPTIONS)]]
        for answer, (truth, line) in answers_under(options, amortix, problems, outgrown):
            scores = truth.scores(line)
            found = [truth.index_of(own["labels"]) for own in answer["best"]]
            best = np.sort(scores[scores > -np.inf])[::-1][:5]
            assert len(set(found)) == len(best)
            assert [own["score"] for own in answer["best"]] == pytest.approx(best, abs=1e-7)
            assert scores[found] == pytest.approx(best, abs=1e-7)


def test_the_rules_of_a_conflict_cannot_all_hold(amortix, tmp_path, kind):
    conflicts = 0
    for _, problems in cases(kind, tmp_path, 2, 3):
        answers = amortix.answers("solve", "--schema", "task.rules", "problems.jsonl", "--explain")
        for answer, (truth, line) in zip(answers, problems, strict=True):
            assert ("conflict" in answer) == (truth.scores(line).max() == -np.inf)
            if "conflict" in answer:
                named = {member.split(":")[0] for member in answer["conflict"]} - {"forbidden"}
                assert truth.scores(line, named).max() == -np.inf
                conflicts += len(answer["conflict"]) > 1
    assert conflicts > 10


def test_an_export_has_the_same_optimum(amortix, tmp_path, kind):
    for _, problems in cases(kind, tmp_path, 0, 3):
        amortix.answers("export", "--schema", "task.rules", "problems.jsonl", "-o", "first.lp")
        [answer] = amortix.answers("solve", "--model", "first.lp", "--oracle", "glpk")
        optimum = problems[0][0].scores(problems[0][1]).max()
        assert answer["score"] == (pytest.approx(optimum, abs=1e-7) if optimum > -np.inf else None)


def expect_marginals_of_tables(found, picks, weights, given):
    shape = np.shape(given["shared"] if "shared" in given else given["scores"][0] if picks else [])
    expected = np.zeros((len(picks), *shape))
    for own, labels in zip(expected, picks, strict=True):
        np.add.at(own, labels, weights)
    assert (
        np.allclose(found, expected.sum(axis=0) if "shared" in given else expected, atol=1e-9) if picks else not found
    )


def test_marginals_and_confidence_are_those_of_enumeration(amortix, tmp_path, kind):
    for _, problems in cases(kind, tmp_path, 0, 1):
        answers = amortix.answers("solve", "--schema", "task.rules", "problems.jsonl", "--marginals", "--confidence")
        for answer, (truth, line) in zip(answers, problems, strict=True):
            scores = truth.scores(line)
            if scores.max() == -np.inf:
                assert (answer["log_partition"], answer["marginals"], answer["confidence"]) == (None, None, None)
                continue
            assert answer["log_partition"] == pytest.approx(np.logaddexp.reduce(scores), abs=1e-9)
            weights, best = np.exp(scores - answer["log_partition"]), truth.index_of(answer["labels"])
            for name in getattr(truth.task, "tables", ()):
                expect_marginals_of_tables(
                    answer["marginals"][name], truth.task.picks(truth, name), weights, line[name]
                )
            for (own, index, label), size, chosen in zip(truth.parts, truth.sizes, truth.choices, strict=True):
                marginal, confidence = (answer[key][own.name][index] for key in ("marginals", "confidence"))
                if own.kind == "any":
                    marginal, confidence = marginal[label], confidence[label]
                expected = np.bincount(chosen, weights, size)
                assert marginal == pytest.approx(expected.tolist() if own.kind == "one" else expected[1], abs=1e-9)
                rival = scores[chosen != chosen[best]].max(initial=-np.inf)
                assert confidence == (pytest.approx(scores.max() - rival, abs=1e-9) if rival > -np.inf else None)
