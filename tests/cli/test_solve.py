import gzip
import json
import os
import pty
import select
import subprocess

import pytest

GOOD = '{"id":"ok","candidates":[{"start":0,"end":1,"scores":[0,1,0,0,0]}]}\n'


@pytest.fixture
def roles(examples):
    return ["solve", "--schema", examples / "roles.schema.json"]


def test_the_sample_gets_its_optimum(amortix, roles, examples):
    chased, rained = amortix.answers(*roles, examples / "roles.jsonl")
    assert list(chased) == ["id", "status", "score", "bound", "by", "roles"]
    assert chased["roles"] == ["ARG0", "R-ARG0", "ARG1", "O"]
    assert chased["score"] == chased["bound"] == pytest.approx(-2.2)
    assert (rained["status"], rained["by"]) == ("optimal", "argmax")


def test_empty_and_infeasible_problems_are_answered(amortix, roles):
    stream = '{"id":7,"candidates":[]}\n{"candidates":[{"start":0,"end":1,"scores":[null,-Infinity,null,1,1]}]}'
    empty, infeasible = amortix.answers(*roles, "-", stdin=stream)
    assert (empty["id"], empty["status"], empty["score"], empty["roles"]) == (7, "optimal", 0, [])
    assert infeasible == {"status": "infeasible", "score": None, "bound": None, "by": infeasible["by"]}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: b"\xef\xbb\xbf" + text,
        lambda text: text.replace(b"\n", b"\r\n \r\n"),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.rstrip(),
        lambda text: gzip.compress(text[:50]) + gzip.compress(text[50:]),
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(amortix, roles, examples, tmp_path, save):
    for name in ("roles.schema.json", "roles.jsonl"):
        (tmp_path / name).write_bytes(save((examples / name).read_bytes()))
    saved = amortix.answers("solve", "--schema", "roles.schema.json", "roles.jsonl")
    assert saved == amortix.answers(*roles, examples / "roles.jsonl")


def test_names_stay_text(amortix, tmp_path):
    label = 'quote " slash \\ line \n 役'
    (tmp_path / "schema.json").write_text(json.dumps({"task": "entity-relation", "entity_labels": [label]}))
    problem = json.dumps({"id": label, "entities": [{"scores": [1]}]})
    (answer,) = amortix.answers("solve", "--schema", "schema.json", "-", stdin=problem)
    assert (answer["id"], answer["entities"], answer["relations"]) == (label, [label], [])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("}]}", "}]", "broken JSON"),
        ("}]}", "}]}}", "broken JSON"),
        ("}]}", "}]} {}", "broken JSON"),
        ("0,1,0", "0 1,0", "candidates[0].scores: broken JSON"),
        ('"id":"ok"', '"text":tru', "text: expected a JSON value"),
        ('"id":"ok"', '"text":' + "[" * 300 + "]" * 300, "nested more than"),
        ("[0,1", "[0,NaN", "candidates[0].scores[1]: NaN"),
        ("[0,1", "[0,Infinity", "candidates[0].scores[1]: Infinity"),
        ("[0,1", '[0,"1"', "candidates[0].scores[1]: expected a finite number"),
        ("[0,1", "[0,1e999", "candidates[0].scores[1]: expected a finite number"),
        ("[0,1,", "[0,", "candidates[0].scores: expected 5 scores"),
        ('"end":1', '"end":0', "candidates[0].end: the span from 0 to 0 is empty; end is exclusive"),
        ('"end":1', '"end":1.5', "candidates[0].end: expected a whole number"),
        ('"end":1', '"end":1,"end":2', "candidates[0].end: the field stands twice"),
        ('"end":1,', "", 'candidates[0]: the field "end" is missing'),
        ("candidates", "Candidates", '"Candidates" must be written "candidates"'),
    ],
)
def test_a_bad_line_is_named_after_the_earlier_answers(amortix, roles, tmp_path, old, new, message):
    (tmp_path / "bad.jsonl").write_text(GOOD + "\n" + GOOD.replace(old, new) + GOOD)
    done = amortix(*roles, "bad.jsonl")
    assert done.returncode == 2
    assert done.stderr.startswith("amortix: bad.jsonl:3: ")
    assert message in done.stderr
    assert [json.loads(line)["id"] for line in done.stdout.splitlines()] == ["ok"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("one_direction", "one_way", ":10: one_way: unknown key"),
        ('"tail": ["Org"]', '"tail": ["Firm"]', ':7: signatures.WorksFor.tail: unknown label "Firm"'),
        ('"tail": ["Org"]', '"tails": ["Org"]', ":7: signatures.WorksFor.tails: unknown key"),
        ('"LocatedIn": {', '"WorksFor": {', ":8: signatures.WorksFor: the key stands twice"),
        ('"one_direction": true', '"one_direction": true,', ":11: broken JSON"),
        ("entity-relation", "parsing", ':2: task: unknown task "parsing"'),
    ],
)
def test_a_bad_schema_is_named(amortix, examples, tmp_path, old, new, message):
    (tmp_path / "schema.json").write_text((examples / "news.schema.json").read_text().replace(old, new))
    assert "schema.json" + message in amortix.refusal("solve", "--schema", "schema.json", "-")


def test_unreadable_files_are_named(amortix, roles):
    assert "absent.jsonl: cannot open" in amortix.refusal(*roles, "absent.jsonl")
    assert "cut off" in amortix.refusal(*roles, "-", stdin=gzip.compress(GOOD.encode())[:-4])
    assert "UTF-16" in amortix.refusal(*roles, "-", stdin=GOOD.encode("utf-16-le"))


@pytest.mark.parametrize("option", ["--split=half", "--oracle=cplex", "--reuse=luck", "--time-limit=-1", "--fast"])
def test_bad_usage_exits_with_2(amortix, roles, option):
    assert amortix.refusal(*roles, "-", option).startswith("amortix: ")


def test_an_input_is_never_overwritten(amortix, roles, tmp_path):
    (tmp_path / "scores.jsonl").write_text(GOOD)
    assert "also an input" in amortix.refusal(*roles, "scores.jsonl", "-o", "./scores.jsonl")
    assert (tmp_path / "scores.jsonl").read_text() == GOOD


def test_a_full_disk_exits_with_1(amortix, roles):
    assert amortix(*roles, "-", "-o", "/dev/full", stdin=GOOD).returncode == 1


def test_each_line_through_a_pipe_is_answered_before_the_next(amortix, roles):
    with subprocess.Popen([amortix.path, *roles, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for ending in ("", "\n", ""):
            process.stdin.write((GOOD + ending).encode())
            process.stdin.flush()
            assert select.select([process.stdout], [], [], 60)[0]
            assert json.loads(process.stdout.readline())["roles"] == ["ARG0"]
    assert process.returncode == 0


def test_a_terminal_gets_a_summary(amortix, roles, examples):
    screen, terminal = pty.openpty()
    subprocess.run([amortix.path, *roles, examples / "roles.jsonl", "-o", "/dev/null"], stderr=terminal, check=True)
    os.close(terminal)
    shown = b""
    while not shown.endswith(b"\n"):
        shown += os.read(screen, 4096)
    os.close(screen)
    assert b"2 problems solved in" in shown
    assert b"the constraints changed 1; 0 solver calls made, 2 saved" in shown


def test_help_has_examples_and_version_a_number(amortix):
    assert "Examples:" in amortix("solve", "--help").stdout
    assert amortix("--version").stdout.split()[1].count(".") == 2
