import json
import random
import re
from functools import cache
from pathlib import Path

import pytest

BLOCKS = re.findall(r"```json\n(.*?)```", (Path(__file__).parents[2] / "docs/recipes.md").read_text(), re.S)
RECIPES = list(zip(BLOCKS[::3], BLOCKS[1::3], BLOCKS[2::3], strict=True))
RELATIONS = {"task": "entity-relation", "entity_labels": ["none", "A"], "relation_labels": ["none", "R"]}


@pytest.mark.parametrize(("schema", "problem", "promised"), RECIPES, ids=range(len(RECIPES)))
def test_a_recipe_holds_through_every_command(amortix, tmp_path, schema, problem, promised):
    (tmp_path / "s.json").write_text(schema)
    (plain,) = amortix.answers("solve", "--schema", "s.json", "-", stdin=problem)
    assert json.loads(promised).items() <= plain.items()

    (answer,) = amortix.answers("solve", "--schema", "s.json", "-", "--best", 2, "--explain", stdin=problem)
    assert answer["best"][0]["score"] == pytest.approx(plain["score"])
    assert answer["best"][0] != answer["best"][1]
    assert answer["explain"]["broken"]

    amortix.answers("export", "--schema", "s.json", "-", "-o", "p.lp", stdin=problem)
    assert amortix.answers("solve", "--model", "p.lp")[0]["score"] == pytest.approx(plain["score"])


@pytest.mark.parametrize(
    ("keys", "names"),
    [
        ({"multi_label": True, "no_relation": "none"}, ["multi_label", "no_relation"]),
        ({"threshold": 1}, ["threshold", "multi_label"]),
        ({"no_entity": "none"}, ["no_entity", "no_relation"]),
        ({"no_relation": "none", "symmetric": ["none"]}, ["symmetric", "no_relation"]),
        (
            {"no_relation": "none", "no_entity": "none", "signatures": {"R": {"head": ["none"]}}},
            ["R.head", "no_entity"],
        ),
        ({"overlap": "none"}, ["overlap", "no_entity"]),
        ({"overlap": "none", "no_entity": "none", "no_relation": "none"}, ["entities[0]", "overlap", "start"]),
        ({"overlap": "some"}, ["overlap", "nested"]),
        ({"signatures": {"R": []}}, ["signatures.R", "empty"]),
        ({"scores": "probabilities"}, ["entities[0].scores[1]", "probabilities"]),
    ],
)
def test_keys_that_contradict_each_other_are_named(amortix, tmp_path, keys, names):
    (tmp_path / "s.json").write_text(json.dumps(RELATIONS | keys))
    message = amortix.refusal("solve", "--schema", "s.json", "-", stdin='{"entities": [{"scores": [0, 2]}]}')
    assert [name for name in names if name not in message] == []


def test_a_tag_that_the_scheme_can_never_use_is_refused(amortix, tmp_path):
    (tmp_path / "s.json").write_text(json.dumps({"task": "sequence", "tags": ["O", "I-X"], "scheme": "BIO"}))
    assert 's.json:1: scheme: it can never use "I-X"' in amortix.refusal("solve", "--schema", "s.json", "-")


@pytest.mark.parametrize("overlap", ["none", "nested"])
def test_all_spans_of_a_noisy_sentence_need_no_solver(amortix, tmp_path, overlap):
    noise = random.Random(1)
    gains = {(start, end): noise.gauss(0, 1) for end in range(61) for start in range(end)}

    @cache
    def best(start, end):
        halves = max((best(start, middle) + best(middle, end) for middle in range(start + 1, end)), default=0)
        return halves + max(gains[start, end], 0) if overlap == "nested" else max(halves, gains[start, end])

    schema = {"task": "entity-relation", "entity_labels": ["none", "A"], "no_entity": "none", "overlap": overlap}
    (tmp_path / "s.json").write_text(json.dumps(schema))
    problem = json.dumps({"entities": [{"start": s, "end": e, "scores": [0, gain]} for (s, e), gain in gains.items()]})
    assert amortix.statistics("solve", "--schema", "s.json", "-", stdin=problem)["solver_calls"] == 0
    assert json.loads((tmp_path / "answers.jsonl").read_text())["score"] == pytest.approx(best(0, 60))


def test_a_long_crf_needs_little_memory(amortix, tmp_path):
    tags = range(200)
    steps = [[1 if after == (before + 1) % 200 else 0 for after in tags] for before in tags]
    schema = {"task": "sequence", "tags": [f"t{tag}" for tag in tags], "transitions": steps}
    (tmp_path / "s.json").write_text(json.dumps(schema))
    problem = json.dumps({"tokens": [{"scores": [0] * 200}] * 512})
    assert amortix.within(100).answers("solve", "--schema", "s.json", "-", stdin=problem)[0]["score"] == 511


def test_several_labels_of_a_pair_are_learnt(amortix, examples, tmp_path):
    schema = json.loads((examples / "news.schema.json").read_text())
    schema |= {"relation_labels": ["WorksFor", "LocatedIn", "Owns"], "no_relation": None, "multi_label": True}
    sentences = json.loads((examples / "news.corpus.json").read_text())
    sentences[2]["relations"].append({"type": "Owns", "head": 0, "tail": 1})
    (tmp_path / "s.json").write_text(json.dumps(schema))
    amortix.answers("train", "--schema", "s.json", "-", "-o", "w", "-C", 10, "-q", stdin=json.dumps(sentences))
    assert amortix.answers("predict", "--weights", "w", "-", stdin=json.dumps(sentences)) == [sentences]
