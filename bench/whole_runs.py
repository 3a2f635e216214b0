"""Times the Python package and the command, each as a ratio to its yardstick in the same run.

usage: whole_runs.py BUILD STREAMS
"""

import gzip
import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import amortix

ROUNDS = 15
COPIES = 20


def seconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return time.perf_counter() - start


def race(title: str, ours: Callable[[], float], theirs: Callable[[], float], rounds: int = ROUNDS) -> None:
    """Runs the two in turn, and prints their median times and the median of the ratios."""
    times = [(ours(), theirs()) for _ in range(rounds)]
    first, second = (1e3 * statistics.median(column) for column in zip(*times, strict=True))
    ratio = statistics.median(a / b for a, b in times)
    print(f"{title}: {first:.2f} ms against {second:.2f} ms; ratio {ratio:.3g}, or 1 to {1 / ratio:.3g}", flush=True)


def padded(lists: list[list[Any]], dtype: type, padding: int = 0) -> Any:
    first = next(np.shape(own[0]) for own in lists if own)
    array: Any = np.full((len(lists), max(map(len, lists)), *first), padding, dtype)
    for row, own in zip(array, lists, strict=True):
        if own:
            row[: len(own)] = own
    return array


def arrays_of(lines: list[Any], key: str) -> dict[str, Any]:
    problems = [line[key] for line in lines]
    arrays = {"scores": padded([[item["scores"] for item in own] for own in problems], np.float32)}
    arrays["lengths"] = np.array([len(own) for own in problems])
    if key == "candidates":
        arrays["spans"] = padded([[(item["start"], item["end"]) for item in own] for own in problems], np.int32)
    if key == "entities" and any(line["relations"] for line in lines):
        pairs = [line["relations"] for line in lines]
        arrays["relation_scores"] = padded([[pair["scores"] for pair in own] for own in pairs], np.float32)
        arrays["pairs"] = padded([[(pair["head"], pair["tail"]) for pair in own] for own in pairs], np.int32, -1)
    return arrays


def run(*command: object) -> float:
    return seconds(lambda: subprocess.run([str(word) for word in command], stdout=subprocess.DEVNULL, check=True))


def race_batches(build: Path, stem: Path, key: str, scratch: Path, by_length: bool = False) -> None:
    """The stream is one padded batch or, `by_length`, one batch for each length."""
    task = amortix.read_schema(f"{stem}.schema.json")
    groups: dict[int, list[Any]] = {}
    for line in map(json.loads, gzip.decompress(Path(f"{stem}.jsonl.gz").read_bytes()).splitlines()):
        groups.setdefault(len(line[key]) if by_length else 0, []).append(line)
    batches = [arrays_of(lines, key) for lines in groups.values() if any(line[key] for line in lines)]
    arrays = batches[0]

    def in_python() -> float:
        solver = amortix.Solver()
        return seconds(lambda: [solver.solve(task, **batch) for batch in batches])

    def in_cpp() -> float:
        run(
            build / "bench/amortix-bench",
            "peers",
            stem,
            "--python",
            "",
            "--seconds",
            0.001,
            "--json",
            scratch / "peers",
        )
        (figures,) = json.loads((scratch / "peers").read_text())["streams"]
        return float(statistics.median(figures["peers"][0]["microseconds"]) * figures["problems"] / 1e6)

    race(
        f"{stem.name}, Python {'batches by length' if by_length else 'batch'} against C++ batch",
        lambda: statistics.median(in_python() for _ in range(5)),
        in_cpp,
        7,
    )
    if key != "tokens":
        return
    try:
        import torch
        from torchcrf import CRF
    except ImportError:
        print("pytorch-crf is not installed.")
        return
    torch.set_num_threads(1)
    crf = CRF(arrays["scores"].shape[2], batch_first=True)
    scores = torch.from_numpy(arrays["scores"])
    mask = torch.arange(scores.shape[1]) < torch.from_numpy(arrays["lengths"])[:, None]
    with torch.no_grad():
        race(
            f"{stem.name}, Python batch against pytorch-crf",
            in_python,
            partial(seconds, lambda: crf.decode(scores, mask)),
            5,
        )


def race_commands(build: Path, stem: Path, scratch: Path) -> None:
    packed = Path(f"{stem}.jsonl.gz")
    text = gzip.decompress(packed.read_bytes())
    (scratch / "once").write_bytes(text)
    (scratch / "long").write_bytes(text * COPIES)
    solve = partial(run, build / "apps/cli/amortix", "solve", "--schema", f"{stem}.schema.json")
    race(
        f"{stem.name}, the command against gzip -dc",
        partial(solve, scratch / "once"),
        partial(run, "gzip", "-dc", packed),
    )
    one, two = (partial(solve, scratch / "long", "--threads", threads) for threads in (1, 2))
    race(f"{stem.name} {COPIES} times, the command on one thread against two", one, two, 7)


def main(build: Path, streams: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        race_batches(build, streams / "bio-ewt", "tokens", Path(scratch))
        race_batches(build, streams / "srl-ewt-recall", "candidates", Path(scratch))
        for by_length in (False, True):
            race_batches(build, streams / "er-conll04-recall", "entities", Path(scratch), by_length)
        race_commands(build, streams / "srl-ewt-recall", Path(scratch))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
