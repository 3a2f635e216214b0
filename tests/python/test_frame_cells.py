"""The cells of frames mean what those of CSV files do."""

from datetime import datetime

import numpy as np
import pytest

import amortix

CLUSTERS = amortix.Rules("flag same(a, b) symmetric\npartition same")
PICKS = amortix.Rules("flag pick(name)\ngiven banned(name)\nbanned(n) -> not pick(n)")


@pytest.fixture(params=["dict", "pandas"])
def solve(request):
    table = dict if request.param == "dict" else pytest.importorskip("pandas").DataFrame

    def run(task, **tables):
        return amortix.Solver().solve_tables(task, {name: table(own) for name, own in tables.items()})

    return run


def picked(solve, names, banned):
    return solve(PICKS, pick={"name": names, "score": [1] * len(names)}, banned=banned)["labels"]["pick"]


def test_a_number_and_its_text_are_one_id(solve):
    answer = solve(CLUSTERS, same={"a": [4, 8, 4], "b": ["8", "k9", "k9"], "score": [3, 2, -9]})
    assert (answer["score"], answer["clusters"]["same"]) == (3, [[4, 8], ["k9"]])


def test_ids_that_are_strings_come_back_as_they_were(solve):
    answer = solve(CLUSTERS, same={"a": ["1.1", "007"], "b": ["7", "1.10"], "score": [1, 1]})
    assert answer["clusters"]["same"] == [["1.1", "7"], ["007", "1.10"]]


def test_whole_floats_are_the_ids_that_they_were_made_from(solve):
    assert picked(solve, [7, 8], {"name": np.array([7.0])}) == [False, True]


def test_accents_and_spaces_at_the_ends_make_no_difference(solve):
    assert picked(solve, ["Zoë", "Al"], {"name": ["Zoe\u0308\u00a0"]}) == [False, True]


@pytest.mark.parametrize(("listed", "fact"), [(7, "7.0"), ("007", 7), ("Tue", "tue")])
def test_a_fact_that_would_miss_by_its_spelling_is_refused_with_both(solve, listed, fact):
    with pytest.raises(ValueError, match=rf'banned.args\[0\]: "{fact}" is spelt "{listed}" at pick.args\[0\]'):
        picked(solve, [listed], {"name": [fact]})


def test_a_column_named_after_a_given_says_which_rows_hold(solve):
    assert picked(solve, ["a", "b"], {"name": ["a", "b"], "banned": [False, True]}) == [True, False]
    with pytest.raises(ValueError, match='the column "active" has true and false'):
        picked(solve, ["a", "b"], {"name": ["a", "b"], "active": [False, True]})


def test_scores_and_quantities_keep_every_bit(solve):
    task = amortix.Rules("flag pick(name)\ngiven weight(name, kg)\nsum(w for n: pick(n) & weight(n, w)) <= 2")
    pick = {"name": ["a", "b", "c"], "score": [0.1 + 0.2, -1e-7, -np.inf]}
    assert solve(task, pick=pick, weight={"name": ["a", "b"], "kg": [1.125, 1]})["score"] == 0.1 + 0.2


def test_a_faulty_table_gets_an_answer_under_keep_going():
    solver = amortix.Solver()
    answer = solver.solve_tables(CLUSTERS, {"same": {"a": [1, 1], "b": [2, 2], "score": [1, 1]}}, keep_going=True)
    assert (answer["status"], solver.errors) == ("error", 1)


def test_columns_that_name_their_rows_are_matched_by_those_names():
    tables = {"pick": {"name": {3: "a", 8: "b"}, "score": {8: -4, 3: 5}}, "banned": {"name": {}}}
    assert amortix.Solver().solve_tables(PICKS, tables)["labels"]["pick"] == [True, False]
    tables["pick"]["score"] = {0: 5, 1: -4}
    with pytest.raises(ValueError, match="names other rows"):
        amortix.Solver().solve_tables(PICKS, tables)


def test_a_lone_value_is_no_column():
    with pytest.raises(TypeError, match="expected a column"):
        amortix.Solver().solve_tables(PICKS, {"pick": {"name": ["Ann"], "score": [2]}, "banned": {"name": "Ann"}})


def test_a_date_is_the_id_that_a_file_would_have(solve):
    assert picked(solve, ["2024-03-01", "2024-03-02"], {"name": [datetime(2024, 3, 1)]}) == [False, True]


def test_a_series_with_names_is_not_read_by_position():
    scores = pytest.importorskip("pandas").Series({"PER": 5, "O": 0})
    with pytest.raises(ValueError, match="a series with names"):
        amortix.Solver().solve_problems(amortix.Sequence(tags=["O", "PER"]), [{"tokens": [{"scores": scores}]}])
