"""Where a saved file goes, and how runs that save one file take turns."""

import fcntl
import os
import subprocess

import pytest


@pytest.fixture
def save(examples):
    return ["solve", "--model", examples / "picnic.lp", examples / "picnic.csv", "--cache"]


def test_the_folder_is_synced_after_the_rename(amortix, save, tmp_path):
    calls = amortix.under("strace", "-y", "-e", "fsync,?rename,?renameat,?renameat2")(*save, "kept").stderr.splitlines()
    assert [call[:5] for call in calls[:3]] == ["fsync", "renam", "fsync"]
    assert f"<{tmp_path}>" in calls[2]


def test_a_dangling_link_is_followed(amortix, save, tmp_path):
    (tmp_path / "store").mkdir()
    (tmp_path / "store/second").symlink_to("kept")
    (tmp_path / "first").symlink_to("store/second")
    amortix.answers(*save, "first")
    assert (tmp_path / "first").is_symlink()
    assert "classes: 1" in amortix("cache", "info", "store/kept").stdout


@pytest.mark.parametrize(("target", "cause"), [("absent/kept", "cannot write in the folder"), ("link", "loop")])
def test_a_link_that_leads_nowhere_is_refused_before_the_work(amortix, save, tmp_path, target, cause):
    (tmp_path / "link").symlink_to(target)
    done = amortix(*save, "link")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_a_read_only_file_is_not_replaced(amortix, save, tmp_path):
    amortix.answers(*save, "kept")
    (tmp_path / "kept").chmod(0o444)
    before = (tmp_path / "kept").stat().st_ino
    assert "read-only" in amortix.refusal(*save, "kept")
    assert "read-only" in amortix.refusal("cache", "merge", "kept", "-o", "kept")
    assert (tmp_path / "kept").stat().st_ino == before


@pytest.mark.parametrize("fault", [None, "EINTR:when=1", "ENOLCK"])
def test_a_run_waits_for_its_turn_and_keeps_what_was_saved_meanwhile(amortix, save, examples, tmp_path, fault):
    roles = ["--schema", examples / "roles.schema.json", examples / "roles.jsonl", "--split", "whole"]
    amortix.answers("solve", *roles, "--oracle", "glpk", "--cache", "other")
    prefix = amortix.under("strace", "-o", "/dev/null", "-e", f"inject=flock:error={fault}").prefix if fault else []
    with (tmp_path / "kept.amortix-lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}  # The leak check cannot run under strace.
        command = [*prefix, amortix.path, *save, "kept"]
        run = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, env=environment)
        assert run.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            run.wait(0.5)
        (tmp_path / "other").rename(tmp_path / "kept")
        (tmp_path / "kept.amortix-lock").unlink()
    run.communicate()
    assert run.returncode == 0
    assert "classes: 3" in amortix("cache", "info", "kept").stdout
    assert [path.name for path in tmp_path.iterdir()] == ["kept"]


def test_a_run_waits_for_no_lock_on_the_folder_or_on_another_file(amortix, save, tmp_path):
    (tmp_path / "other.amortix-lock").touch()
    locks = [os.open(path, os.O_RDONLY) for path in (tmp_path, tmp_path / "other.amortix-lock")]
    for lock in locks:
        fcntl.flock(lock, fcntl.LOCK_EX)
    assert amortix.under("timeout", "60")(*save, "kept").returncode == 0
    for lock in locks:
        os.close(lock)
