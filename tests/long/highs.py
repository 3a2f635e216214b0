"""Reads lines of [LP text, status, score, bound], and fails if HiGHS contradicts one."""

import json
import sys
import tempfile
from pathlib import Path

import highspy

TOLERANCE = 1e-5


def contradicts(highs, status, score, bound):
    highs.run()
    if highs.getModelStatus() == highspy.HighsModelStatus.kInfeasible:
        return status not in ("infeasible", "unknown")
    if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal or status == "infeasible":
        return True
    sign = 1 if highs.getObjectiveSense()[1] == highspy.ObjSense.kMaximize else -1
    optimum = sign * highs.getObjectiveValue()
    return not optimum <= sign * bound + TOLERANCE or (status != "unknown" and not sign * score - TOLERANCE <= optimum)


def main():
    highs = highspy.Highs()
    for option, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0, "mip_abs_gap": 0.0}.items():
        highs.setOptionValue(option, value)
    claims = faults = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "problem.lp"
        for text, status, score, bound in map(json.loads, sys.stdin):
            path.write_text(text)
            highs.readModel(str(path))
            claims += 1
            if contradicts(highs, status, float(score), float(bound)):
                faults += 1
                print(f"{text}is {status} at {score} to {bound}; HiGHS finds {highs.getObjectiveValue()}")
    print(f"HiGHS contradicts {faults} of {claims} claims")
    return int(faults > 0 or claims == 0)


if __name__ == "__main__":
    sys.exit(main())
