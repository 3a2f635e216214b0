"""Real streams, judged by a checker that shares no code with amortix."""

import gzip
import json
from itertools import islice

import pytest

STREAMS = ["er-conll04", "er-conll04-recall", "srl-ewt", "srl-ewt-recall", "bio-ewt"]


def files(shared, stream):
    return shared / f"streams/{stream}.schema.json", shared / f"streams/{stream}.jsonl.gz"


@pytest.mark.parametrize(("stream", "changed"), zip(STREAMS, [113, 1092, 1064, 2440, 662], strict=True))
def test_the_defaults_prove_every_optimum_almost_without_glpk(amortix, shared, faults, stream, changed):
    statistics = amortix.statistics("solve", "--schema", *files(shared, stream))
    assert faults(stream) is None
    assert statistics["solver_calls"] <= statistics["problems"] / 100
    assert statistics["changed"] == changed


@pytest.mark.parametrize("split", ["auto", "whole", "coarse", "fine"])
@pytest.mark.parametrize("stream", STREAMS[:4])
def test_every_split_over_glpk_proves_the_same_optima(amortix, shared, faults, stream, split):
    schema, problems = files(shared, stream)
    with gzip.open(problems) as lines:
        first = b"".join(islice(lines, 1000))
    statistics = amortix.statistics("solve", "--schema", schema, "-", "--split", split, "--oracle", "glpk", stdin=first)
    assert faults(stream, "1000") is None
    assert statistics["solver_calls"] == sum(cache["queries"] - cache["hits"] for cache in statistics["caches"])
    if split == "coarse" and stream.startswith("er-"):
        assert {"entities", "relations"} <= {cache["kind"] for cache in statistics["caches"] if cache["hits"]}


def test_a_stream_ten_times_as_long_stays_under_100_mib(amortix, shared, tmp_path):
    schema, problems = files(shared, "srl-ewt-recall")
    (tmp_path / "long.jsonl.gz").write_bytes(problems.read_bytes() * 10)
    arguments = ["solve", "--schema", schema, "long.jsonl.gz", "-o", "/dev/null", "--stats", "stats.json"]
    amortix.within(100).answers(*arguments)
    assert json.loads((tmp_path / "stats.json").read_text())["problems"] == 97140
