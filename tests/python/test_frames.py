"""Frames in and frames out, against the same problems as tables."""

import numpy as np
import pytest

import amortix

pd, pl = pytest.importorskip("pandas"), pytest.importorskip("polars")
pytest.importorskip("narwhals")

REVIEWS = amortix.Rules("""
    flag assign(paper, reviewer)
    value load(reviewer)
    given barred(paper, reviewer)
    listed assign(p, _) -> count(r: assign(p, r)) = 1
    listed assign(_, r) -> count(p: assign(p, r)) <= load(r)
    barred(p, r) & listed assign(p, r) -> not assign(p, r)
""")
SHARED = {"load": {"reviewer": ["ada", "7", "bo"], "load": [1, 2, 1]}, "barred": {"paper": [10], "reviewer": [7]}}


def bids(random, papers):
    rows = [(10 * paper, reviewer) for paper in range(1, papers + 1) for reviewer in ("ada", "7", "bo")]
    return pd.DataFrame(rows, columns=["paper", "reviewer"]).assign(score=random.normal(size=len(rows)))


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_a_grouped_frame_gets_the_answers_of_its_tables(make):
    random, solver = np.random.default_rng(0), amortix.Solver(threads=2)
    groups = {f"day {day}": bids(random, 1 + day % 5) for day in range(40)}
    mixed = pd.concat(groups, names=["day"]).reset_index(0).sample(frac=1, random_state=1)
    tables = {name: make(own) for name, own in (SHARED | {"assign": mixed.to_dict("list")}).items()}
    answers = solver.solve_frames(REVIEWS, tables, by="day", marginals=True, confidence=True)
    assert isinstance(answers.frames["assign"], make)
    found = pd.DataFrame({name: list(answers.frames["assign"][name]) for name in answers.frames["assign"].columns})
    for day, status in zip(answers.keys, answers.status, strict=True):
        truth = solver.solve_tables(REVIEWS, SHARED | {"assign": mixed[mixed.day == day]}, marginals=True)
        own = found[found.day == day]
        assert status == truth["status"]
        assert own["assign"].tolist() == truth.get("labels", {"assign": []})["assign"]
        if status == "optimal":
            assert own.reviewer.tolist() == mixed[mixed.day == day].reviewer.tolist()
            np.testing.assert_allclose(own.assign_probability, truth["marginals"]["assign"], atol=1e-9)
    assert set(answers.status) == {"optimal", "infeasible"}


def test_ids_keep_their_types_and_may_stand_in_the_index():
    task = amortix.Rules('one shift(day) of "early", 2\nshift(a, 2) & listed shift(b) & a < b -> shift(b, 2)')
    days = pd.to_datetime(["2026-03-02", "2026-03-01", "2026-03-03"])
    frame = pd.DataFrame({"early": [1.0, 0, 1], "2": [0.0, 3, 0]}, index=pd.Index(days, name="day"))
    for own in frame, frame.rename_axis(None), frame.reset_index().set_axis([5, 3, 9]):
        decided = amortix.Solver().solve_frames(task, {"shift": own}).frames["shift"]
        assert list(decided.columns) == ["day", "shift"]
        assert decided.day.tolist() == list(days)
        assert decided["shift"].tolist() == [2, 2, 2]
    assert decided.index.tolist() == [5, 3, 9]


def test_clusters_and_tables_of_scores_come_through_frames():
    task = amortix.Rules("flag same(a, b) symmetric\npartition same\nscore both(a, b) of same(a, b), same(b, a + 2)")
    pairs = pd.DataFrame({"a": [0, 1, 0], "b": [1, 2, 2], "score": [-1.0, -1, -1]})
    both = pd.DataFrame({"a": [0], "b": [1], "same_1": [True], "same_2": [True], "score": [4.0]})
    answers = amortix.Solver().solve_frames(task, {"same": pairs, "both": both})
    assert (answers.status, answers.score) == ("optimal", 1)
    assert answers.frames["same"].cluster_a.tolist() == [0, 0, 0]


def test_a_what_if_has_the_frames_own_ids():
    frame = bids(np.random.default_rng(1), 2)
    answers = amortix.Solver().solve_frames(REVIEWS, SHARED | {"assign": frame})
    [found] = answers.what_if("assign(10, 7)")
    assert found.status == "infeasible"
    assert any("barred" in own for own in found.because)
    [found] = answers.what_if('assign(10, "bo") & assign(20, "ada")')
    assert found.labels["assign"]["assign"].tolist() == [False, False, True, True, False, False]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"assign": {"paper": [1, None], "reviewer": ["bo", "bo"], "score": [1, 1]}}, r"\['paper'\]\[1\]: it is empty"),
        ({"assign": {"paper": [1], "reviewer": ["bo"], "score": [np.nan]}}, "expected a score"),
        ({"assign": {"paper": [1], "reviewer": ["bo"]}}, "'score' is missing"),
        ({"barred": {"paper": [10], "reviewer": ["Ada"]}}, "Ada"),
        ({"barred": {"paper": [10], "reviewer": ["ada"], "holds": [False]}}, "which rows hold"),
    ],
)
def test_a_faulty_frame_is_named(change, cause):
    with pytest.raises(ValueError, match=cause):
        amortix.Solver().solve_frames(REVIEWS, SHARED | {"assign": bids(np.random.default_rng(1), 2)} | change)


DAYS = amortix.Rules("flag work(who)\ngiven off(who)\noff(w) -> not work(w)\ncount(w: work(w)) <= 2")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_keys_are_matched_as_ids_are(make):
    def solve(day):
        work = make({"day": ["Tue", "Mon"], "who": ["ann"] * 2, "score": [1, 2]})
        off = make({"day": [day], "who": ["ann"]})
        return amortix.Solver().solve_frames(DAYS, {"work": work, "off": off}, by="day")

    assert solve("Tue ").keys == ["Tue", "Mon"]
    assert solve("Tue ").score.tolist() == [0, 2]
    assert solve("Wed").score.tolist() == [1, 2]
    for day, cause in ("tue", "two spellings"), (2, "expected keys such as 'Tue'"):
        with pytest.raises(ValueError, match=cause):
            solve(day)


def test_a_start_and_a_what_if_find_their_rows_by_id():
    solver, work = amortix.Solver(), pd.DataFrame({"who": list("0123"), "score": [4, 3, 2, 1]})
    tables = {"work": work, "off": {"who": []}}
    first = solver.solve_frames(DAYS, tables)
    assert first.what_if('work("3")')[0].loss == 2
    worse = solver.solve_frames(DAYS, tables | {"work": work.assign(score=[4, 0, 2, -1])})
    assert solver.solve_frames(DAYS, tables | {"work": work[::-1]}, start=worse, time_limit=0).score >= 6
    with pytest.raises(ValueError, match="every row"):
        solver.solve_frames(DAYS, tables | {"work": work.assign(who=list("wxyz"))}, start=first)


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_edited_frames_are_checked_by_their_ids(make):
    task = amortix.Rules("""
        one shift(nurse) of "day", "night"
        any skill(nurse) of "a", "b"
        "rested": not shift("ana", "night")
        "one skill": listed skill(n) -> count(s: skill(n, s)) <= 1
    """)
    ids = {"week": [1, 2, 2, 1], "nurse": ["ana", "ana", "bo", "bo"]}
    tables = {
        "shift": make(ids | {"day": [1, 2, 3, 4], "night": [10, 20, 30, 40]}),
        "skill": make(ids | {"a": [100, 200, 300, 400], "b": [-5, -6, -7, -8]}),
    }
    plan = amortix.Solver().solve_frames(task, tables, by="week")
    assert [(own.feasible, own.score) for own in plan.check(plan.frames)] == [(True, 541), (True, 532)]

    shuffled = {"nurse": ["bo", "ana", "bo", "ana"], "week": [2, 1, 1, 2]}
    edited = {
        "shift": make(shuffled | {"shift": ["day", "night", "day", "day"]}),
        "skill": make(shuffled | {"skill_a": [True, False, False, False], "skill_b": [True, False, False, False]}),
    }
    first, second = plan.check(edited)
    assert (first.broken, first.score) == (["rested"], 14)
    assert (second.broken, second.score) == (['one skill: n = "bo"'], 298)
    with pytest.raises(ValueError, match=r"\(2, 'ana'\) is missing"):
        plan.check(edited | {"shift": edited["shift"][:3]})
    with pytest.raises(ValueError, match="stands twice"):
        plan.check(edited | {"shift": make({"nurse": ["bo", "bo"], "week": [1, 1], "shift": ["day", "night"]})})
    with pytest.raises(ValueError, match="no label 'Day'"):
        plan.check(edited | {"shift": make(shuffled | {"shift": ["Day"] * 4})})


@pytest.mark.parametrize("rule", ['not works("ana")', 'given away(n) = ("ana")\naway(n) -> not works(n)'])
def test_arrays_are_refused_where_the_rules_name_an_item_by_a_string(rule):
    task, solver = amortix.Rules(f"flag works(nurse)\n{rule}"), amortix.Solver()
    with pytest.raises(ValueError, match='name "ana" as an argument of works'):
        solver.check(task, [[2, 1]], [[True, True]])
    with pytest.raises(ValueError, match="solve_frames"):
        solver.solve(task, [[2, 1]])
    assert solver.solve_frames(task, {"works": {"nurse": ["ana", "bo"], "score": [2, 1]}}).score == 1
