"""Times rules, the Python package and the command, each beside its yardstick in the same run.

usage: whole_runs.py BUILD STREAMS
"""

import gzip
import json
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from measure import QUICK, Timing, arrays_of, from_cold, race, race_table, read, timed

import amortix

COPIES = 2 if QUICK else 20


def command(*words: object) -> Timing:
    return timed(lambda: subprocess.run([str(word) for word in words], stdout=subprocess.DEVNULL, check=True))


def race_batches(build: Path, stem: Path, key: str, scratch: Path, by_length: bool = False) -> None:
    """The stream is one padded batch or, `by_length`, one batch for each length."""
    task, problems = read(stem.parent, stem.name)
    groups: dict[int, list[Any]] = {}
    for line in problems:
        groups.setdefault(len(line[key]) if by_length else 0, []).append(line)
    batches = [arrays_of(lines, key) for lines in groups.values() if any(line[key] for line in lines)]

    def solve_all() -> None:
        solver = amortix.Solver()
        for batch in batches:
            solver.solve(task, **batch)

    def in_python() -> tuple[float, float]:
        return 0, statistics.median(timed(solve_all)()[1] for _ in range(5))

    def in_cpp() -> tuple[float, float]:
        options = ("--python", "", "--seconds", 0.001, "--json", scratch / "peers")
        command(build / "bench/amortix-bench", "peers", stem, *options)()
        (figures,) = json.loads((scratch / "peers").read_text())["streams"]
        return 0, statistics.median(figures["peers"][0]["microseconds"]) * figures["problems"] / 1e6

    job = f"`{stem.name}`, {'a Python batch for each length' if by_length else 'one Python batch'}"
    race(job, in_python, "The C++ batch", in_cpp)


def race_commands(build: Path, stem: Path, scratch: Path) -> None:
    packed = Path(f"{stem}.jsonl.gz")
    text = gzip.decompress(packed.read_bytes())
    (scratch / "once").write_bytes(text)
    (scratch / "long").write_bytes(text * COPIES)
    solve = partial(command, build / "apps/cli/amortix", "solve", "--schema", f"{stem}.schema.json")
    race(
        f"`{stem.name}`, the command on the unpacked stream",
        solve(scratch / "once"),
        "`gzip -dc`",
        command("gzip", "-dc", packed),
        15,
    )
    one, two = (solve(scratch / "long", "--threads", threads) for threads in (1, 2))
    race(f"The same {COPIES} times, on two threads", two, "One thread", one)


def race_rules(streams: Path, restated: str, built_in: str) -> None:
    (rules, tuples), (task, problems) = read(streams, restated), read(streams, built_in)
    race(f"`{restated}`", from_cold(rules, tuples), "The built-in task", from_cold(task, problems[: len(tuples)]), 15)


def main(build: Path, streams: Path) -> None:
    race_table("built-in")
    race_rules(streams, "er-as-rules", "er-conll04-recall")
    race_rules(streams, "srl-as-rules", "srl-ewt-recall")
    race_table("whole-runs")
    with tempfile.TemporaryDirectory() as scratch:
        race_batches(build, streams / "bio-ewt", "tokens", Path(scratch))
        race_batches(build, streams / "srl-ewt-recall", "candidates", Path(scratch))
        for by_length in (False, True):
            race_batches(build, streams / "er-conll04-recall", "entities", Path(scratch), by_length)
        race_commands(build, streams / "srl-ewt-recall", Path(scratch))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
