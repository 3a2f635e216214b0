"""The rule language through the command. test_random_rules.py has its meaning against brute force."""

import gzip
import itertools
import json
import random

import pytest

PEOPLE = """one type(mention) of "person", "place"
one link(head, tail) of "none", "lives_in"
"""


@pytest.fixture
def task(tmp_path):
    def write(text, name="task.rules"):
        (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return ["solve", "--schema", name, "-"]

    return write


def lines(*problems):
    return "".join(json.dumps(problem) + "\n" for problem in problems)


STREAMS = ["er-as-rules", "srl-as-rules", "temporal-matres", "functions-yeast", "beliefs"]


@pytest.mark.parametrize("stream", [*STREAMS, "trees-ewt", "link-dblp-acm", "dedupe-cora"])
def test_the_shared_streams_are_proven_without_a_fault(amortix, shared, faults, stream):
    amortix.statistics("solve", "--schema", shared / f"streams/{stream}.rules", shared / f"streams/{stream}.jsonl.gz")
    assert faults(stream) is None


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ('link(a, b, "lives in") -> false', 12, 'link has no label "lives in"; did you mean "lives_in"?'),
        ('typ(a, "place") -> false', 1, "unknown predicate typ; did you mean type?"),
        ('type(a, "place") -> type(b, "place")', 26, "the variable b is not bound"),
        ('not type(a, "place") -> false', 10, "the variable a is not bound"),
        ("listed type(a) -> type(a, place)", 27, 'expected the string "place"'),
        ("type(a) -> false", 1, "expected type(mention, label), but found 1 term"),
        ('listed type(a, "place") -> false', 1, "expected listed type(mention)"),
        ('listed type(a) -> count(a: type(a, "place")) <= 1', 25, "the body has bound a already"),
        ('count(a: link(a, b, "none")) <= 1', 18, "named before the"),
        ('count(a: link(a, _, "none")) <= 1', 18, "named before the"),
        ('count(a, b: type(a, "place")) <= 1', 10, "the variable b is not bound"),
        ('exists(a: type(a, "place") & type(a, "person"))', 30, "only one literal here may be decided"),
        ("exists(a: exists(b: listed link(a, b)))", 11, 'can only stand after "->"'),
        ('count(a: type(a, "place")) <= "1"', 31, "expected a number"),
        ('cost 1: link(a, _, "none") -> false', 17, "pays for each value"),
        ('cost 1: "name": listed type(a) -> false', 9, "one name first and then the cost"),
        ('"name" cost 1: listed type(a) -> false', 1, "one name first and then the cost"),
        ("cost -1: listed type(a) -> false", 6, "a cost of 0 or more"),
        ("listed type(a) | listed link(a, a) -> false", 16, 'expected "&"'),
        ("listed type(0) & listed type(1) | listed type(2)", 33, "cannot be mixed"),
        ("listed type(a) => false", 16, 'but found "=>"'),
        ("listed type(a) ->", 18, "but the line ends"),
        ("NOT listed type(0)", 1, 'the keyword is written "not"'),
        ("type(0, 'place')", 9, "double quotes"),
        ("type(0, “place”)", 9, "but found"),
        ('"é": type(0, "place)', 14, "to close this string"),
        ('type(0, "\\q")', 10, "the escapes of JSON"),
        ("listed type(1e999)", 13, "a finite number"),
        ("flag id(x)", 6, "reserved"),
        ("flag count(x)", 6, "reserved"),
        ("flag type(x)", 6, "declared twice"),
        ("one p(x) of 1, 1.0", 16, "stands twice"),
        ("flag p(x) symmetric", 11, "two arguments"),
        ("given p(x, y) = (1, 2), (3)", 25, "as many values"),
        ("given p(x, y) symmetric = (1, 2), (2, 1)", 7, "in one order"),
        ("scores logits", 8, '"probabilities"'),
    ],
)
def test_a_fault_in_the_text_is_shown_at_its_place(amortix, task, line, column, cause):
    first, shown, mark = amortix.refusal(*task(PEOPLE + "\n" + line + "\n")).splitlines()
    assert first.startswith(f"amortix: task.rules:4:{column}: ")
    assert cause in first
    assert (shown, mark.index("^")) == ("  " + line, column + 1)


@pytest.mark.parametrize(
    ("rules", "problem", "cause"),
    [
        ("", {"Type": {}}, 'Type: the field must be written "type"'),
        ("", {"link": {"scores": [[0, 1]]}}, 'link: the field "args" is missing'),
        ("", {"link": {"args": [[0, 1]]}}, "link.scores: expected 1, one for each tuple"),
        ("", {"link": {"args": [[0]], "scores": [[0, 1]]}}, "link.args[0]: expected [head, tail]"),
        ("", {"type": {"scores": [[0, 1], [0]]}}, "type.scores[1]: expected 2 scores"),
        ("", {"type": {"args": [[True]], "scores": [[0, 1]]}}, "expected a string or a number"),
        ("", {"type": {"args": [[1], [1.0]], "scores": [[0, 1]] * 2}}, "type.args[1]: (1) is listed twice"),
        ("given g(a, b) symmetric", {"g": {"args": [[1, 2], [2, 1]]}}, "stands for both orders"),
        ("given g(a) = (1)", {"g": {"args": [[2]]}}, "the rules fix this table"),
        ('link(a, b, "lives_in") & a < b -> false', {"link": {"args": [[1, "x"]], "scores": [[1, 0]]}}, "no order"),
        ("given g(c)\ncost c: g(c) -> false", {"g": {"args": [["x"]]}}, "line 4: expected a number as its cost"),
        ("given g(i, w)\nsum(w for i: g(i, w)) <= 9", {"g": {"args": [[0, 1], [0, 2]]}}, "two terms for 0"),
    ],
)
def test_a_fault_in_a_problem_names_its_line(amortix, task, rules, problem, cause):
    message = amortix.refusal(*task(PEOPLE + rules), stdin=lines({}, problem))
    assert "standard input:2: " in message
    assert cause in message
    done = amortix(*task(PEOPLE + rules), "--keep-going", stdin=lines(problem, {}))
    assert [json.loads(line)["status"] for line in done.stdout.splitlines()] == ["error", "optimal"]


def test_numbers_and_strings_keep_their_identity(amortix, task):
    big = 2**63 + 1
    text = 'one p(x) of 1, "1", 2.5\ngiven n(x)\np(a, 1.0) & n(a) & n(b) & a < b -> false\nnot p("1", 1)'
    problem = {"p": {"args": [big, big + 1, "1", 1], "scores": [[2, 0, 1]] * 2 + [[2, 1, 0], [1, 0, 0]]}}
    [answer] = amortix.answers(*task(text), stdin=lines(problem | {"n": {"args": [big + 1, big]}}))
    assert json.dumps(answer["labels"]) == '{"p": [2.5, 1, "1", 1]}'


def test_probabilities_become_logarithms_and_log_odds(amortix, task):
    text = 'scores probabilities\none p(x) of "a", "b"\nflag q(x)\np(x, "a") -> q(x)'
    problems = [{"p": {"scores": [[0.8, 0.2]]}, "q": {"scores": [q]}} for q in (0.25, 0.15)]
    first, second = amortix.answers(*task(text), stdin=lines(*problems))
    assert (first["labels"], second["labels"]) == ({"p": ["a"], "q": [True]}, {"p": ["b"], "q": [False]})


def test_a_match_that_two_tuples_rule_out_stays_so_when_one_is_turned_off(amortix, task):
    text = "flag arc(a, b)\nexists(a: listed arc(a, _) & not arc(a, _))"
    problem = {"arc": {"args": list(itertools.product(range(6), range(6))), "scores": list(range(1, 37))}}
    assert amortix.answers(*task(text), stdin=lines(problem))[0]["score"] == sum(range(7, 37))


def test_a_file_is_read_however_it_was_saved(amortix, examples, task):
    text, stream = (examples / "topics.rules").read_text(), (examples / "topics.jsonl").read_text()
    clean = amortix.answers(*task(text), stdin=stream)
    indented = "".join("\t" + line for line in text.splitlines(keepends=True))
    for other in (
        "\ufeff" + text.replace("\n", "\r\n"),
        text.replace("\n", "\r"),
        text.replace("\n", " \n\n"),
        indented,
    ):
        assert amortix.answers(*task(other), stdin=stream) == clean
    assert amortix.answers(*task(gzip.compress(text.encode()), "topics.txt"), stdin=stream) == clean


@pytest.mark.parametrize(
    "rule", ["type(a, place) -> false", "type(a, place) -> type(a, _) & listed type(a)", "exists(a: type(a, place))"]
)
def test_a_label_without_its_quotes_is_refused(amortix, task, rule):
    assert 'the label is written "place"' in amortix.refusal(*task(PEOPLE + rule))


def test_strings_stay_text_in_answers_and_exports(amortix, task, tmp_path):
    nasty = 'x"\nEnd\n\\ <b>'
    arguments = task(f"one p(x) of {json.dumps(nasty)}, 0\n{json.dumps(nasty)}: p(x, 0) -> false")
    problem = lines({"p": {"args": [[nasty]], "scores": [[1, 2]]}})
    [answer] = amortix.answers(*arguments, "--explain", stdin=problem)
    assert answer["labels"] == {"p": [nasty]}
    assert answer["explain"]["broken"] == [f"{nasty}: x = {json.dumps(nasty)}"]
    amortix.answers("export", *arguments[1:], "-o", "p.lp", stdin=problem)
    assert amortix.answers("solve", "--model", "p.lp")[0]["score"] == 1


def test_a_conflict_names_each_rule_with_its_values(amortix, task):
    text = 'flag p(x)\ngiven next(a, b)\n"chain": p(a) & next(a, b) -> p(b)\np("s")  # start\ncost 9: p(a) -> false'
    problem = {"p": {"args": ["s", "t", "u"], "scores": [1, None, 1]}, "next": {"args": [["s", "t"], ["s", "u"]]}}
    assert amortix.answers(*task(text), "--explain", stdin=lines(problem))[0]["conflict"] == [
        'chain: a = "s", b = "t"',
        'line 4: p("s")',
        'forbidden: p("t") may not be on',
    ]


def test_problems_with_the_same_tuples_share_a_diagram_that_is_saved(amortix, task):
    rng = random.Random(1)
    pairs = list(itertools.combinations(range(24), 2))
    text = "scores additive\nflag p(x)\n" + "".join(f"p({a}) -> not p({b})\n" for a, b in rng.sample(pairs, 90))
    stream = lines(*({"p": {"scores": [rng.random() for _ in range(24)]}} for _ in range(400)))
    plain = [answer["score"] for answer in amortix.answers(*task(text), "--oracle", "glpk", stdin=stream)]
    cold = amortix.statistics(*task(text), "--cache", "c.cache", stdin=stream)
    warm = amortix.statistics(*task(text), "--cache", "c.cache", "--threads", 2, stdin=stream)
    assert cold["by"]["diagram"] > 200
    assert warm["by"]["diagram"] >= 398
    assert sum(cache["compile_work"] for cache in warm["caches"]) == 0
    assert [answer["score"] for answer in amortix.answers(*task(text), stdin=stream)] == pytest.approx(plain)


def test_a_table_of_100000_rows_is_ordinary(amortix, task):
    size = 100_000
    text = "flag p(x)\np(c) & up(c, q) -> p(q)\ngiven up(c, q) = " + ",\n ".join(
        f"({c}, {c // 2})" for c in range(1, size)
    )
    scores = [-1] * (size - 1) + [20]
    [answer] = amortix.within(500).answers(*task(text), stdin=lines({"p": {"scores": scores}}))
    assert answer["score"] == 20 - (size - 1).bit_length()


ENDLESS = "flag p(x)\n{}p(a) & p(b) & p(c) & p(d) & p(e) & a != e & e != d -> {}"


def test_a_rule_that_would_join_without_end_obeys_the_time_limit_or_is_refused(amortix, task):
    capped, problem = amortix.within(2048), lines({"p": {"scores": [1] * 300}})
    for head in ("count(x: p(x)) >= 1", "false"):
        [answer] = capped.answers(*task(ENDLESS.format("", head)), "--time-limit", 0.2, stdin=problem)
        assert answer["status"] in ("bounded", "unknown")
    assert "with a cost are too many" in capped.refusal(*task(ENDLESS.format("cost 1: ", "false")), stdin=problem)
    assert "at most 1000 conditions" in capped.refusal(*task("flag p(x)\n" + " | ".join(["p(0)"] * 5000)))


def schema_and_rules(task, schema, rules):
    task(rules, "more.rules")
    return [*task(json.dumps(schema), "schema.json"), "--rules", "more.rules"]


@pytest.mark.parametrize("options", [[], ["--split", "fine"], ["--oracle", "glpk"], ["--oracle", "diagram"]])
def test_added_rules_hold_beside_a_sequence_with_transitions(amortix, task, options):
    rng, tags = random.Random(2), ["O", "B", "I"]
    steps = [[rng.gauss(0, 1) for _ in tags] for _ in tags]
    schema = {"task": "sequence", "tags": tags, "scheme": "BIO", "transitions": steps}
    rules = 'count(i: tag(i, "B")) <= 2\ncost 0.75: tag(i, t) & tag(j, t) & i < j -> false\nnot tag(2, "O")'
    for _ in range(5):
        rows = [[rng.gauss(0, 2) for _ in tags] for _ in range(5)]
        best = sorted(
            sum(row[t] for row, t in zip(rows, path, strict=True))
            + sum(steps[a][b] for a, b in itertools.pairwise(path))
            - 0.75 * sum(a == b for a, b in itertools.combinations(path, 2))
            for path in itertools.product(range(3), repeat=5)
            if path.count(1) <= 2 and path[1] != 0 and (0, 2) not in itertools.pairwise((0, *path))
        )
        tokens = [{"scores": rows[0]}, {"skip": True}, *({"scores": row} for row in rows[1:])]
        arguments = [*schema_and_rules(task, schema, rules), *options, "--best", 4, "--explain"]
        [answer] = amortix.answers(*arguments, stdin=lines({"tokens": tokens}))
        assert [own["score"] for own in answer["best"]] == pytest.approx(best[:-5:-1])


def test_added_rules_speak_of_relations_and_spans(amortix, task):
    schema = {
        "task": "entity-relation",
        "entity_labels": ["A", "B"],
        "relation_labels": ["in", "has"],
        "multi_label": True,
    }
    rules = 'relation(a, b, "in") -> relation(b, a, "has")\nspan(i, s, _) & s >= 5 -> entity(i, "B")'
    problem = {
        "entities": [{"start": s, "end": s + 1, "scores": [1, 0]} for s in (0, 5)],
        "relations": [{"head": 0, "tail": 1, "scores": [3, -1]}, {"head": 1, "tail": 0, "scores": [-1, -2]}],
    }
    [answer] = amortix.answers(*schema_and_rules(task, schema, rules), stdin=lines(problem))
    assert (answer["entities"], answer["relations"], answer["score"]) == (["A", "B"], [["in"], ["has"]], 2)
    assert 'more.rules:2:6: expected "given", "value" or "score"' in amortix.refusal(
        *schema_and_rules(task, schema, "\nflag p(x)")
    )

    roles = {"task": "semantic-roles", "labels": ["O", "A"], "no_role": "O"}
    problem = {"candidates": [{"start": s, "end": s + 2, "scores": [0, 3]} for s in (0, 2)]}
    arguments = schema_and_rules(task, roles, 'cost e: role(i, "A") & span(i, s, e) -> false')
    assert amortix.answers(*arguments, stdin=lines(problem))[0]["roles"] == ["A", "O"]


@pytest.mark.parametrize("options", [[], ["--oracle", "glpk"], ["--split", "whole"]])
@pytest.mark.parametrize(
    ("weights", "limit", "most"),
    [([1] * 3 + [10**15 - 1] * 16, 1, 1), ([0.7] * 100 + [1e9], 70, 100), ([1] * 3 + [-(10**15) + 1] * 16, -1, 19)],
)
def test_a_sum_under_a_condition_keeps_small_terms_beside_vast_ones(amortix, task, weights, limit, most, options):
    text = f"flag on(x)\nflag p(x)\ngiven size(x, w)\non(0) -> sum(w for x: p(x) & size(x, w)) <= {limit}"
    problem = {
        "on": {"scores": [1000]},
        "p": {"scores": [1] * len(weights)},
        "size": {"args": list(enumerate(weights))},
    }
    assert amortix.answers(*task(text), *options, stdin=lines(problem))[0]["score"] == 1000 + most


@pytest.mark.parametrize("body", ["seat(_, t)", "seat(g, t)"])
def test_a_cap_whose_body_only_names_the_labels_is_a_plain_row(amortix, task, body):
    size = 40
    text = f"one seat(g) of {', '.join(map(str, range(size)))}\n{body} -> count(h: seat(h, t)) <= 1"
    problem = {"seat": {"scores": [[g * t for t in range(size)] for g in range(size)]}}
    [answer] = amortix.answers(*task(text), "--explain", stdin=lines(problem))
    assert answer["labels"]["seat"] == list(range(size))  # The rearrangement inequality says so.
    assert [own.split(", with ")[1] for own in answer["explain"]["broken"]] == [f"t = {size - 1}"]


def test_rules_of_one_name_are_one_member_of_a_conflict(amortix, task):
    text = 'flag p(x)\n"twin": p(0)\n"twin": not p(0)'
    assert amortix.answers(*task(text), "--explain", stdin=lines({"p": {"scores": [1]}}))[0]["conflict"] == ["twin"]


def test_no_time_at_all_still_gives_a_plain_answer(amortix, examples, task):
    [soft] = amortix.answers(
        *task("flag p(x)\ncost 1: not p(0)"), "--time-limit", 0, stdin=lines({"p": {"scores": [3]}})
    )
    assert (soft["status"], soft["score"]) == ("bounded", 2)
    events = ["--schema", examples / "events.rules", examples / "events.jsonl"]
    assert amortix.answers("solve", *events, "--time-limit", 0)[0]["status"] == "bounded"


@pytest.mark.parametrize(
    "text",
    [
        'type(a, t) & t = "plce" -> false',
        'type(a, t) & "plce" != t -> false',
        'given g(t) = ("person"), ("plce")\ng(t) -> not type(_, t)',
        'given g(t) = ("plce")\ng(t) -> count(a: type(a, t)) <= 1',
        'given g(t) = ("plce")\ng(s) & type(a, t) & s = t -> false',
        'g(s, "plce") -> false\ngiven g(s, t)\ng(_, t) -> exists(a: type(a, t))',
        'not used("plce")\ndefine used(t): type(_, t)',
    ],
)
def test_a_misspelt_label_is_refused_wherever_it_stands(amortix, task, text):
    message = amortix.refusal(*task(PEOPLE + text))
    assert f'task.rules:3:{text.index("plce")}: type has no label "plce"; did you mean "place"?' in message


@pytest.mark.parametrize(
    "text",
    [
        'given g(l) = ("place"), ("none")\ng(l) -> not type(_, l)\ng(l) -> not link(_, _, l)',
        'given g(x) = ("place"), ("Ada")\ng(l) -> not type(_, l)\ng(x) -> not type(x, "person")',
    ],
)
def test_a_fixed_table_may_serve_several_predicates(amortix, task, text):
    [answer] = amortix.answers(*task(PEOPLE + text), stdin=lines({"type": {"scores": [[1, 2]]}}))
    assert answer["labels"]["type"] == ["person"]
