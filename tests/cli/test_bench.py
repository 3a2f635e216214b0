import importlib.util
import json
import random
import shutil
import sys
from html.parser import HTMLParser

import pytest


@pytest.fixture
def bench(program, tmp_path):
    def run(*arguments):
        done = program("bench/amortix-bench")(*arguments, "--json", "figures.json", "--html", "report.html")
        assert done.returncode == 0, done.stderr
        return json.loads((tmp_path / "figures.json").read_text())["streams"]

    return run


def by_name(stream):
    return {peer["name"]: peer for peer in stream["peers"]}


def test_compare_counts_add_up(bench):
    (stream,) = bench("compare", "--limit", 60, "--seconds", 600)
    cells = {(cell["split"], cell["reuse"]): cell for cell in stream["cells"]}
    assert len(cells) == 27
    for (split, reuse), cell in cells.items():
        cold, warm = cell["cold"], cell["warm"]
        assert (cell["capped"], cold["problems"], warm["problems"]) == (False, 60, 30)
        assert cold["differing"] == 0 or reuse.startswith("epsilon")
        if (split, reuse) == ("whole", "defaults"):  # A diagram's answer is neither a hit nor a call.
            assert cold["all"]["queries"] == 60
            continue
        for phase in (cold, warm):
            misses = phase["all"]["queries"] - phase["all"]["hits"]
            assert phase["solver_calls"] == misses * (2 if reuse == "margin" else 1)
            assert sum(rate["hits"] for rate in phase["conditions"].values()) == phase["all"]["hits"]
            assert phase["argmax_infeasible"]["queries"] <= phase["all"]["queries"]
        if split == "whole":
            assert cold["without_call"] == cold["all"]["hits"]
            assert cold["argmax_infeasible"]["queries"] == stream["argmax_infeasible"] > 0
    assert cells["whole", "none"]["cold"]["solver_calls"] == 60
    assert set(cells["coarse", "dominance"]["cold"]["kinds"]) >= {"entities", "relations"}
    assert cells["fine", "dominance"]["cold"]["solver_calls"] < cells["whole", "dominance"]["cold"]["solver_calls"]
    defaults = cells["auto", "defaults"]["cold"]
    assert defaults["f1"]["pair"] > defaults["argmax_f1"]["pair"]
    closing = stream["closing"]
    assert [bound for _, bound in closing["bound"]] == sorted((bound for _, bound in closing["bound"]), reverse=True)
    assert closing["bound"][-1] == closing["best"][-1]


def test_a_forgetting_run_reuses_nothing(bench, tmp_path):
    """Eight equal knapsacks are too hard for the multipliers, so only a cache can spare their search."""
    draw, names = random.Random(0), [f"x{i}" for i in range(20)]
    rows = "".join(f" {' + '.join(f'{draw.randint(10, 99)} {x}' for x in names)} <= 400\n" for _ in range(3))
    (tmp_path / "same.lp").write_text(f"Maximize\n x0\nSubject To\n{rows}Binary\n {' '.join(names)}\nEnd\n")
    scores = ",".join(str(draw.randint(40, 60)) for _ in names)
    (tmp_path / "same.csv").write_text("\n".join([",".join(names), *[scores] * 8]))
    (stream,) = bench("compare", "same", "--seconds", 600)
    forgetting, defaults = stream["cells"][-2:]
    assert forgetting["reuse"] == "forgetting"
    assert (forgetting["cold"]["solver_calls"], forgetting["warm"]["solver_calls"]) == (8, 4)
    assert defaults["cold"]["solver_calls"] < 8
    assert forgetting["spent"][-1][0] == 8


def test_f1_and_redundancy_of_a_known_stream(bench, examples, tmp_path):
    shutil.copy(examples / "tags.schema.json", tmp_path)
    tokens = [{"scores": [0, 2, 0], "gold": "B-PER"}, {"scores": [0, 1, -1], "gold": "O"}]
    (tmp_path / "tags.jsonl").write_text(3 * (json.dumps({"tokens": tokens}) + "\n"))
    (stream,) = bench("compare", "tags")
    defaults = stream["cells"][-1]["cold"]
    assert (defaults["f1"], defaults["argmax_f1"]) == ({"token": 100}, {"token": pytest.approx(200 / 3)})
    assert stream["redundancy"]["whole"][-1] == [3, 1]


def test_the_exact_peers_agree(bench, examples):
    streams = bench("peers", examples / "picnic.lp", examples / "roles", "--rounds", 1, "--python", sys.executable)
    for stream in streams:
        peers = by_name(stream)
        assert peers.pop("argmax alone (inexact)")["differing"] > 0
        for name, package in {"HiGHS": "highspy", "Gurobi": "gurobipy", "CP-SAT": "ortools"}.items():
            if importlib.util.find_spec(package) is None:
                assert peers.pop(name)["note"].startswith("absent")
        for peer in peers.values():
            assert (peer["answered"], peer["differing"]) == (stream["problems"], 0), peer


def test_peers_that_cannot_run_or_finish_are_marked(bench):
    (stream,) = bench("peers", "--rounds", 1, "--seconds", 0.001, "--python", "no-such-python")
    assert by_name(stream)["warm GLPK"]["capped"]
    assert by_name(stream)["HiGHS"]["note"] == "could not be run with no-such-python"


def test_names_stay_text_in_the_report(bench, examples, tmp_path):
    name = "<script>&\"'"
    shutil.copy(examples / "picnic.lp", tmp_path / f"{name}.lp")
    bench("peers", name, "--rounds", 1, "--python", "", "--svg", "plot.svg")
    for page in ("report.html", "plot.svg"):
        tags, texts = [], []
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, _, tags=tags: tags.append(tag)
        parser.handle_data = texts.append
        parser.feed((tmp_path / page).read_text())
        assert name in texts
        assert "svg" in tags
        assert "script" not in tags


def test_compare_can_add_diagrams_and_says_what_the_first_problems_cost(bench, examples):
    (stream,) = bench("compare", examples / "picnic", "--diagrams")
    cells = {(cell["split"], cell["reuse"]): cell for cell in stream["cells"]}
    for split in "whole", "coarse":
        assert (cells[split, "diagram"]["cold"]["solver_calls"], cells[split, "diagram"]["cold"]["differing"]) == (0, 0)
    seen, seconds = zip(*cells["auto", "defaults"]["spent"], strict=True)
    assert seen[:3] == (1, 2, 3)
    assert 0 < seconds[0] < seconds[1] < seconds[2] <= cells["auto", "defaults"]["cold"]["seconds"]
