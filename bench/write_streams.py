"""Writes two streams for `amortix-bench compare`: one whose components recur, and one large problem under corrections.

usage: write_streams.py FOLDER
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from job_parts import Random, line_of, rounded
from measure import QUICK
from program_jobs import TRACKING, film

PROBLEMS = 30 if QUICK else 1000

VANS = """
flag loaded(van, parcel)
value kilos(van, parcel)
value litres(van, parcel)
listed loaded(v, _) -> sum(kilos(v, p) for p: loaded(v, p)) <= 100
listed loaded(v, _) -> sum(litres(v, p) for p: loaded(v, p)) <= 100"""


def vans(random: Random) -> Iterator[dict[str, Any]]:
    """Each day, 8 of 12 vans drive their routes in a new order. Each route has its own 14 parcels, at new prices."""
    sizes = random.integers(5, 30, (2, 12, 14))
    args = list(np.ndindex(8, 14))
    for _ in range(PROBLEMS):
        kilos, litres = sizes[:, random.choice(12, 8, replace=False)].reshape(2, -1)
        prices = rounded((kilos + litres) * random.uniform(0.8, 1.2, len(args)))
        values = {"kilos": {"args": args, "values": kilos}, "litres": {"args": args, "values": litres}}
        yield {"loaded": {"args": args, "scores": prices}, **values}


def corrections(random: Random) -> Iterator[dict[str, Any]]:
    """One film is solved again and again, each time with new scores for five of its moves."""
    problem, _ = film(random, frames=20, cells=25)
    scores = problem["moves"]["scores"]
    for _ in range(PROBLEMS):
        yield problem
        scores[random.choice(len(scores), 5)] = rounded(random.normal(0, 2, 5))


def main(folder: Path) -> None:
    for name, rules, draw in ("vans", VANS, vans), ("corrections", TRACKING, corrections):
        (folder / f"{name}.rules").write_text(rules)
        (folder / f"{name}.jsonl").write_text("".join(f"{line_of(own)}\n" for own in draw(np.random.default_rng(0))))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
