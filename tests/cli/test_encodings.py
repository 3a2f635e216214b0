"""Every reader takes UTF-8 and UTF-16, and refuses other bytes by their line."""

import gzip
import json
import subprocess

import pytest

COMMANDS = [
    "solve --schema tags.schema.json tags.jsonl",
    "solve --schema events.rules events.jsonl",
    "solve --schema duplicates.rules --table same=duplicates.csv --table source=sources.csv",
    "solve --model picnic.lp picnic.csv",
    "schema animals.conllu",
    "schema news.corpus.json",
]


def copy_inputs(command, examples, folder, save):
    for name in command.replace("=", " ").split():
        if (examples / name).exists():
            (folder / name).write_bytes(save((examples / name).read_text()))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode("utf-16-le"),
        lambda text: gzip.compress(("\ufeff" + text).encode("utf-16-be")),
    ],
)
def test_utf_16_with_a_mark_reads_like_utf_8(amortix, examples, tmp_path, command, save):
    copy_inputs(command, examples, tmp_path, str.encode)
    clean = amortix(*command.split()).stdout
    copy_inputs(command, examples, tmp_path, save)
    done = amortix(*command.split())
    assert (done.returncode, done.stdout) == (0, clean)


@pytest.mark.parametrize("command", COMMANDS)
def test_bytes_that_are_no_text_are_refused_by_their_line(amortix, examples, tmp_path, command):
    copy_inputs(command, examples, tmp_path, lambda text: text.encode().replace(b"\n", b"\n\xe9", 1))
    assert ":2: this is not UTF-8 text" in amortix.refusal(*command.split())


@pytest.mark.parametrize(("tail", "cause"), [(b"\x00\xdc{\x00", "damaged"), (b"{", "cut off")])
def test_broken_utf_16_ends_a_run_after_the_answers_before_it(amortix, examples, tail, cause):
    stream = '{"tokens": []}\n'.encode("utf-16") + tail
    done = amortix("solve", "--schema", examples / "tags.schema.json", "-", stdin=stream)
    assert (done.returncode, len(done.stdout.splitlines())) == (2, 1)
    assert f":2: the UTF-16 text is {cause}" in done.stderr


def test_a_pipe_in_utf_16_is_answered_line_by_line(amortix, examples):
    command = ["timeout", "60", amortix.path, "solve", "--schema", examples / "tags.schema.json", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for mark, name in [("\ufeff", "é"), ("", "😀")]:
            for byte in f'{mark}{{"id": "{name}", "tokens": []}}\n'.encode("utf-16-le"):
                process.stdin.write(bytes([byte]))
            assert json.loads(process.stdout.readline())["id"] == name
    assert process.returncode == 0
