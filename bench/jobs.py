"""Races amortix against its peers on generated jobs, and on any model files that are named.

usage: jobs.py BUILD [FILE...]
"""

import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

import numpy as np
import program_jobs
import sequence_jobs
from contest import OWN_LIMIT, PEERS, Forms, Network, Program, Run, apart, contest, run_of
from job_parts import line_of
from measure import QUICK, figure, read_network, row, table

import amortix


def report(name: str, ours: Callable[[], Run], forms: Sequence[Forms], columns: Sequence[str]) -> None:
    """Prints amortix's milliseconds for one problem, and how many times as long each peer takes."""
    seconds, theirs = contest(name, ours, forms)

    def cell(peer: str) -> str:
        return ">" * theirs[peer].was_stopped + figure(theirs[peer].seconds / seconds) if peer in theirs else ""

    row(name, 1e3 * seconds / len(forms), *map(cell, columns))


def read_program(lp: Path) -> tuple[Program, int]:
    """An LP file as HiGHS reads it, and the sign that makes its objective one to maximise."""
    import highspy
    from scipy import sparse

    highs = highspy.Highs()
    highs.silent()
    highs.readModel(str(lp))
    model, program = highs.getLp(), Program()
    sign = 1 if model.sense_ == highspy.ObjSense.kMaximize else -1
    program.add(sign * np.array(model.col_cost_))
    bounds = enumerate(zip(model.col_lower_, model.col_upper_, strict=True))
    program.fixed = {column: int(lower) for column, (lower, upper) in bounds if lower == upper}
    columns = model.a_matrix_.value_, model.a_matrix_.index_, model.a_matrix_.start_
    rows = sparse.csc_array(columns, shape=(model.num_row_, model.num_col_)).tolil()
    for own in zip(rows.rows, model.row_lower_, model.row_upper_, rows.data, strict=True):
        program.row(*own)
    return program, sign


def solve_file(model: amortix.Model, sign: int, evidence: dict[int, int]) -> Run:
    solver = amortix.Solver(time_limit=OWN_LIMIT)
    seen = [[evidence.get(variable, -1) for variable in range(len(model.states))]]
    answers = solver.solve(model, evidence=seen, progress=False) if evidence else solver.solve(model, progress=False)
    return run_of(solver, [(answers.status[0], sign * float(answers.score[0]))])


def race_file(build: Path, path: Path) -> None:
    """toulbar2 gets a network with its evidence. The general solvers get other files through `amortix export`."""
    evidence: dict[int, int] = {}
    if ".uai" in path.suffixes:
        states, factors = read_network(path)
        if (observed := path.with_suffix(".evid")).exists():
            numbers = [*map(int, observed.read_text().split()[1:])]
            evidence = dict(zip(numbers[::2], numbers[1::2], strict=True))
        factors += [([variable], np.eye(states[variable])[state]) for variable, state in evidence.items()]
        with np.errstate(divide="ignore"):
            forms, sign = Forms(network=Network(states, [(scope, np.log(own)) for scope, own in factors])), 1
    else:
        with tempfile.TemporaryDirectory() as scratch:
            lp = Path(scratch, "model.lp")
            subprocess.run([build / "apps/cli/amortix", "export", "--model", path, "-o", lp], check=True)
            program, sign = apart(partial(read_program, lp))
        forms = Forms(program)
    ours = partial(solve_file, amortix.read_model(path), sign, evidence)
    report(f"`{path.name.removesuffix('.gz')}`", ours, [forms], PEERS[:4])


def main(build: Path, *files: Path) -> None:
    for name, jobs, columns in ("jobs", program_jobs.JOBS, PEERS[:4]), ("sequences", sequence_jobs.JOBS, PEERS[4:]):
        table(name, "Job", "amortix, ms", *columns)
        for job in jobs:
            random = np.random.default_rng(0)
            problems, forms = zip(*(job.draw(random) for _ in range(1 if QUICK else job.problems)), strict=True)
            report(job.name, partial(job.solve, [*map(line_of, problems)]), forms, columns)
    if files:
        table("files", "File", "amortix, ms", *PEERS[:4])
    for path in files:
        race_file(build, path)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
