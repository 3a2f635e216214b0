"""Solves one large assignment of reviewers with the installed package and command. Its optimum is planted.

Every paper needs three reviewers, and every reviewer takes six papers. A pair scores the sum of a number for its paper
and one for its reviewer, less a penalty unless it is planted. Those sums add up alike in every answer, so the planted
pairs are the optimum.
"""

import json
import math
import subprocess
import sys
from pathlib import Path

import numpy as np

import amortix

PAPERS, REVIEWERS, BIDS = 2000, 1000, 20
RULES = """
flag reviews(paper, person)
listed reviews(p, _) -> count(r: reviews(p, r)) = 3
listed reviews(_, r) -> count(p: reviews(p, r)) = 6
listed reviews(p, _) -> count(r: reviews(p, r) & r mod 2 = 0) >= 1
"""


def main() -> None:
    random = np.random.default_rng(0)
    papers = np.c_[:PAPERS].repeat(BIDS, axis=1)
    people = (papers + np.arange(BIDS) ** 2) % REVIEWERS
    is_planted = np.arange(BIDS) < 3
    scores = random.normal(size=PAPERS)[papers] + random.normal(size=REVIEWERS)[people]
    scores -= np.where(is_planted, 0, random.uniform(0.1, 1, scores.shape))
    problem = {"reviews": {"args": np.c_[papers.ravel(), people.ravel()].tolist(), "scores": scores.ravel().tolist()}}

    Path("large.rules").write_text(RULES)
    command = [
        str(Path(sys.executable).with_name("amortix")),
        "solve",
        "--schema",
        "large.rules",
        "--time-limit",
        "60",
        "-",
    ]
    printed = subprocess.run(command, input=json.dumps(problem), capture_output=True, text=True, check=True).stdout
    for answer in json.loads(printed), *amortix.Solver(time_limit=60).solve_problems(amortix.Rules(RULES), [problem]):
        if answer["status"] != "optimal" or not math.isclose(answer["score"], scores[:, is_planted].sum()):
            raise SystemExit(f"the large job ended {answer['status']} at {answer['score']}")


if __name__ == "__main__":
    main()
