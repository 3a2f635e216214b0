import gzip
import json
import os
import random
import signal
import subprocess

import pytest

LINE = '{"id":1,"candidates":[{"start":0,"end":1,"scores":[0,1,0,0,0]}]}\n'


@pytest.fixture
def roles(examples):
    return ["solve", "--schema", examples / "roles.schema.json"]


@pytest.fixture
def saves(amortix, examples):
    """For a cache and for weights, a command that saves the file "stored", which it has already made."""

    def make(kind):
        command = {
            "cache": ["solve", "--model", examples / "picnic.lp", examples / "picnic.csv", "--cache", "stored"],
            "weights": [
                "train",
                "-q",
                "--schema",
                examples / "upos.schema.json",
                examples / "animals.conllu",
                "-o",
                "stored",
            ],
        }[kind]
        assert amortix(*command).returncode == 0
        return command

    return make


@pytest.mark.parametrize("kind", ["cache", "weights"])
def test_a_disk_that_fills_during_a_save_leaves_the_old_file(amortix, saves, tmp_path, kind):
    command = saves(kind)
    before = (tmp_path / "stored").read_bytes()
    done = amortix.under("prlimit", f"--fsize={len(before) // 2}")(*command)
    assert (done.returncode, done.stderr) == (1, f"amortix: {tmp_path / 'stored'}: cannot write: File too large\n")
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {"stored": before}


@pytest.mark.parametrize("kind", ["cache", "weights"])
@pytest.mark.parametrize("call", ["fchmodat,chmod", "fsync", "rename,renameat,renameat2"])
def test_a_kill_during_a_save_leaves_the_old_file(amortix, saves, tmp_path, kind, call):
    command = saves(kind)
    before = (tmp_path / "stored").read_bytes()
    calls = ",".join(f"?{name}" for name in call.split(","))
    done = amortix.under("strace", "-e", f"inject={calls}:signal=KILL")(*command)
    assert done.returncode == -signal.SIGKILL
    assert (tmp_path / "stored").read_bytes() == before
    assert amortix(*command).returncode == 0


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_closed_pipe_is_a_failure_after_which_the_cache_is_saved(amortix, roles, tmp_path, threads):
    (tmp_path / "long").write_text(LINE * 20_000)
    command = [amortix.path, *roles, "long", "--oracle", "glpk", "--cache", "c", "--threads", threads]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["status"] == "optimal"
        process.stdout.close()
        assert b"Broken pipe" in process.stderr.read()
    assert process.returncode == 1
    assert "classes: 1" in amortix("cache", "info", "c").stdout


@pytest.mark.parametrize("options", [[], ["--keep-going", "--threads", 2]])
def test_a_cut_off_gzip_file_gives_whole_answers_and_then_an_error(amortix, roles, options):
    noise = random.Random(0)
    packed = gzip.compress("".join(LINE.replace("[0,", f"[{-noise.random()},") for _ in range(5000)).encode())
    done = amortix(*roles, "-", *options, stdin=packed[: len(packed) // 2])
    answers = [json.loads(line)["roles"] for line in done.stdout.splitlines()]
    assert len(answers) > 2000
    assert answers == [["ARG0"]] * len(answers)
    assert (done.returncode, done.stderr) == (
        2,
        f"amortix: standard input:{len(answers) + 1}: the gzip data is cut off\n",
    )


@pytest.mark.parametrize("zeros", [1, 512, 200_000])
def test_a_gzip_file_may_be_padded_with_zeros(amortix, roles, zeros):
    member = gzip.compress(LINE.encode()) + bytes(zeros)
    assert len(amortix.answers(*roles, "-", stdin=member + member)) == 2
    assert "damaged" in amortix.refusal(*roles, "-", stdin=member + b"junk")


def test_threads_take_turns_in_a_glpk_without_thread_local_storage(amortix, examples, tmp_path):
    if os.environ.get("AMORTIX_SANITIZED"):
        pytest.skip("a sanitizer's library must be the first that is loaded")
    (tmp_path / "plain.cpp").write_text(
        """#include <atomic>
        #include <cstdlib>
        #include <dlfcn.h>
        #include <fcntl.h>
        #include <unistd.h>
        static std::atomic<int> inside;
        extern "C" const char* glp_config(const char*) { return close(creat("asked", 0600)), nullptr; }
        extern "C" int glp_simplex(void* problem, void* settings) {
          if (++inside > 1) std::abort();
          usleep(1000);
          const int code = ((int (*)(void*, void*))dlsym(RTLD_NEXT, "glp_simplex"))(problem, settings);
          --inside;
          return code;
        }"""
    )
    subprocess.run(["c++", "-shared", "-fPIC", "plain.cpp", "-o", "plain.so"], cwd=tmp_path, check=True)
    table = "wine\n" + "".join(f"{gain}\n" for gain in range(60))
    run = ["solve", "--model", examples / "picnic.lp", "-", "--reuse", "none"]
    plain = amortix.under("env", "LD_PRELOAD=./plain.so")
    shared = plain.answers(*run, "--oracle", "glpk", "--threads", 4, stdin=table)
    assert (tmp_path / "asked").exists()
    assert [answer["score"] for answer in shared] == [answer["score"] for answer in amortix.answers(*run, stdin=table)]


@pytest.mark.parametrize(("bad", "cause"), [("\0", "not UTF-8"), ("x", "longer than 64 MiB")])
def test_a_stream_keeps_going_after_a_line_that_cannot_be_read(amortix, roles, bad, cause):
    done = amortix(*roles, "-", "--keep-going", stdin=f"{LINE}{bad * (65 << 20 if bad == 'x' else 9)}\n{LINE}{{}}\n")
    answers = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, [answer["status"] for answer in answers]) == (2, ["optimal", "error", "optimal", "error"])
    assert cause in answers[1]["error"]
    assert [answer["error"].split(":")[1] for answer in answers[1::2]] == ["2", "4"]


def test_old_answers_outlive_a_run_that_fails_at_once(amortix, roles, tmp_path):
    old = "old\n" * 1000
    for stream, status, expected in [("oops", 2, old), (LINE, 0, amortix(*roles, "-", stdin=LINE).stdout), ("", 0, "")]:
        (tmp_path / "answers").write_text(old)
        assert amortix(*roles, "-", "-o", "answers", stdin=stream).returncode == status
        assert (tmp_path / "answers").read_text() == expected


@pytest.mark.parametrize("option", ["-o", "--stats", "--cache"])
@pytest.mark.parametrize("link", ["symlink_to", "hardlink_to"])
def test_an_input_is_not_overwritten_through_a_link(amortix, roles, tmp_path, option, link):
    (tmp_path / "scores").write_text(LINE)
    getattr(tmp_path / "link", link)(tmp_path / "scores")
    assert "also an input" in amortix.refusal(*roles, "scores", option, "link")
    assert (tmp_path / "scores").read_text() == LINE
