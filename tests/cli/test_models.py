import gzip
import json

import pytest

LP = """\\ a comment
Maximize
 gain: 3 x[0,1] + 2 y - z + 5
Subject To
 pair: x[0,1] + y <= 1
 link: x[0,1] - z <= 0
 some: y + z >= 1
Binary
 x[0,1] y z
End
"""

MPS = """NAME tiny
OBJSENSE
    MAX
ROWS
 N  gain
 L  pair
 L  link
COLUMNS
    M1        'MARKER'                 'INTORG'
    x         gain                 4   pair                 1
    x         link                 1
    y         gain                 2   pair                 1
    z         gain                -1   link                -1
    M2        'MARKER'                 'INTEND'
RHS
    RHS       gain                -5   pair                 1
BOUNDS
 UP BND       x                    1
 BV BND       y
ENDATA
"""


@pytest.fixture
def model(tmp_path):
    def write(text, name="model.lp"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return ["solve", "--model", name]

    return write


@pytest.mark.parametrize(
    ("old", "new", "score"),
    [
        ("", "", 7),
        ("\\ a comment", "\ufeff\\* x *\\", 7),
        ("\n", "\r\n\r\n", 7),
        ("\n", "\n  ", 7),
        ("Maximize\n gain: 3 x", "MAXIMISE 4x", 8),
        ("Maximize", "min", 4),
        ("+ 2 y", "+ 2.5e0 * y + y", 8.5),
        ("Subject To", "s.t.", 7),
        (" link:", "Lazy Constraints\n link:", 7),
        ("pair: x[0,1] + y <= 1", "2 <= x[0,1] + y + z <= 3", 9),
        ("pair: x[0,1] + y <= 1", "e: <= 4\n x[0,1] + y + 1 =< 3", 9),
        ("y + z >= 1", "y + z - Rgsome = 2\nBounds\n 0 <= Rgsome <= 1", 6),
        ("Binary", "Bounds\n 1 <= z\n -inf <= y <= +infinity\n x[0,1] = 0\nBinaries", 6),
        ("Binary", "Bounds\n x[0,1] <= 1 y <= 1.5 z <= 1\nsemi\nGenerals", 7),
        (" y", " bin", 7),
        ("y + z >= 1", "y + z + 100000000.1 f + 0.1 g = 100000002.2\nBounds\n f = 1\n g = 1", 6),
        ("y + z >= 1", "0.0005 y - 1e12 z <= 0\n x[0,1] = 0", 6),
        ("pair:", "1:", 7),
        ("link:", "0_link.5e :", 7),
        ("pair: x[0,1] + y <= 1", "x[0,1] + y <= 1.999999999", 7),
        ("pair: x[0,1] + y <= 1", "x[0,1] + y + 0.3 <= 2.3", 9),
        ("pair: x[0,1] + y <= 1", "-inf <= x[0,1] + y + 0.9 <= 1.9", 7),
        ("y + z >= 1", "y + z + 0.3333333333 f = 3\nBounds\n f = 3", 6),
        ("+ 5\nSubject To", "+ 5 one\nSubject To\n one = 1", 7),
    ],
)
def test_lp_dialects(amortix, model, old, new, score):
    assert amortix.answers(*model(LP.replace(old, new)))[0]["score"] == score


@pytest.mark.parametrize(
    ("old", "new", "score"),
    [
        ("", "", 8),
        ("NAME tiny\nOBJSENSE\n    MAX", "*SENSE:Maximize\nNAME\n", 8),
        ("OBJSENSE\n    MAX", "OBJSENSE MIN", 4),
        ("pair", "a  b", 8),
        ("    RHS       gain", "    gain", 8),
        (" L  link", "LAZYCONS\n E  link\n N  note", 8),
        ("BOUNDS", "RANGES\n    R  link  0.5\nBOUNDS\n FX BND z 0", 7),
        (" BV BND       y", " BV BND y\n BV BND unused\n FX BND fixed 3", 8),
        (" BV BND       y", " FX BND y 1\n BV BND y\n BV BND y", 7),
    ],
)
def test_mps_dialects(amortix, model, old, new, score):
    packed = gzip.compress(MPS.replace(old, new).encode())
    assert amortix.answers(*model(packed, "model.mps.gz"))[0]["score"] == score


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (LP.replace(" y z\n", " y\n"), ':3: the variable "z" is continuous'),
        (LP.replace("End", "General\n w\nEnd"), ':11: the variable "w" is an integer from 0 to inf'),
        (LP.replace("+ 5", "+ [ 2 y * z ] / 2"), ':3: the quadratic term in "y"'),
        (LP.replace("- z <=", "- z ^ 2 <="), ':6: the quadratic term in "z"'),
        (LP.replace("y <= 1", "y <= 1 - z"), ":5: expected the end of the row"),
        (LP.replace("+ 2 y", "+ 2,5 y"), ':3: "2,5" is not a number'),
        (LP.replace("+ 2 y", "2 y"), ":3: expected +, - or a section"),
        (LP.replace("some:", "some: y = 1 ->"), ":7: indicator constraints"),
        (LP.replace("End", "SOS\n s: S1:: y:1\nEnd"), ':11: "s" is in a SOS section'),
        (LP.replace("some: y", "2 <= y"), ":7: a row with two limits"),
        (MPS.replace("ROWS", "OBJNAME pair\nROWS"), ":21: OBJNAME must"),
        (LP.replace("End", ""), ":9: the file does not close with End"),
        (MPS.replace("x                    1", "x                    2"), ':18: the variable "x" is an integer'),
        (MPS.replace("ENDATA", "QUADOBJ\n x y 1\nENDATA"), ':21: the quadratic term in "x"'),
        (MPS.replace("BV BND       y", "UP BND w 1"), ':19: the variable "w" is continuous'),
        (LP.replace("+ 2 y", "\n + inf y"), ':4: the coefficient inf of "y" is not finite'),
        (LP.replace("+ 5", "\n - inf"), ":4: the constant -inf is not finite"),
        (LP.replace("+ y <= 1", "\n + inf y\n <= 1"), ':6: the coefficient inf of "y"'),
        (LP.replace("+ y <= 1", "\n + 1e16 y\n <= 1"), ':6: the coefficient 1e+16 of "y" is not within'),
        (LP.replace("y <= 1", "y\n >= inf"), ":6: pair: no number lies between"),
        (LP.replace("Binary", "Bounds\n y >= inf\nBinary"), ":9: the bounds inf and inf"),
        (MPS.replace("gain                 2", "gain               inf"), ':12: the coefficient inf of "y"'),
        (MPS.replace("x         link                 1", "x link -inf"), ':11: the coefficient -inf of "x"'),
        (MPS.replace("gain                -5", "gain               inf"), ":16: the constant inf"),
        (MPS.replace("-5   pair                 1", "-5   pair              -inf"), ":16: pair: no number"),
        (MPS.replace("x         link", "x         lynx"), ':11: unknown row "lynx"'),
        (MPS.replace("ENDATA", ""), ":19: the file does not close with ENDATA"),
    ],
)
def test_a_bad_model_is_named_with_its_line(amortix, model, text, message):
    assert "model.lp" + message in amortix.refusal(*model(text))


@pytest.mark.parametrize(
    "table",
    [
        'id,"x[0,1]",y\na,9.5,1\nb,0,2.5\n',
        "Y, ID ,x[0,1]\n1,a,9.5\n,,\n2.5,b,0",
        "\ufeffCosts for May\r\n\r\nid;x[0,1];y\r\na;9,5;1\r\nb;0;2,5\r\n",
        "id\tx[0,1]\ty\t\na\t9.5\t+1\t\nb\t-Infinity\t25e-1\t\n",
        ',id,"x[0,1]",y\n0,"a","9.5",1\n1,b,0,2.5\n',
    ],
)
def test_tables_as_people_save_them(amortix, model, table):
    answers = amortix.answers(*model(LP), "-", stdin=table)
    assert [(a["id"], a["score"], a["ones"]) for a in answers] == [("a", 13.5, ["x[0,1]", "z"]), ("b", 7.5, ["y"])]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,y,w\na,1,2", ':1: unknown column "w"'),
        ("p,q\n1,2", ':1: unknown column "p"'),
        ("y,Unnamed: 1\n1,2", ":2: column 2 has a value but no name"),
        ("y,y\n1,2", ':1: the column "y" stands twice'),
        ("y,z\n1,2\n1", ":3: expected 2 cells"),
        ("y,z\n1,", ':2: column "z": "" is empty'),
        ("y,z\n1,NaN", ':2: column "z": "NaN" is not a number'),
        ("y,z\n1,inf", ":2: z: inf is no coefficient"),
        ("y,z\n1,inf", "in a model that maximises; to hold a variable at 0, write -inf"),
        ('"id","y","z"\n"a","6","12', ":2: a quote is not closed"),
        ('id,y\n"two\nlines",1', ":2: a quote is not closed on its line; if a cell has a line break"),
        ('y,"two\nlines"\n1,2', ":1: a quote is not closed"),
        ("x[0,1],y,z,\n1,2,3,5", ":2: column 4 has a value but no name"),
        ('y,z\n1,"1,234"', "is ambiguous"),
        ("y;z\n1,5;1.234", "another decimal mark"),
    ],
)
def test_a_bad_table_is_named_with_its_line(amortix, model, table, message):
    assert message in amortix.refusal(*model(LP), "-", stdin=table)


@pytest.mark.parametrize(
    ("table", "warning"),
    [
        ('id,x[0,1],y,z,Notes\na,9.5,1,-1,"dear, 5"" wide"\nb,0,2.5,-1', ':1: the model has no variable "Notes", so'),
        ('who,id,x[0,1],y,z,when\n5" nail,a,9.5,1,-1,May\n,b,0,2.5,-1,', ' no variable "who" or "when"'),
        ("id,x[0,1],y,z,\na,9.5,1,-1,check\nb,0,2.5,-1,again", ":2: column 5 has no name"),
    ],
)
def test_notes_are_ignored_where_every_variable_has_its_column(amortix, model, table, warning):
    done = amortix(*model(LP), "-", stdin=table)
    assert [json.loads(line)["score"] for line in done.stdout.splitlines()] == [13.5, 7.5]
    assert (done.returncode, done.stderr.count("warning")) == (0, 1)
    assert warning in done.stderr


@pytest.mark.parametrize(
    "rows", ["a,0.1,2\nb,0.2,-inf\nTotal,0.3,-inf\n,,", "a,1.33,2\nb,1.33,4\nSumme,2.67,6", "a,1,2\nTotal,1,2"]
)
def test_a_row_of_totals_is_refused(amortix, model, rows):
    done = amortix(*model(LP), "-", stdin="id,y,z\n" + rows)
    assert done.returncode == 2
    assert f":{2 + len(done.stdout.splitlines())}: this row is the total of those above it" in done.stderr


@pytest.mark.parametrize(
    ("rows", "warned"),
    [
        ("a,1,2\nb,3,4\nc,4,6", True),
        ("a,1,2\nb,1,2", False),
        ("a,1,2\nb,3,4\nc,4,7", False),
        ("a,1,2\nb,3,4\nc,4,6\nd,1,1", False),
        ("a,0,0\nb,0,0\nc,0,0", False),
    ],
)
def test_a_last_row_that_sums_the_others_gets_a_warning(amortix, model, rows, warned):
    done = amortix(*model(LP), "-", stdin="id,y,z\n" + rows)
    line = 1 + len(done.stdout.splitlines())
    assert done.returncode == 0
    assert (f":{line}: the last row is the sum of the others" in done.stderr, bool(done.stderr)) == (warned, warned)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("x[0,1],y,z,notes\n1,5,2,3,", ":2: the row has more cells than the header"),
        ("x[0,1],y,z,\n1,2,3,check\n1,5,2,3", ":3: column 4 has a value but no name"),
    ],
)
def test_a_decimal_comma_does_not_slip_into_the_notes(amortix, model, table, message):
    done = amortix(*model(LP), "-", stdin=table)
    assert done.returncode == 2
    assert message in done.stderr


@pytest.mark.parametrize(
    ("row", "best"),
    [
        ("x + y + 1000000 <= 1000001.999999999", 1),
        ("x + y + 100000000000000 f <= 100000000000001.5", 1),
        ("0.1 x + 0.2 y + 100000000 f <= 100000000.3", 2),
    ],
)
def test_a_constant_in_a_row_costs_no_precision(amortix, model, row, best):
    assert amortix.answers(*model(f"max\n x + y\nst\n {row}\nbounds\n f = 1\nbin\n x y\nend"))[0]["score"] == best


def test_a_long_chain_of_consequences_is_one_conflict_in_its_own_order(amortix, model):
    links = "".join(f" c{i}: x{i} - x{i + 1} <= 0\n" for i in range(400))
    names = " ".join(f"x{i}" for i in range(401))
    text = f"max\n x0\nst\n start: x0 >= 1\n{links} stop: x400 <= 0\n idle: p + q >= 1\nbin\n p q {names}\nend"
    conflict = amortix.answers(*model(text), "--explain")
    assert conflict[0]["conflict"] == ["start", *(f"c{i}" for i in range(400)), "stop"]


def test_an_infeasible_model_names_its_conflict(amortix, model):
    text = "max\n - x - y + z + w\nst\n need: x + y >= 2\n fine: z + w <= 1\n cap: x + y <= 1\nbin\n x y z w\nend"
    assert amortix.answers(*model(text), "--explain")[0]["conflict"] == ["need", "cap"]
    assert "conflict" not in amortix.answers(*model(text))[0]
    first, second = amortix.answers(*model(LP), "-", "--explain", stdin="y,z\n-inf,-inf\n1,1")
    assert sorted(first["conflict"]) == ["forbidden: y may not be 1", "forbidden: z may not be 1", "some"]
    assert "conflict" not in second


def test_fixed_mps_reads_a_long_last_number(amortix, model):
    spaced = MPS.replace("pair", "a  b").replace("-5   a  b                 1", "-5   a  b       2000000000000e-12")
    assert amortix.answers(*model(spaced))[0]["score"] == 10


def test_small_terms_survive_beside_a_big_m(amortix, model):
    text = "max\n x + 2 y + 2 z\nst\n 1e14 x + 0.1 y + 0.1 z <= 1e14\nbin\n x y z\nend"
    assert amortix.answers(*model(text), "--oracle", "glpk")[0]["score"] == 4


def test_rows_finer_than_glpk_can_see_are_solved_exactly(amortix, model):
    weights = [10**9 + 7 * j * j if j < 3 else j for j in range(14)]
    row = " + ".join(f"{w} x{j}" for j, w in enumerate(weights))
    names = [f"x{j}" for j in range(14)]
    text = f"max\n {' + '.join(names)}\nst\n {row} = {10**9 + 7 + 3 + 4}\nbin\n {' '.join(names)}\nend"
    (answer,) = amortix.answers(*model(text))
    assert (answer["status"], answer["score"]) == ("optimal", 4)


def test_an_exported_problem_has_the_same_optimum(amortix, examples, tmp_path):
    source = ["--schema", examples / "roles.schema.json", examples / "roles.jsonl"]
    for answer in amortix.answers("solve", *source):
        amortix.answers("export", *source, "--id", answer["id"], "-o", "one.lp")
        assert amortix.answers("solve", "--model", "one.lp")[0]["score"] == pytest.approx(answer["score"])
    assert amortix("export", *source, "--problem", 2).stdout == (tmp_path / "one.lp").read_text()
    assert "no problem number 3" in amortix.refusal("export", *source, "--problem", 3)


def test_an_exported_problem_without_variables_stays_infeasible(amortix, tmp_path):
    (tmp_path / "schema.json").write_text(json.dumps({"task": "sequence", "tags": ["O", "X"], "at_least": {"X": 1}}))
    amortix.answers("export", "--schema", "schema.json", "-", "-o", "one.lp", stdin='{"tokens": []}')
    assert amortix.answers("solve", "--model", "one.lp")[0]["status"] == "infeasible"


def test_an_id_in_another_encoding_is_refused(amortix, examples):
    message = amortix.refusal("solve", "--model", examples / "picnic.lp", "-", stdin=b"id,wine\ncaf\xe9,1\n")
    assert ":2: this is not UTF-8" in message


def test_exported_names_stay_names(amortix, tmp_path):
    labels = ["a\nEnd", "a End", "a+End", "\\ 役: >= 1"]
    schema = {"task": "semantic-roles", "labels": labels, "no_role": labels[1], "unique": [labels[0], labels[3]]}
    (tmp_path / "schema.json").write_text(json.dumps(schema))
    problem = json.dumps({"candidates": [{"start": i, "end": i + 1, "scores": [5, 0, 1, 2]} for i in range(3)]})
    amortix.answers("export", "--schema", "schema.json", "-", "-o", "one.lp", stdin=problem)
    assert amortix.answers("solve", "--model", "one.lp")[0]["score"] == 8


def test_every_reference_model_reaches_its_optimum(amortix, shared):
    optima = dict(line.split("\t") for line in (shared / "models/optima.tsv").read_text().splitlines())
    assert len(optima) == 10
    for name, optimum in optima.items():
        (answer,) = amortix.answers("solve", "--model", shared / "models" / name)
        assert (answer["status"], answer["score"]) == ("optimal", pytest.approx(float(optimum), abs=1e-6)), name
