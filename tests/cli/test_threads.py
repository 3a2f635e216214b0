import json
import random
import signal
import subprocess

import pytest


@pytest.fixture
def lines():
    noise = random.Random(1)
    candidates = (
        [{"start": i, "end": i + 2, "scores": [noise.random() for _ in range(5)]} for i in range(4)]
        for _ in range(3000)
    )
    return [json.dumps({"id": i, "candidates": own}) for i, own in enumerate(candidates)]


@pytest.mark.parametrize("options", [[], ["--oracle", "glpk", "--cache", "c"], ["--best", 2, "--explain"]])
def test_threads_give_the_same_scores_in_order(amortix, examples, lines, options):
    arguments = ["solve", "--schema", examples / "roles.schema.json", "-", *options]
    three, one = (amortix.answers(*arguments, "--threads", n, stdin="\n".join(lines)) for n in (3, 1))
    assert [(answer["id"], answer["score"]) for answer in three] == [(i, one[i]["score"]) for i in range(3000)]


@pytest.mark.parametrize("threads", [1, 3])
def test_a_bad_line_ends_the_answers_unless_they_are_to_keep_going(amortix, examples, lines, threads):
    lines[1000] = '{"id": "short", "candidates": [{"start": 0, "end": 1, "scores": [0]}]}'
    lines[2000] = "nonsense"
    arguments = ["solve", "--schema", examples / "roles.schema.json", "-", "--threads", threads]
    done = amortix(*arguments, stdin="\n".join(lines))
    assert (done.returncode, done.stdout.count("\n")) == (2, 1000)
    assert "standard input:1001: candidates[0].scores" in done.stderr

    done = amortix(*arguments, "--keep-going", stdin="\n".join(lines))
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, len(answers)) == (2, 3000)
    assert [(i, a.get("id")) for i, a in enumerate(answers) if a["status"] == "error"] == [
        (1000, "short"),
        (2000, None),
    ]
    assert answers[2000]["error"].startswith("standard input:2001: ")
    assert "2 of 3000 lines" in done.stderr


@pytest.mark.parametrize("threads", ["1", "3"])
@pytest.mark.parametrize(("ending", "status"), [("bad line", 2), ("Ctrl-C", 1)])
def test_an_open_pipe_is_answered_line_by_line_and_can_be_left(
    amortix, examples, tmp_path, lines, threads, ending, status
):
    command = [amortix.path, "solve", "--schema", examples / "roles.schema.json", "-", "--threads", threads]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*command, "--oracle", "glpk", "--cache", "c"], cwd=tmp_path, **pipes) as process:
        for i in range(20):
            process.stdin.write(lines[i] + "\n")
            assert json.loads(process.stdout.readline())["id"] == i
        process.send_signal(signal.SIGINT) if ending == "Ctrl-C" else process.stdin.write("{}\n")
        assert process.wait(timeout=60) == status
    assert "entries: 0" not in amortix("cache", "info", "c").stdout


def test_two_runs_that_share_a_cache_file_keep_each_others_entries(amortix, examples, tmp_path, lines):
    arguments = ["solve", "--schema", examples / "roles.schema.json", "-", "--oracle", "glpk", "--cache", "c"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([amortix.path, *arguments], cwd=tmp_path, **pipes) as slow:
        slow.stdin.write(lines[0] + "\n")
        assert slow.stdout.readline()
        amortix.answers(*arguments, stdin=lines[1])
    assert amortix.statistics(*arguments, stdin=f"{lines[0]}\n{lines[1]}")["solver_calls"] == 0
