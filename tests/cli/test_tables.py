"""One problem from tables, and its decisions as a table."""

import csv
import gzip
import json

import pytest

RULES = "flag same(a, b) symmetric\npartition same\n"
PAIRS = "a,b,score\n1,2,2.5\n2,3,1.5\n1,3,-2\n4,5,1\n"
ANSWER = {"score": 3.5, "labels": {"same": [True, False, False, True]}, "clusters": {"same": [[1, 2], [3], [4, 5]]}}


def rows_of(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize(
    "text",
    [
        PAIRS,
        gzip.compress(PAIRS.encode()),
        "\ufeffPairs, with a score\r\n\r\nA; B ;Score\r\n1;2;2,5\r\n;;\r\n2;3;1,5\r\n1;3;-2\r\n4;5;1",
        PAIRS.replace(",", "\t").replace("\n", "\r"),
        ",score,b,a\n0,2.5,2,1\n1,1.5,3,2\n2,-2.0,3,1\n3,1.0,5,4\n",
        'match_weight,match_probability,a,b,street\n2.5,.8,1,2,"x\n\ny, ""z"""\n1.5,.7,2,3,\n-2,.2,1,3\n1,.6,4,5,5"\n',
        PAIRS.replace("-2\n", "-inf\n"),
    ],
)
def test_a_table_is_read_however_it_was_saved(amortix, tables, text):
    [answer] = amortix.answers("solve", *tables(RULES, same=text))
    assert {key: answer[key] for key in ANSWER} == ANSWER


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", 'same.csv:1: the file is empty; same needs a header with "a", "b", "score"'),
        ("title\na,c,score\n1,2,3\n", 'same.csv:2: the column "b" is missing'),
        ("a,b,score,score\n", 'same.csv:1: the column "score" stands twice'),
        (PAIRS + "6,7,\n", 'same.csv:6: column "score": "" is empty'),
        (PAIRS + "6,,1\n", 'same.csv:6: column "b" is empty'),
        (PAIRS + "6,7,1,5\n", "same.csv:6: expected 3 cells as in the header on line 1, but found 4"),
        (PAIRS + "6,7,inf\n", 'same.csv:6: column "score": "inf" is not a score'),
        (PAIRS + '6,"7,1\n8,9,1\n', "same.csv:6: a quote that opens on this line is not closed"),
        (PAIRS + "\n3,2,1\n", "same.csv:7: (3, 2) is listed twice, first as same.csv:3; a symmetric pair"),
        (PAIRS.encode() + b"\xe9,7,1\n", "same.csv:6: this is not UTF-8"),
    ],
)
def test_a_bad_table_names_its_line_and_leaves_the_output(amortix, tables, tmp_path, text, message):
    (tmp_path / "out.csv").write_text("old")
    assert message in amortix.refusal("solve", *tables(RULES, same=text), "-o", "out.csv")
    assert (tmp_path / "out.csv").read_text() == "old"


def test_the_decisions_are_a_table_in_which_text_stays_text(amortix, tables, tmp_path):
    text = 'a,b,score\n=1+1,"x, ""y""",2\n@z,-w,-1\n'
    [summary] = amortix.answers("solve", *tables(RULES, same=text), "-o", "out.CSV")
    assert summary == {"status": "optimal", "score": 2, "bound": 2, "by": "argmax"}
    assert rows_of(tmp_path / "out.CSV") == [
        ["a", "b", "same", "cluster_a", "cluster_b"],
        ["'=1+1", 'x, "y"', "true", "0", "0"],
        ["'@z", "'-w", "false", "1", "2"],
    ]


def test_several_predicates_share_one_table_of_decisions(amortix, tables, tmp_path):
    rules = 'one kind(x) of "a", "b"\nany link(x, y) of "r", 7\ngiven bad(x)\nbad(x) -> kind(x, "b")\n'
    options = tables(rules, kind="x,B,A\n-1,0,1\n2,0,1\n", link="x,y,r,7\n-1,2,-1,1\n", bad="x\n2\n")
    amortix.answers("solve", *options, "-o", "out.csv")
    assert rows_of(tmp_path / "out.csv") == [
        ["x", "y", "kind", "link_r", "link_7"],
        ["-1", "", "a", "", ""],
        ["2", "", "b", "", ""],
        ["-1", "2", "", "false", "true"],
    ]


@pytest.mark.parametrize("old", [{}, {"out.csv": "old"}])
def test_a_problem_without_an_answer_fails_and_leaves_the_output(amortix, tables, tmp_path, old):
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    options = tables("flag p(a, b)\ntree p", p="a,b,score\n1,2,1\n2,1,1\n")
    done = amortix("solve", *options, "-o", "out.csv", "--explain")
    assert done.returncode == 1
    assert json.loads(done.stdout)["conflict"]
    assert "out.csv was not written, since the status is infeasible" in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.glob("out.csv*")} == old


def test_export_and_inspect_take_tables_too(amortix, tables):
    amortix.answers("export", *tables(RULES, same=PAIRS), "-o", "same.lp")
    assert amortix.answers("solve", "--model", "same.lp")[0]["score"] == ANSWER["score"]
    assert "partition" in amortix("inspect", *tables(RULES, same=PAIRS)).stdout


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--table", "same.csv"], "expected PREDICATE=FILE"),
        (["--table", "sane=same.csv"], "did you mean same?"),
        (["--table", "same=same.csv"], "same has the table same.csv already"),
        (["problems.jsonl"], "either a stream of problems or --table"),
        (["-o", "same.csv"], "this output is also an input"),
        (["-o", "out.csv", "--best", "2"], "a table holds one answer"),
        (["-o", "out.xlsx"], "name a .csv file"),
    ],
)
def test_options_that_do_not_fit_tables_are_refused(amortix, tables, more, message):
    assert message in amortix.refusal("solve", *tables(RULES, same=PAIRS), *more)
