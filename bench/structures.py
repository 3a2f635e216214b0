"""Times trees, matchings and clusterings against HiGHS, SciPy and NetworkX, and a deduplication at three sizes.

usage: structures.py BUILD STREAMS [PART...]    where a PART is peers, records or accuracy
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import lazy_highs
import networkx as nx
import numpy as np
from measure import QUICK, Timing, from_cold, race, race_table, read, row, table, timed
from scipy import optimize, sparse

import amortix

CLUSTERS = "flag same(a, b) symmetric\npartition same\n"
MATCHING = """flag match(a, b)
listed match(a, _) -> count(b: match(a, b)) <= 1
listed match(_, b) -> count(a: match(a, b)) <= 1"""


def in_arrays(rules: str, scores: Any, **layout: Any) -> Timing:
    task = amortix.Rules(f"scores additive\n{rules}")
    return timed(lambda: float(amortix.Solver().solve(task, scores, **layout).score.sum()))


def totals(solve: Callable[[Any], tuple[float, float]], problems: list[Any]) -> tuple[float, float]:
    scores, seconds = zip(*map(solve, problems), strict=True)
    return sum(scores), sum(seconds)


def against_highs(streams: Path) -> None:
    peers = {"trees-ewt": lazy_highs.tree, "link-dblp-acm": lazy_highs.matching, "dedupe-cora": lazy_highs.clustering}
    for name, peer in peers.items():
        task, problems = read(streams, name)
        if not (QUICK and name == "dedupe-cora"):
            race(f"`{name}`", from_cold(task, problems), "HiGHS", partial(totals, peer, problems), 3)


def by_scipy(matrices: Any) -> float:
    return float(sum(own[optimize.linear_sum_assignment(own, maximize=True)].sum() for own in matrices))


def by_sparse_scipy(pairs: Any, scores: Any) -> float:
    """It needs positive weights and a full matching, so each row gets a column of its own for "no match"."""
    shift, (rows, columns), own = 1 - scores.min(), pairs.max(axis=0) + 1, np.arange(pairs[:, 0].max() + 1)
    places = np.r_[pairs[:, 0], own], np.r_[pairs[:, 1], columns + own]
    matrix = sparse.csr_array((np.r_[scores, 0 * own] + shift, places))
    return float(matrix[sparse.csgraph.min_weight_full_bipartite_matching(matrix, maximize=True)].sum() - shift * rows)


def against_routines(streams: Path) -> None:
    random = np.random.default_rng(0)
    for size, count in (10, 1000), (100, 20), (1000, 1):
        matrices = random.random((count, size, size))
        title = f"{count:,} dense matchings of {size:,}" if count > 1 else f"A dense matching of {size:,}"
        race(title, in_arrays(MATCHING, matrices), "SciPy", timed(partial(by_scipy, matrices)))
    pairs, scores = (np.array(read(streams, "link-dblp-acm")[1][0]["match"][key]) for key in ("args", "scores"))
    ours = in_arrays(MATCHING, scores[None], args=pairs[None])
    race("`link-dblp-acm`, from Python", ours, "SciPy, sparse", timed(lambda: by_sparse_scipy(pairs, scores)))

    matrices = random.random((20, 26, 26))
    allowed = np.broadcast_to(~np.eye(26, dtype=bool) & (np.arange(26) > 0), matrices.shape)
    graphs = [nx.DiGraph(own) for own in matrices * allowed]
    theirs = timed(lambda: float(sum(nx.maximum_spanning_arborescence(own).size("weight") for own in graphs)))
    race("20 trees of 25 words", in_arrays("flag p(a, b)\ntree p", matrices, mask=allowed), "NetworkX", theirs)


def against_peers(streams: Path) -> None:
    race_table("structures")
    against_highs(streams)
    against_routines(streams)


def write_records(path: Path, records: int) -> None:
    """Blocks of 11 records have all their pairs, and about four entities each. One pair in 40 has the wrong sign."""
    random = np.random.default_rng(0)
    pairs = (np.stack(np.triu_indices(11, 1), axis=1) + np.arange(0, records, 11)[:, None, None]).reshape(-1, 2)
    entities = random.integers(0, 4, records + 11)
    scores = np.where(entities[pairs[:, 0]] == entities[pairs[:, 1]], 3, -3) + random.normal(0, 1.5, len(pairs))
    rows, order = np.c_[random.permutation(records + 11)[pairs], scores], random.permutation(len(pairs))
    np.savetxt(path, rows[order], "%d,%d,%.3f", header="a,b,score", comments="")


def many_records(build: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        (Path(scratch) / "same.rules").write_text(CLUSTERS)
        table("records", "Records", "Threads", "Seconds", "MiB")
        for records in (10_000, 100_000, 1_000_000)[: 2 if QUICK else 3]:
            write_records(Path(scratch) / "pairs.csv", records)
            for threads in 1, 2:
                options = f"solve --schema same.rules --table same=pairs.csv -o out.csv --threads {threads}"
                command = [os.path.abspath(build / "apps/cli/amortix"), *options.split()]
                done = subprocess.run(["time", "-f", "%e %M", *command], cwd=scratch, capture_output=True, check=True)
                seconds, kib = map(float, done.stderr.split())
                if json.loads(done.stdout)["status"] != "optimal":
                    raise SystemExit(f"{records} records were left without a proof")
                row(f"{records:,}", threads, seconds, kib / 1024)


def accuracy(streams: Path) -> None:
    """It counts the listed pairs, whose gold labels the stream has."""
    task, [problem] = read(streams, "dedupe-cora")
    pairs, gold = np.array(problem["same"]["args"]), np.array(problem["gold"], bool)
    positive = np.array(problem["same"]["scores"]) > 0
    graph = sparse.coo_array((np.ones(positive.sum()), tuple(pairs[positive].T)), shape=(pairs.max() + 1,) * 2)
    parts = sparse.csgraph.connected_components(graph, directed=False)[1]
    optimum = np.array(amortix.Solver().solve_problems(task, [problem])[0]["labels"]["same"])
    connected = parts[pairs[:, 0]] == parts[pairs[:, 1]]
    table("cora", "Decided by", "Precision", "Recall", "F1")
    for name, on in {"A threshold": positive, "Connected components": connected, "The optimum": optimum}.items():
        right = 100 * (on & gold).sum()
        precision, recall, f1 = right / on.sum(), right / gold.sum(), 2 * right / (on.sum() + gold.sum())
        row(name, f"{precision:.1f}", f"{recall:.1f}", f"{f1:.1f}")


def main(build: Path, streams: Path, *wanted: str) -> None:
    parts: dict[str, Callable[[], None]] = {
        "peers": partial(against_peers, streams),
        "records": partial(many_records, build),
        "accuracy": partial(accuracy, streams),
    }
    for name in wanted or parts:
        parts[name]()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *sys.argv[3:])
