"""Values, expressions, definitions and patterns: their faults, limits and formats.

test_random_rules.py has their meaning against brute force, and test_kept_structure.py their oracles.
"""

import json
import math

import pytest

HEAD = "one digit(i) of 0..9\nflag on(i)\nvalue weight(i)\n"
BASKET = "flag take(item)\nvalue price(item)\nvalue budget\nsum(price(i) for i: take(i)) <= budget\n"


@pytest.mark.parametrize(
    ("line", "column", "cause"),
    [
        ("listed on(i) -> digit(i) * digit(i) <= 3", 17, "at most one factor"),
        ("listed on(i) -> digit(i) / 2 <= 3", 17, "multiply the other side"),
        ("listed on(i) -> abs(digit(i) - 4) <= 3", 17, "as the two comparisons"),
        ("listed on(i) -> digit(i) mod 2 + 1 = 2", 17, "the last step of a whole side"),
        ("listed on(i) -> on(digit(i))", 20, "as an argument"),
        ("cost digit(i): on(i) -> false", 6, "as a cost"),
        ("count(i: listed on(i) & digit(i) > 3) <= 1", 25, 'a name by "define"'),
        ("sum(digit(i) for i: on(i)) <= 1", 5, 'write "listed"'),
        ("on(i + 1) -> false", 4, "expected it alone"),
        ("listed on(i) -> digit(i) == 3", 26, 'write "="'),
        ("listed on(i) -> digit(i) % 3 = 0", 26, 'write "mod"'),
        ("listed on(i) -> 1 <= digit(i) <= 3", 31, 'join two by "&"'),
        ("define a(i): on(i) & not a(i + 1)", 26, "would depend on itself"),
        ("define on(i): digit(i, 0)", 8, "a new name"),
        ("one p(x) of 9..0", 13, "the lower end"),
        ("one p(x) of 0.., 3", 13, "may be open, and alone"),
        ('one p(x) of "AA".."ZZ"', 13, "single characters"),
        ("one p(x) of 0..5000000", 13, "at most 1000000 labels"),
        ('pattern on "a"', 9, 'expected a "one"'),
        (r'pattern digit "\d+"', 16, r"is written \\d"),
        ('pattern digit "^1+$"', 16, "the whole text must match"),
        ('pattern digit "(?=1)1"', 16, '"(?=" is not allowed'),
        (r'pattern digit "(1)\\1"', 19, r'"\\1" is not allowed'),
        ('pattern digit "1+?"', 17, '"+?" is not allowed'),
        ('pattern digit "[1"', 16, "never closed"),
        ('pattern digit "1{3,2}"', 17, "the lower count first"),
        ('pattern digit ".*1.{40}"', 15, "50000 states"),
        ('pattern digit "((1{900}){900}){900}"', 15, "50000 states"),
        ("count(i: on(i)) <= " + "(" * 60 + "1" + ")" * 60, 70, "50 levels of brackets"),
    ],
)
def test_a_fault_in_the_text_is_shown_at_its_place(amortix, solve, line, column, cause):
    first = solve(HEAD + line, [], how=amortix.refusal).splitlines()[0]
    assert first.startswith(f"amortix: task.rules:4:{column}: ")
    assert cause in first


@pytest.mark.parametrize(
    ("rule", "values", "cause"),
    [
        ("on(i) -> weight(i + 1) > 0", [1, 1], "weight(2)"),
        ("listed on(i) -> on(i) <= 1 / weight(i)", [1, 0], "0"),
        ("listed on(i) -> on(i) <= weight(i) mod 2", [1, 0.5], "whole"),
        ("listed on(i) -> on(i) <= weight(i) * weight(i)", [1, 2**32], "63 bits"),
        ("listed on(i) -> on(i) <= weight(i) + 1", [1, "x"], "number"),
        ("listed on(i) -> on(i) < weight(i)", [1, 0.5], "whole"),
    ],
)
def test_a_fault_in_the_numbers_names_the_rule_and_the_problem(amortix, solve, rule, values, cause):
    message = solve(HEAD + rule, [{}, {"on": {"scores": [1, 1]}, "weight": {"values": values}}], how=amortix.refusal)
    assert "problems.jsonl:2: " in message
    assert "line 4" in message
    assert cause in message.split("line 4")[1]


def test_a_guard_protects_an_expression_wherever_it_stands(solve):
    problem = {"on": {"scores": [1, 1, 1]}, "weight": {"values": [0, 2, 8]}}
    [answer] = solve(HEAD + "on(i) & 8 / weight(i) > 1 & weight(i) != 0 -> false", [problem])
    assert answer["labels"]["on"] == [True, False, True]


def test_whole_numbers_past_53_bits_are_not_rounded(solve):
    big = 2**53
    problem = {"on": {"scores": [1, 1, 1]}, "weight": {"values": [big, big + 1, -big - 1]}}
    rules = f"on(i) -> (weight(i) + 1) mod 2 = 0\non(i) -> weight(i) div 2 != {-big // 2 - 1}"
    assert solve(HEAD + rules, [problem])[0]["labels"]["on"] == [False, True, False]
    [answer] = solve(HEAD + "sum(weight(i) for i: on(i)) mod 7 = 2", [problem | {"on": {"scores": [4, 2, 1]}}])
    assert [big % 7, (big + 1) % 7, answer["labels"]["on"]] == [4, 5, [True, True, False]]


def test_the_new_words_can_still_be_names(solve):
    words = ["value", "score", "define", "pattern", "abs", "mod", "div", "in", "at", "most", "collapsed", "projective"]
    rules = "".join(f"flag {word}(x)\n{word}(x) & {word}(y) & x < y -> false\n" for word in words)
    rules += "value(mod) & score(in) -> define(mod) | pattern(in)\nnot abs(1)"
    [answer] = solve(rules, [{word: {"scores": [1, 2]} for word in words}])
    assert answer["labels"] == {word: [word == "abs", word != "abs"] for word in words}


def test_values_are_the_same_in_json_in_the_rules_and_in_tables(amortix, solve, tables):
    items = {"args": ["tea", "jam", "ham"]}
    problem = {"take": items | {"scores": [3, 2, 4]}, "price": items | {"values": [3.5, 2, 4.25]}, "budget": 6.25}
    fixed = BASKET.replace(
        "(item)\nvalue budget", '(item) = ("ham", 4.25), ("tea", 3.5), ("jam", 2)\nvalue budget = 6.25'
    )
    answers = solve(BASKET, [problem]) + solve(fixed, [{"take": problem["take"]}])
    take = "item,score\ntea,3\njam,2\nham,4\n"
    for price, budget in [
        ("item,price\njam,2\ntea,3.5\nham,4.25\n", "budget\n6.25\n"),
        ("\ufeffPrices\r\n\r\nValue;Item\r\n3,5;tea\r\n2;jam\r\n4,25;ham\r\n", "VALUE\r\n\r\n6.25"),
    ]:
        answers += amortix.answers("solve", *tables(BASKET, take=take, price=price, budget=budget))
    assert [answer["labels"]["take"] for answer in answers] == [[False, True, True]] * 4
    twice = tables(BASKET, take=take, price="item,price\ntea,1\njam,1\nham,1\n", budget="budget\n1\n2\n")
    assert "budget.csv:3" in amortix.refusal("solve", *twice)


def test_open_labels_follow_each_problems_width(amortix, solve, tables):
    rules = "one slot(x) of 0..\nslot(a, k) & slot(b, k) & a < b -> false"
    answers = solve(rules, [{"slot": {"scores": [[0, 2], [0, 1]]}}, {"slot": {"scores": [[0, 1, 5], [0, 3, 4]]}}])
    answers += amortix.answers("solve", *tables(rules, slot="x,2,0,1\n0,5,0,1\n1,4,0,3\n"))
    assert [answer["labels"]["slot"] for answer in answers] == [[1, 0], [2, 1], [2, 1]]
    assert "slot.scores[1]" in solve(rules, [{"slot": {"scores": [[0, 2], [0]]}}], how=amortix.refusal)


def test_a_table_with_padded_numbers_is_refused_where_rules_compute_them(amortix, tables):
    options = tables("flag on(t)\non(t) -> not on(t + 1)", on="t,score\n08,1\n09,1\n")
    assert "on.csv:2" in amortix.refusal("solve", *options)


@pytest.mark.parametrize("other", ['define used("flag"): on(0)', 'define used(t): on(0) & t = "flag"'])
def test_a_definition_over_labels_may_also_name_another_value(solve, other):
    rules = (
        f'one tag(i) of "a", "b"\nflag on(i)\ndefine used(t): tag(_, t)\n{other}\ncount(t: used(t)) <= 1\nused("flag")'
    )
    problem = {"tag": {"scores": [[2, 0]]}, "on": {"scores": [-3]}}
    assert solve(rules, [problem])[0]["status"] == "infeasible"
    assert solve(rules.replace("<= 1", "<= 2"), [problem])[0]["score"] == -1


def test_a_built_in_task_takes_facts_definitions_and_patterns(amortix, tmp_path):
    rules = """given quoted(i)
value most
define named(i): tag(i, t) & t != "O"
quoted(i) -> not named(i)
count(i: named(i)) <= most
pattern tag "(O|BI)*"
"""
    (tmp_path / "s.json").write_text(json.dumps({"task": "sequence", "tags": ["O", "B", "I"], "rules": rules}))
    tokens = [{"scores": row} for row in ([0, 5, 0], [0, 1, 2], [0, 1, 2], [0, 3, 1], [0, 0, 1])]
    facts = [{"most": 5}, {"most": 3}, {"most": 3, "quoted": {"args": [0]}}]
    stream = "".join(json.dumps({"tokens": tokens} | own) + "\n" for own in facts)
    answers = amortix.answers("solve", "--schema", "s.json", "-", stdin=stream)
    assert ["".join(answer["tags"]) for answer in answers] == ["BIOBI", "BIOOO", "OOOBI"]


@pytest.mark.parametrize(
    ("problem", "cause"),
    [
        ({"tokens": [{"scores": [0, 3], "must": True}]}, "a field of the whole problem"),
        ({"tokens": [{"scores": [0, 3]}], "facts": {"must": {"args": [0]}}}, "a field of the whole problem"),
        ({"tokens": [{"scores": [0, 3]}], "must": {"args": ["0"]}}, "counts its items from 0"),
    ],
)
def test_a_misplaced_fact_is_refused(amortix, tmp_path, problem, cause):
    schema = {"task": "sequence", "tags": ["keep", "cut"], "rules": 'given must(i)\nmust(i) -> not tag(i, "cut")'}
    (tmp_path / "s.json").write_text(json.dumps(schema))
    assert cause in amortix.refusal("solve", "--schema", "s.json", "-", stdin=json.dumps(problem))


def test_values_that_differ_make_another_class_in_a_saved_cache(solve):
    def problem(budget, price):
        return {"take": {"scores": [5, 4, 3]}, "price": {"values": [price, 2, 2]}, "budget": budget}

    rules, options = BASKET + "sum(price(i) for i: take(i)) mod 2 = budget mod 2", ["--cache", "c", "--split", "whole"]
    assert {answer["score"] for answer in solve(rules, [problem(4, 3)] * 50, *options)} == {7}
    answers = solve(rules, [problem(4, 3), problem(5, 3), problem(4, 2), problem(3, 3), problem(3, 2)], *options)
    assert [answer["score"] for answer in answers] == [7, 9, 9, 5, None]


def test_explanations_name_equations_and_patterns(solve):
    rules = HEAD + '"even": sum(digit(i) for i: listed digit(i)) mod 2 = 0\npattern digit "2.*"'
    [answer] = solve(
        rules, [{"digit": {"scores": [[0, 3, 1] + [0] * 7, [2, 1] + [0] * 8]}}], "--explain", "--marginals"
    )
    assert answer["labels"]["digit"] == [2, 0]
    assert sorted(own.split(":")[0] for own in answer["explain"]["broken"]) == ["even", "pattern digit"]
    assert answer["log_partition"] == pytest.approx(1 + math.log(math.exp(2) + 4))
