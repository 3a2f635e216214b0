import json
import os
import signal

import numpy as np
import pytest

import amortix

distributed = pytest.importorskip("distributed")
bag = pytest.importorskip("dask.bag")
cluster = pytest.importorskip("amortix.dask")

TASK = amortix.Sequence(tags=["O", "B-X", "I-X"], scheme="BIO", at_most={"B-X": 1})
SCORES = np.random.default_rng(0).normal(size=(400, 4, 3))
LINES = [json.dumps({"id": i, "tokens": [{"scores": row} for row in rows]}) for i, rows in enumerate(SCORES.tolist())]
OPTIONS = {"split": "whole", "oracle": "glpk", "reuse": "dominance"}


@pytest.fixture
def client():
    settings = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(**settings) as local, distributed.Client(local) as client:
        yield client


def outcomes(answers):
    return [(answer["id"], answer["status"], answer["score"]) for answer in answers]


@pytest.mark.parametrize("kill", [False, True])
def test_a_bag_gets_one_processs_answers_even_if_a_worker_dies(client, tmp_path, kill):
    mark = tmp_path / "killed"

    def pass_on(line):
        if kill and line == LINES[200] and not mark.exists():
            mark.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return line

    answers, report = cluster.solve_bag(TASK, bag.from_sequence(LINES, npartitions=20).map(pass_on), **OPTIONS)
    assert outcomes(answers.compute()) == outcomes(amortix.Solver().solve_problems(TASK, LINES))
    assert report.statistics["problems"] == report.statistics["status"]["optimal"] == len(LINES)
    assert mark.exists() == kill


def test_files_are_answered_and_the_merged_cache_serves_a_rerun(client, tmp_path):
    streams, outputs = ([tmp_path / f"{i}.{ending}" for i in range(8)] for ending in ("in", "out"))
    for i, stream in enumerate(streams):
        stream.write_text("\n".join(LINES[50 * i : 50 * i + 50]))
    report = cluster.solve_files(TASK, streams, outputs, **OPTIONS)
    answers = [json.loads(line) for output in outputs for line in output.read_text().splitlines()]
    assert outcomes(answers) == outcomes(amortix.Solver().solve_problems(TASK, LINES))
    assert report.statistics["solver_calls"] > 0
    report.cache.save(tmp_path / "cache")
    assert (
        cluster.solve_files(TASK, streams, outputs, cache=tmp_path / "cache", **OPTIONS).statistics["solver_calls"] == 0
    )


def test_a_diagram_passes_from_one_job_to_the_next(client, examples, tmp_path):
    model, table = amortix.read_model(examples / "picnic.lp"), [examples / "picnic.csv"]
    first = cluster.solve_files(model, table, [tmp_path / "first"], oracle="diagram")
    second = cluster.solve_files(model, table, [tmp_path / "second"], cache=first.cache)
    assert second.statistics["solver_calls"] == 0 < second.statistics["by"]["diagram"]


def test_a_bag_of_text_skips_blank_lines_and_counts_bad_ones(client, tmp_path):
    (tmp_path / "in").write_text(f"\ufeff{LINES[0]}\r\n\r\noops\r\n{LINES[1]}\r\n\r\n")
    answers, report = cluster.solve_bag(TASK, bag.read_text(tmp_path / "in"), keep_going=True)
    assert answers.pluck("status").compute() == ["optimal", "error", "optimal"]
    assert (report.errors, report.statistics["problems"]) == (1, 2)


def test_the_manuals_example_runs(client, run_python_of):
    run_python_of("docs/how-to/dask.md")
