"""What the cells of tables mean: ids, numbers, labels, and rows that are no tuples."""

import csv
import io
import json
import zipfile

import pytest

CLUSTERS = "flag same(a, b) symmetric\npartition same\n"
PICKS = "flag pick(name)\ngiven banned(name)\nbanned(n) -> not pick(n)\n"
WEIGHTS = "flag pick(name)\ngiven weight(name, kg)\n"
SEATS = 'one seat(guest) of "window", "door"\ngiven avoids(guest, place)\navoids(g, p) -> not seat(g, p)\n'


@pytest.fixture
def solve(amortix, tables):
    return lambda rules, **texts: amortix.answers("solve", *tables(rules, **texts))[0]


@pytest.fixture
def refusal(amortix, tables):
    return lambda rules, **texts: amortix.refusal("solve", *tables(rules, **texts))


def liked(*names):
    return "name;score\n" + "".join(f"{name};1\n" for name in names)


def test_an_id_with_a_letter_changes_no_other(solve):
    answer = solve(CLUSTERS, same="a,b,score\n4,8,3\n8,k9,2\n4,k9,-9\n")
    assert (answer["score"], answer["clusters"]["same"]) == (3, [[4, 8], ["k9"]])


@pytest.mark.parametrize(("one", "other"), [("2.1", "2.10"), ("7", "007"), ("49", "+49"), ("1000", "1e3"), ("0", "-0")])
def test_two_spellings_of_a_number_in_one_table_are_two_ids(solve, one, other):
    answer = solve(CLUSTERS, same=f"a,b,score\n{one},x,3\ny,{other},2\nx,y,-9\n")
    assert answer["score"] == 5
    assert json.dumps(answer["clusters"]["same"]) == f'[[{one}, "x"], ["y", "{other}"]]'


def test_ids_come_back_as_they_were_typed(amortix, tables, solve, tmp_path):
    ids = ["007", "+4930123", "1.10", "-3", "-3.50", "9007199254740993", "09007199254740993", "1" + "0" * 22, "nan"]
    text = "a,b,score\n" + "".join(f"{own},x,1\n" for own in ids)
    [members] = solve(CLUSTERS, same=text)["clusters"]["same"]
    assert [str(own) for own in members if own != "x"] == ids
    assert [own for own in members if not isinstance(own, str)] == [-3, 9007199254740993]
    amortix.answers("solve", *tables(CLUSTERS, same=text), "-o", "out.csv")
    assert [row["a"] for row in csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text()))] == ids


def test_the_same_text_is_the_same_item_in_every_file(solve):
    assert solve(PICKS, pick=liked("007", "12", "x"), banned="name\n007\n12\n")["labels"]["pick"] == [
        False,
        False,
        True,
    ]


def test_a_cell_is_the_constant_that_has_its_text(solve):
    rules = 'flag pick(name)\nnot pick("007")\nnot pick("8")\nnot pick(9)'
    assert solve(rules, pick=liked("007", "7", "8", "9"))["labels"]["pick"] == [False, True, False, False]


@pytest.mark.parametrize(
    ("rule", "picked"),
    [
        ("sum(w for n: pick(n) & weight(n, w)) <= 3.5", [True, False, True]),
        ("weight(n, w) & w <= 2.5 -> not pick(n)", [False, True, False]),
        ("weight(n, w) & w = 2.5 -> not pick(n)", [False, True, True]),
        ("weight(n, 1) -> not pick(n)", [True, True, False]),
        ("cost w: weight(n, w) -> not pick(n)", [True, False, True]),
    ],
)
@pytest.mark.parametrize("weights", ["name,kg\na,2.50\nb,010\nc,1.0\n", "name;kg\na;2,50\nb;+10\nc;1,0\n"])
def test_rules_compare_and_add_numbers_however_they_are_spelt(solve, rule, picked, weights):
    assert solve(WEIGHTS + rule, pick="name,score\na,3\nb,3\nc,3\n", weight=weights)["labels"]["pick"] == picked


def test_ids_that_are_numbers_are_compared_and_added_as_numbers(solve):
    pick = liked("008", "9.50", "10")
    assert solve("flag pick(name)\npick(n) & n <= 9.5 -> false", pick=pick)["labels"]["pick"] == [False, False, True]
    assert solve("flag pick(name)\nsum(n for n: pick(n)) <= 17.5", pick=pick)["labels"]["pick"] == [True, True, False]


def test_any_two_ids_have_an_order(solve):
    rules = "flag pick(name)\npick(a) & pick(b) & a < b -> false"
    assert solve(rules, pick=liked("1.1", "1.10", "01.1", "2", "A3"))["score"] == 1


def test_a_word_among_quantities_is_refused_unless_the_rules_know_it(solve, refusal):
    texts = {"pick": liked("a", "b"), "weight": "name,kg\na,2.50\nb,n/a\n"}
    message = refusal(WEIGHTS + "weight(n, w) & w < 3 -> not pick(n)", **texts)
    assert 'weight.csv:3: column "kg": "n/a" is not a number' in message
    answer = solve(WEIGHTS + 'weight(n, w) & w != "n/a" & w < 3 -> not pick(n)', **texts)
    assert answer["labels"]["pick"] == [False, True]


@pytest.mark.parametrize(
    ("listed", "fact"), [("7", "7.0"), ("007", "7"), ("Tue", "tue"), ("Ärger", "ärger"), ("Bo Li", "Bo\u00a0 Li")]
)
def test_a_fact_that_would_miss_by_its_spelling_is_refused_with_both(refusal, listed, fact):
    message = refusal(PICKS, pick=liked("x", listed), banned=f"name\n{fact}\n")
    assert all(part in message for part in ("banned.csv:2", "pick.csv:3", f'"{listed}"', f'"{fact[:2]}'))


def test_a_slip_beside_the_right_spelling_is_refused_too(refusal):
    assert '"tue" is spelt "Tue"' in refusal(PICKS, pick=liked("Tue"), banned="name\nTue\ntue\n")


@pytest.mark.parametrize(
    ("listed", "facts", "picked"),
    [
        (["ab", "AB"], "AB", [True, False]),
        (["1.1", "1.10"], "1.10", [True, False]),
        (["1.1", "2"], "1.1\n1.10", [False, True]),
        (["9007199254740993"], "9007199254740992", [True]),
    ],
)
def test_spellings_that_a_table_tells_apart_are_different_things(solve, listed, facts, picked):
    assert solve(PICKS, pick=liked(*listed), banned=f"name\n{facts}\n")["labels"]["pick"] == picked


def test_columns_that_never_meet_may_spell_as_they_like(solve):
    rules = PICKS + "given note(name, text)\nnote(n, _) -> not pick(n)"
    assert solve(rules, pick=liked("a", "b"), banned="name\n", note="name,text\na,B\n")["score"] == 1


def test_a_column_of_floats_beside_one_of_whole_numbers_is_refused(refusal):
    assert '"2.0" is spelt "2"' in refusal(CLUSTERS, same="a,b,score\n1,2.0,1\n2,3.0,1\n")


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ('not pick("tue")', '"Tue" is spelt "tue" at line 2 of the rules'),
        ("not pick(1.10)", 'the id "1.10" is not the number 1.1 on line 2 of the rules; put it in quotes'),
    ],
)
def test_a_constant_that_would_miss_by_its_spelling_is_refused(refusal, rule, message):
    assert message in refusal("flag pick(name)\n" + rule, pick=liked("Tue", "1.1", "1.10"))


def test_two_spellings_that_may_be_one_number_or_two_ids_are_refused(refusal):
    rules = WEIGHTS + "weight(n, 1.1) -> not pick(n)"
    assert '"1.10" is spelt "1.1"' in refusal(rules, pick=liked("a", "b"), weight="name,kg\na,1.1\nb,1.10\n")


@pytest.mark.parametrize("fact", ["Zoe\u0308", "\u00a0Zoë\u202f", '" Zoë "'])
def test_accents_and_spaces_at_the_ends_make_no_difference(solve, fact):
    assert solve(PICKS, pick=liked("Zoë", "Al"), banned=f"name\u00a0\n{fact}\n\u00a0\n")["score"] == 1


def test_labels_and_headings_match_however_their_accents_are_stored(solve):
    rules = SEATS.replace("window", "café")
    answer = solve(rules, seat="guest,CAFE\u0301,door\nAl,2,1\n", avoids="guest,place\nAl,cafe\u0301\n")
    assert answer["labels"]["seat"] == ["door"]


def test_the_minus_sign_is_a_minus(solve):
    answer = solve(PICKS, pick="name,score\n\u22125,2\nb,\u22121.5\nc,\u2212inf\nd,1e\u22121\n", banned="name\n-5\n")
    assert (answer["score"], answer["labels"]["pick"]) == (0.1, [False, False, False, True])


@pytest.mark.parametrize(
    ("separator", "cells", "score"),
    [(";", "1.800 950 0.5", 952.3), (";", "1,125 2", 3.125), (",", "1.800 950", 951.8), ("\t", "1,800 0,5", 2.3)],
)
def test_three_decimals_are_decimals_where_the_table_shows_it(solve, separator, cells, score):
    rows = "".join(f"n{index}{separator}{cell}\n" for index, cell in enumerate(cells.split()))
    assert solve("flag pick(name)", pick=f"name{separator}score\n{rows}")["score"] == pytest.approx(score)


@pytest.mark.parametrize(
    ("separator", "cell", "cause"),
    [
        (";", "1.800", "is ambiguous"),
        (";", "1.825", "is ambiguous"),
        (";", "1,800", "is ambiguous"),
        ("\t", "1.800", "is ambiguous"),
        (",", '"1,825"', "is ambiguous"),
        (";", "1.800,50", "has thousands marks"),
        (";", "1\u202f800", "has thousands marks"),
        (",", "1'800", "has thousands marks"),
    ],
)
def test_what_may_be_a_thousands_mark_is_refused(amortix, refusal, examples, separator, cell, cause):
    rows = f"\na{separator}{cell}\nb{separator}950\n"
    rules = WEIGHTS + "sum(w for n: pick(n) & weight(n, w)) <= 2000"
    objectives = f"wine{separator}kite\n950{separator}{cell}\n"
    for message in (
        refusal("flag pick(name)", pick=f"name{separator}score{rows}"),
        refusal(rules, pick=liked("a", "b"), weight=f"name{separator}kg{rows}"),
        amortix.refusal("solve", "--model", examples / "picnic.lp", "-", stdin=objectives),
    ):
        assert ":2: column " in message
        assert cause in message


def test_a_comma_that_splits_a_number_is_refused(refusal):
    assert "may have split the number 1,800" in refusal("flag pick(name)", pick="name,score,note\na,1,800,\n")


def test_a_table_of_objectives_is_read_as_people_type_it(amortix, tmp_path):
    (tmp_path / "m.lp").write_text("Maximize\n obj: été + y\nSubject To\n c: été + y >= 1\nBinary\n été y\nEnd\n")
    table = "id\u00a0;E\u0301TE\u0301;y\n007\u00a0;\u22121,5;\u00a0\u22122\n".encode("utf-16")
    [answer] = amortix.answers("solve", "--model", "m.lp", "-", stdin=table)
    assert (answer["id"], answer["score"]) == ("007", -1.5)


@pytest.mark.parametrize(("yes", "no"), [("TRUE", "FALSE"), ("yes", "no"), ("1", "0"), ("WAHR", "FALSCH")])
def test_a_column_named_after_a_given_says_which_rows_hold(solve, refusal, yes, no):
    rows = f"\na,{no}\nb,{yes}\n"
    assert solve(PICKS, pick=liked("a", "b"), banned="name,Banned" + rows)["labels"]["pick"] == [True, False]
    message = refusal(PICKS, pick=liked("a", "b"), banned="name,active" + rows)
    assert 'banned.csv:2: the column "active" has true and false' in message


def test_a_column_of_verdicts_may_have_nothing_else(refusal):
    message = refusal(PICKS, pick=liked("a"), banned="name,banned\na,maybe\n")
    assert 'banned.csv:2: column "banned": "maybe" is neither true nor false' in message


@pytest.mark.parametrize("facts", [",name\n0,a\n1,b\n", "name,note\na,no\nb,late\n", "name,checked\na,yes\nb,yes\n"])
def test_other_columns_of_facts_are_ignored(solve, facts):
    assert solve(PICKS, pick=liked("a", "b", "c"), banned=facts)["score"] == 1


@pytest.mark.parametrize(
    ("rules", "texts", "place"),
    [
        ("flag pick(name)", {"pick": "name,score\na,1.33\nb,1.33\nGrand Total,2.67\n"}, "pick.csv:4"),
        ("flag pick(name)", {"pick": "name,score\na,3\nb,1\nc,4\nd,1\ne,5\nYhteensä,14\n"}, "pick.csv:7"),
        (CLUSTERS, {"same": "a,b,score\n1,2,3\n2,3,4\nTotal,,7\n"}, "same.csv:4"),
        (WEIGHTS, {"pick": liked("a"), "weight": "name,kg\na,2\nb,3\nSumme,5\n"}, "weight.csv:4"),
    ],
)
def test_a_row_of_totals_is_refused_as_that(refusal, rules, texts, place):
    message = refusal(rules, **texts)
    assert place in message
    assert "total" in message


@pytest.mark.parametrize(("last", "score"), [("c,3", 6), ("total,2", 5)])
def test_a_row_is_no_total_just_by_its_sum_or_by_its_name(solve, last, score):
    assert solve("flag pick(name)", pick=f"name,score\na,1\nb,2\n{last}\n")["score"] == score


def test_a_workbook_is_refused_as_that(amortix, refusal, examples):
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    for content in (workbook.getvalue(), bytes.fromhex("d0cf11e0a1b11ae1") + bytes(8)):
        assert "same.csv:1: this is a spreadsheet" in refusal(CLUSTERS, same=content)
        assert "save the sheet as CSV" in amortix.refusal(
            "solve", "--model", examples / "picnic.lp", "-", stdin=content
        )


def test_a_label_that_does_not_exist_is_refused_in_a_table_of_facts(refusal):
    message = refusal(SEATS, seat="guest,window,door\nAl,2,1\n", avoids="guest,place\nAl,widow\n")
    assert 'avoids.csv:2: seat has no label "widow"; did you mean "window"?' in message


def test_a_predicate_without_its_table_is_refused(refusal):
    assert "banned has no table" in refusal(PICKS, pick=liked("a"))


LATE = "flag pick(name)\ngiven start(name, t)\ngiven earliest(t)\nstart(n, t) & earliest(e) & t < e -> not pick(n)\n"


@pytest.mark.parametrize(("early", "late"), [("9:00", "10:00"), ("$900", "$1000"), ("28.02.2024", "15.03.2024")])
def test_text_that_would_sort_against_its_value_is_refused(refusal, early, late):
    message = refusal(LATE, pick=liked("a"), start=f"name;t\na;{early}\n", earliest=f"t\n{late}\n")
    assert "would not sort by its" in message
    rules = f'flag pick(name)\ngiven start(name, t)\nstart(n, t) & t < "{late}" -> not pick(n)'
    assert "would not sort by its" in refusal(rules, pick=liked("a"), start=f"name;t\na;{early}\n")


@pytest.mark.parametrize(("early", "late"), [("09:00", "10:00"), ("2024-02-28", "2024-03-01 09:00"), ("ann", "bo")])
def test_text_that_sorts_as_its_value_is_ordered(solve, early, late):
    assert solve(LATE, pick=liked("a"), start=f"name;t\na;{early}\n", earliest=f"t\n{late}\n")["score"] == 0


@pytest.mark.parametrize(
    ("one", "other"),
    [("2024-03-01", "2024-03-01 00:00:00"), ("2024-03-01", "2024-3-1"), ("09:00", "9:00"), ("O'Neil", "O\u2019Neil")],
)
def test_a_date_a_time_or_an_apostrophe_in_two_spellings_is_refused(refusal, solve, one, other):
    assert "is spelt" in refusal(PICKS, pick=liked(one), banned=f"name\n{other}\n")
    assert solve(PICKS, pick=liked(one), banned="name\n2024-03-10\n9:01\n")["score"] == 1


@pytest.mark.parametrize("column", [["f", "t", "t"], ["no", "n/a", "yes"]])
def test_a_database_s_true_and_false_are_not_passed_over(refusal, column):
    rows = "".join(f"{name},{cell}\n" for name, cell in zip("abc", column, strict=True))
    assert "has true and false" in refusal(PICKS, pick=liked("a"), banned="name,approved\n" + rows)


def test_points_before_three_digits_are_ambiguous_beside_semicolons_even_without_whole_numbers(refusal):
    rules = WEIGHTS + "sum(w for n: pick(n) & weight(n, w)) <= 2000"
    assert "is ambiguous" in refusal(rules, pick=liked("a", "b"), weight="name;kg\na;1.800\nb;1.500\n")


@pytest.mark.parametrize("rows", ["Tea,5\nSoup,3\nPie,-inf\nTotal,8", "Tea,5\nSoup,3\nPie,2\nTotal,11"])
def test_a_total_that_is_not_quite_the_sum_is_refused(refusal, rows):
    assert "total of those above" in refusal("flag pick(name)", pick=f"name,score\n{rows}\n")


def test_a_name_with_a_word_for_total_may_repeat_the_only_score_above_it(solve):
    assert solve("flag pick(name)", pick="name,score\nTea,5\nDim Sum,5\n")["score"] == 10
