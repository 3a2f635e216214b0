"""Measures what marginals and confidence cost, and how well marginals are calibrated.

usage: uncertainty.py STREAMS CALIBRATION.json
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from measure import QUICK, from_cold, read, row, table
from scipy.special import softmax

import amortix

STREAMS = (
    "er-conll04-recall",
    "srl-ewt",
    "bio-ewt",
    "srl-as-rules",
    "functions-yeast",
    "temporal-matres",
)
BINS = 10


def costs(streams: Path) -> None:
    table(
        "uncertainty",
        "Stream",
        "Problems",
        "Optimum, µs",
        "With confidence, µs",
        "With marginals, µs",
        "`null` marginals",
    )
    for name in STREAMS:
        task, problems = read(streams, name)
        problems = problems[:20] if QUICK else problems
        solver = amortix.Solver()
        solver.solve_problems(task, problems, marginals=True)
        totals = solver.statistics()
        seconds = [from_cold(task, problems, confidence=own)()[1] for own in (False, True)] + [totals["solve_seconds"]]
        row(
            f"`{name}`", f"{len(problems):,}", *(1e6 * own / len(problems) for own in seconds), totals["null_marginals"]
        )


def reliability(probabilities: Any, gold: Any) -> dict[str, Any]:
    """Bins every label of every item by its probability, and says how often those of a bin are the gold one."""
    right = np.eye(probabilities.shape[1])[gold]
    bins = np.minimum((probabilities * BINS).astype(int), BINS - 1)
    used = [bins == own for own in np.unique(bins)]
    return {
        "claimed": [probabilities[own].mean() for own in used],
        "observed": [right[own].mean() for own in used],
        "brier": np.square(probabilities - right).sum(axis=1).mean(),
    }


def calibration(streams: Path, name: str, field: str, answer_field: str, labels: str) -> dict[str, Any]:
    task, problems = read(streams, name)
    problems = problems[:300] if QUICK else problems
    answers = amortix.Solver().solve_problems(task, problems, marginals=True)
    items = [
        pair
        for problem, answer in zip(problems, answers, strict=True)
        if answer["marginals"]
        for pair in zip(problem[field], answer["marginals"][answer_field], strict=True)
    ]
    gold = list(map(task.schema[labels].index, (item["gold"] for item, _ in items)))
    return {
        "softmax": reliability(softmax([item["scores"] for item, _ in items], axis=1), gold),
        "marginals": reliability(np.array([own for _, own in items]), gold),
    }


def main(streams: Path, output: Path) -> None:
    costs(streams)
    curves = {
        "er-conll04-recall, relations": calibration(
            streams, "er-conll04-recall", "relations", "relations", "relation_labels"
        ),
        "bio-ewt, tags": calibration(streams, "bio-ewt", "tokens", "tags", "tags"),
    }
    output.write_text(json.dumps(curves))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
