import gzip
import json

import pytest

MIB = 1 << 20


def packed(head, filler, mebibytes):
    return gzip.compress(head) + gzip.compress(filler * (MIB // len(filler))) * mebibytes


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("solve --schema {roles} -", (b'{"text":"', b"x", 3000), "longer than 64 MiB"),
        ("solve --schema {roles} -", (b'{"a":' + b"[" * MIB + b"]" * MIB + b"}", b"\n", 0), "nested more than 200"),
        ("solve --schema - {roles}", (b"{", b'"a": 1,\n', 3000), "too large for a schema"),
        ("solve --schema - {roles}", (b"{", b"\n", 3000), "too large for a schema"),
        ("solve --model -", (b"Maximize\n", b" + x\n", 3000), "more than 512 MiB"),
        ("solve --model {picnic} -", (b"wine\n", b"1", 3000), "longer than 64 MiB"),
        ("evaluate --schema {roles} - {roles}", (b"", b"# no\n", 3000), "512 MiB at most"),
    ],
    ids=range(7),
)
def test_input_past_a_limit_is_refused_within_2_gib(amortix, examples, arguments, content, message):
    files = {"roles": examples / "roles.schema.json", "picnic": examples / "picnic.lp"}
    words = [word.format(**files) for word in arguments.split()]
    assert message in amortix.within(2048).refusal(*words, stdin=packed(*content))


@pytest.mark.parametrize("option", ["--schema", "--model"])
def test_a_file_that_is_too_large_is_refused_unread(amortix, tmp_path, option):
    with open(tmp_path / "large", "wb") as file:
        file.write(b"text\n" * MIB)
        file.truncate(600 * MIB)
    assert amortix.within(50).refusal("solve", option, "large", "-").startswith("amortix: large:1: th")


def solve(amortix, tmp_path, schema, stream):
    (tmp_path / "schema").write_text(json.dumps(schema))
    return amortix("solve", "--schema", "schema", "-", stdin="\n".join(map(json.dumps, stream)))


def test_too_many_transitions_are_refused_before_they_are_written(amortix, tmp_path):
    schema = {"task": "sequence", "tags": [f"t{i}" for i in range(1000)], "transitions": [[0] * 1000] * 1000}
    done = solve(amortix.within(2048), tmp_path, schema, [{"tokens": [{"scores": [0] * 1000}] * 1002}])
    assert done.returncode == 2
    assert "the transitions between all tokens are more than" in done.stderr


def test_many_types_need_little_memory(amortix, tmp_path):
    types = [f"t{i}" for i in range(50_000)]
    schema = {
        "task": "entity-relation",
        "entity_labels": types,
        "relation_labels": ["R"],
        "signatures": {"R": {"head": ["t7"]}},
    }
    problem = {"entities": [{"scores": [0] * len(types)}], "relations": [{"head": 0, "tail": 0, "scores": [0]}]}
    assert json.loads(solve(amortix.within(200), tmp_path, schema, [problem]).stdout)["entities"] == ["t7"]


def test_long_lines_among_short_ones_do_not_add_up(amortix, tmp_path):
    short, long = {"tokens": []}, {"tokens": [], "text": "x" * MIB}
    stream = [line for gap in range(130) for line in [short] * (600 + gap) + [long]]
    assert solve(amortix.within(60), tmp_path, {"task": "sequence", "tags": ["O"]}, stream).returncode == 0


def test_a_count_with_a_leading_zero_is_decimal(amortix, examples):
    (answer,) = amortix.answers("solve", "--model", examples / "picnic.lp", "--best", "010")
    assert len(answer["best"]) == 10


@pytest.mark.parametrize("threads", [1, 2])
def test_an_endless_line_is_refused_or_can_be_interrupted(amortix, examples, threads):
    command = ["solve", "--schema", examples / "tags.schema.json", "/dev/zero", "--threads", threads]
    assert "longer than" in amortix.under("timeout", "100").refusal(*command)
    interrupted = amortix.under("timeout", "--preserve-status", "--kill-after=100", "1")(*command, "--keep-going")
    assert interrupted.returncode == 1


@pytest.mark.parametrize("table", [b"ti\0tle\nid,WINE\na,1\n", "id,wine\r\na,1\r\n".encode("utf-16-le")])
def test_a_header_that_is_no_text_ends_even_a_run_that_keeps_going(amortix, examples, table):
    done = amortix("solve", "--model", examples / "picnic.lp", "-", "--keep-going", stdin=table)
    assert (done.returncode, done.stdout) == (2, "")
    assert ":1: this is not UTF-8" in done.stderr
