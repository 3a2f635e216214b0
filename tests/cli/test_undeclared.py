"""Lines of JSON that would give the optimum of another problem, if they were read as they stand."""

import json

import pytest

TAGS = {"task": "sequence", "tags": ["O", "X"]}
RELATIONS = {"task": "entity-relation", "entity_labels": ["A"], "relation_labels": ["none", "R"]}
RULES = "flag pick(item)\ngiven banned(item)\nbanned(i) -> not pick(i)\n"
PICK = {"pick": {"args": ["a"], "scores": [5]}}


def lines(*problems):
    return "".join(json.dumps(problem) + "\n" for problem in problems)


def tokens(*rows):
    return {"tokens": [{"scores": row} for row in rows]}


@pytest.fixture
def solve(tmp_path):
    """The arguments that solve some problems under a schema, or under the text of rules."""

    def arguments(task, *problems):
        name = "task.rules" if isinstance(task, str) else "task.json"
        (tmp_path / name).write_text(task if isinstance(task, str) else json.dumps(task))
        (tmp_path / "in.jsonl").write_text(lines(*problems))
        return "solve", "--schema", name, "in.jsonl"

    return arguments


@pytest.mark.parametrize("options", [(), ("--threads", 2), ("--keep-going",), ("--marginals",)])
def test_undeclared_probabilities_are_refused_before_any_answer(amortix, solve, options):
    done = amortix(*solve(TAGS, tokens([1, 0]), *[tokens([0.25, 0.75])] * 300), *options)
    assert (done.returncode, done.stdout) == (2, "")
    assert "in.jsonl:1: the scores look like probabilities" in done.stderr
    assert '"scores": "probabilities" or "scores": "additive"' in done.stderr


@pytest.mark.parametrize(
    ("task", "problems", "scores"),
    [
        (TAGS | {"scores": "additive"}, [tokens([0.25, 0.75])], [0.75]),
        (TAGS, [tokens([0.25, 0.5])], [0.5]),
        (TAGS, [tokens([0, 1])], [1]),
        (TAGS, [tokens([0.25, 0.75])] * 99 + [tokens([2, 0])], [0.75] * 99 + [2]),
        (TAGS, [tokens([2, 0])] + [tokens([0.25, 0.75])] * 300, [2] + [0.75] * 300),
        ("scores additive\nflag pick(item)", [{"pick": {"scores": [0.5, 0.25]}}], [0.75]),
    ],
)
def test_declared_or_other_scores_are_summed(amortix, solve, task, problems, scores):
    assert [answer["score"] for answer in amortix.answers(*solve(task, *problems))] == scores


def test_probabilities_of_flags_are_refused_in_a_line_and_in_a_table(amortix, solve, tmp_path):
    both = '"scores probabilities" or "scores additive"'
    assert both in amortix.refusal(*solve("flag pick(item)", {"pick": {"scores": [0.9, 0.01]}}))
    (tmp_path / "pick.csv").write_text("item,score\na,0.9\nb,0.01\n")
    assert both in amortix.refusal("solve", "--schema", "task.rules", "--table", "pick=pick.csv")


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        (PICK | {"banned": {"arguments": ["a"]}}, "banned.arguments: unknown key"),
        (PICK | {"banned": {"args": ["a"], "scores": [0]}}, "banned.scores: unknown key"),
        ({"pick": {"arg": ["a"], "scores": [5]}}, "pick.arg: unknown key"),
        (PICK | {"baned": ["a"]}, '"baned" is no predicate, and "banned" is missing'),
        (PICK | {"forbidden": {"args": ["a"]}}, '"forbidden" is no predicate, and "banned" is missing'),
        ({"choose": PICK["pick"]}, '"choose" is no predicate, and "pick" is missing'),
    ],
)
def test_a_misspelt_key_or_predicate_is_refused(amortix, solve, problem, cause):
    assert cause in amortix.refusal(*solve(RULES, problem))


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"gold": {"pick": [True]}, "text": "a", "banner": "a"},
        {"gold": {"args": ["a"], "labels": [True]}},
        {"teacher": PICK["pick"]},
        {"banned": None, "gold": {"args": ["a"]}},
    ],
)
def test_a_predicate_may_be_left_out_beside_unrelated_fields(amortix, solve, more):
    assert amortix.answers(*solve(RULES, PICK | more))[0]["score"] == 5


def test_relations_under_another_name_are_refused(amortix, solve):
    entities, pair = {"entities": [{"scores": [2]}] * 2}, {"head": 0, "tail": 1}
    for name in ("relatoins", "pairs"):
        refusal = amortix.refusal(*solve(RELATIONS, entities | {name: [pair | {"scores": [0, 3]}]}))
        assert f'"{name}"' in refusal
        assert 'must be written "relations"' in refusal
    assert amortix.answers(*solve(RELATIONS, entities | {"gold": [pair | {"label": "R"}]}))[0]["score"] == 4


@pytest.mark.parametrize("options", [(), ("--spans",)])
def test_a_piece_is_skipped_with_or_without_spans(amortix, solve, options):
    task = {"task": "sequence", "tags": ["O", "B-X"], "scheme": "BIO"}
    problem = {"tokens": [{"scores": [0, 2], "piece": "An"}, {"scores": [9, 0], "piece": True}]}
    [answer] = amortix.answers(*solve(task, problem), *options)
    assert (answer["score"], answer["tags"]) == (2, ["B-X", None])


def test_a_line_that_outgrows_the_memory_is_not_called_broken(amortix, solve, tmp_path):
    arguments = solve(RULES)
    (tmp_path / "in.jsonl").write_text('{"text": "' + "x" * 40_000_000 + '"}\n')
    done = amortix.within(300)(*arguments)
    assert (done.returncode, done.stderr) == (1, "amortix: out of memory\n")
