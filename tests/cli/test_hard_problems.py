"""Problems that the engine alone does not settle. The right values are those of ../shared."""

import gzip
import itertools
import json
import os
import pty
import random
import re
import subprocess

import pytest


def source(shared, name):
    if name.endswith((".lp", ".lp.gz")):
        return ["--model", shared / "faults" / name]
    return ["--schema", shared / f"faults/{name}.schema.json", shared / f"faults/{name}.jsonl.gz"]


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("knapsack-floats.lp", 395.8935), ("groups-and-budget.lp.gz", 4276.528), ("sixty-entities", 1655.876)],
)
def test_weighted_rows_and_many_entities_are_proven(amortix, shared, name, optimum):
    (answer,) = amortix.answers("solve", *source(shared, name))
    assert (answer["status"], answer["score"]) == ("optimal", pytest.approx(optimum, abs=1e-4))
    (hasty,) = amortix.answers("solve", *source(shared, name), "--time-limit", 0)
    assert hasty["status"] == "bounded"
    assert hasty["score"] <= optimum <= hasty["bound"]


def test_a_long_sequence_with_references_is_proven_in_little_memory(amortix, shared):
    (answer,) = amortix.within(300).answers("solve", *source(shared, "long-reference"))
    assert answer["status"] == "optimal"
    assert answer["tags"].count("B-A0") == 1


@pytest.mark.parametrize("stream", ["schedule-energy", "sweep-lseu", "er-dense"])
def test_a_hard_stream_gets_every_optimum(amortix, shared, faults, stream):
    base = shared / "streams" / stream
    if stream == "er-dense":
        amortix.statistics("solve", "--schema", f"{base}.schema.json", f"{base}.jsonl.gz")
    else:
        amortix.statistics("solve", "--model", f"{base}.lp", f"{base}.csv.gz")
    assert faults(stream) is None


def test_each_single_model_gets_its_optimum(amortix, shared):
    for line in (shared / "models/optima.tsv").read_text().splitlines():
        name, optimum = line.split()
        (answer,) = amortix.answers("solve", "--model", shared / "models" / name)
        assert (name, answer["status"], answer["score"]) == (name, "optimal", pytest.approx(float(optimum)))


def test_inspect_and_cache_info_say_which_way_a_class_has_chosen(amortix, shared):
    model = ["--model", shared / "models/p0033.mps"]
    (own,) = amortix.statistics("solve", *model, "--cache", "kept")["caches"]
    assert own["way"]
    assert f"has chosen the way {own['way']}," in amortix("inspect", *model, "--time-limit", 60).stdout
    assert "The search: optimal, by cache" in amortix("inspect", *model, "--cache", "kept").stdout
    assert f"best solved by {own['way']}, with {own['cuts']} cuts" in amortix("cache", "info", "kept").stdout


def test_a_terminal_shows_where_a_slow_problem_stands(amortix, shared, tmp_path):
    draw = random.Random(1)
    entities = [{"scores": [draw.gauss(0, 1) for _ in range(4)]} for _ in range(90)]
    relations = [
        {"head": head, "tail": tail, "scores": [draw.gauss(0, 1) for _ in range(6)]}
        for head, tail in itertools.permutations(range(90), 2)
    ]
    with gzip.open(tmp_path / "dense.jsonl.gz", "wt") as stream:
        json.dump({"entities": entities, "relations": relations}, stream)
    screen, terminal = pty.openpty()
    command = [amortix.path, "solve", "--schema", shared / "streams/er-dense.schema.json", "dense.jsonl.gz"]
    run = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.DEVNULL, stderr=terminal)
    os.close(terminal)
    try:
        shown = ""
        while not (found := re.search(r"on this problem: score (\S+), bound (\S+), gap", shown)):
            shown += os.read(screen, 4096).decode()
    finally:
        run.kill()
        run.wait()
    assert float(found[1]) < float(found[2])
