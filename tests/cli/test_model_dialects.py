"""What the LP and MPS formats leave open. The values are those that HiGHS and Gurobi agree on."""

import pytest

LP = "Maximize\n obj: x + y\nSubject To\n c: x + y <= 2\nBinary\n x y\nEnd\n"


def mps(columns=("x gain 3 load 2", "y gain 2 load 2"), sides=("load 4",), bounds=("BV b x",)):
    sections = {"COLUMNS": columns, "RHS": [f"r {side}" for side in sides], "BOUNDS": [*bounds, "BV b y"]}
    body = "".join(name + "\n" + "".join(f" {line}\n" for line in lines) for name, lines in sections.items())
    return f"NAME t\nOBJSENSE\n MAX\nROWS\n N gain\n L load\n{body}ENDATA\n"


def test_only_comments_may_follow_the_end_of_an_lp_file(amortix, tmp_path):
    (tmp_path / "m.lp").write_text(LP + "\n\\ written by hand\n")
    assert amortix.answers("solve", "--model", "m.lp")[0]["score"] == 2
    (tmp_path / "m.lp").write_text(LP + "Subject To\n d: x + y <= 1\nEnd\n")
    assert 'm.lp:8: "Subject" follows End' in amortix.refusal("solve", "--model", "m.lp")


@pytest.mark.parametrize(
    ("text", "score"),
    [
        (mps(columns=["x gain 3 load 2", "x load 2", "y gain 2 load 2"]), 5),
        (mps(columns=["x gain 3 load 2", "x gain 7", "y gain 2 load 2"]), 5),
        (mps(sides=["load 2", "load 4"]), 3),
        (mps(sides=["load 4", "gain -1", "gain -7"]), 6),
        (mps(bounds=["BV b x", "FX b x 0"]), 5),
        (mps(bounds=["FX b x 0", "BV b x"]), 2),
        (mps(bounds=["BV b x", "UP b x 0"]), 5),
        (mps(sides=["load 2.0D0"]), 3),
    ],
)
def test_the_first_of_repeated_entries_or_bounds_counts(amortix, tmp_path, text, score):
    (tmp_path / "m.mps").write_text(text)
    assert amortix.answers("solve", "--model", "m.mps")[0]["score"] == score


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (mps(sides=["load 0.4D1"]), 'm.mps:11: solvers read the exponent of "0.4D1" in different ways'),
        (mps(bounds=["LO b x 1", "BV b x"]), 'm.mps:14: BV follows another bound of "x"'),
        (mps(columns=["x gain 3", "y gain 2 load 2", "x load 2"]), 'm.mps:10: the column "x" stands again'),
    ],
)
def test_what_solvers_read_in_different_ways_is_refused(amortix, tmp_path, text, cause):
    (tmp_path / "m.mps").write_text(text)
    assert cause in amortix.refusal("solve", "--model", "m.mps")
