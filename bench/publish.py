"""Puts the results of `./run bench` into the manual's page of benchmarks, and draws its plots.

usage: publish.py RESULTS PAGE OUTPUT

Each table of the page follows a comment with its name, and is replaced by the results' table of that name.
"""

import contextlib
import io
import json
import math
import re
import statistics
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import plots
from measure import QUICK, figure, row, table

SENTENCES = ("er-conll04", "er-conll04-recall", "srl-ewt", "srl-ewt-recall", "bio-ewt")
COMPILED = ("knapsack-energy", "path-grid", "blocks-p0033")
HARD = ("schedule-energy", "sweep-lseu", "er-dense", "assignments", "schedules")
RULES = ("er-as-rules", "srl-as-rules", "temporal-matres", "functions-yeast", "beliefs")
GENERATED_RULES = ("event-orders", "hierarchy", "noisy-hierarchy", "clauses")
SHORTCUT = "argmax, then warm GLPK"
SOLVERS = ("warm GLPK", "Gurobi", "HiGHS", "CP-SAT")
REUSES = ("none", "dominance", "cone", "dominated-cone", "margin", "diagram")

#: These are the results for each stream, by its name.
Streams = dict[str, Any]


def load(results: Path, *files: str) -> Streams:
    """Stops if an exact run has found another optimum than amortix's defaults."""
    paths = (results / f"{name}.json" for name in files)
    streams = [own for path in paths if path.exists() for own in json.loads(path.read_text())["streams"]]
    for stream in streams:
        runs = {own["name"]: own for own in stream.get("peers", [])}
        runs |= {f"{own['split']}, {own['reuse']}": own["cold"] for own in stream.get("cells", [])}
        for name, run in runs.items():
            if run["differing"] and "inexact" not in name and "epsilon" not in name:
                raise SystemExit(f"{stream['stream']}: {name} found another optimum than amortix")
    return {own["stream"]: own for own in streams}


def among(streams: Streams, names: Iterable[str]) -> list[Any]:
    return [streams[name] for name in names]


def peer_of(race: Any, name: str) -> Any:
    return next(own for own in race["peers"] if own["name"] == name)


def time_of(race: Any, name: str) -> float:
    times = peer_of(race, name)["microseconds"]
    return float(statistics.median(times)) if times else math.nan


def against(race: Any, name: str, *, same: bool = False) -> str:
    """A peer's time, and its ratio to amortix's on the whole stream or on the `same` problems."""
    peer, time = peer_of(race, name), time_of(race, name)
    if math.isnan(time):
        return "-"
    ratio = time / (peer["amortix_microseconds"] if same else time_of(race, "amortix"))
    return f"{figure(time)}{'*' if peer['capped'] or peer['refused'] else ''} ({figure(ratio)})"


def start(race: Any) -> tuple[str, float]:
    return f"`{race['stream']}`", time_of(race, "amortix")


def peer_tables(races: Streams) -> None:
    table("sentences", "Stream", "amortix", "Argmax alone", "Argmax, then warm GLPK", "Warm GLPK", *SOLVERS[1:])
    for race in among(races, SENTENCES):
        row(
            *start(race), time_of(race, "argmax alone (inexact)"), *(against(race, own) for own in (SHORTCUT, *SOLVERS))
        )
    table("tails", "Stream", "Problems", "Solver calls", "amortix's 99.9th percentile", "Warm GLPK's median")
    for race in among(races, SENTENCES):
        times = (float(race[key]) for key in ("tail_microseconds", "warm_glpk_median_microseconds"))
        row(start(race)[0], f"{race['problems']:,}", peer_of(race, "amortix")["solver_calls"], *times)
    last = "Gurobi, on the same problems"
    table("compiled", "Stream", "From cold", "Saved, in a batch", "Saved, one by one", "Warm GLPK", *SOLVERS[1:3], last)
    for race in among(races, COMPILED):
        saved = (float(race["compiled"][f"{key}_microseconds"]) for key in ("batch", "single"))
        row(*start(race), *saved, *(against(race, own) for own in SOLVERS[:3]), against(race, "Gurobi", same=True))
    table("hard", "Stream", "amortix", "Warm GLPK", *SOLVERS[1:3], last)
    for race in among(races, HARD):
        row(*start(race), *(against(race, own) for own in SOLVERS[:3]), against(race, "Gurobi", same=True))
    table("rules", "Stream", "amortix", "Argmax, then warm GLPK", "Warm GLPK", *SOLVERS[1:3])
    for race in among(races, RULES + GENERATED_RULES):
        row(*start(race), *(against(race, own) for own in (SHORTCUT, *SOLVERS[:3])))


def single_table(races: Streams) -> None:
    table("single", "Model", "amortix, ms", "GLPK", *SOLVERS[1:])
    for name, race in races.items():
        times = [time_of(race, own) / 1e3 for own in ("amortix", "cold GLPK", *SOLVERS[1:])]
        if not all(map(math.isnan, times[1:])) and times[0] > 1:
            best = min(own for own in times if not math.isnan(own))
            row(f"`{name}`", *(f"**{figure(own)}**" if own == best else own for own in times))


def generated_table(races: Streams) -> None:
    table("generated", "Stream", "amortix", "Warm GLPK, on the same problems")
    for race in races.values():
        row(*start(race), against(race, "warm GLPK", same=True))


def work_of(cell: Any) -> str:
    cold = cell["cold"]
    if not cold["problems"] or (cell["capped"] and cold["problems"] == 1):
        return "-"
    calls, time = cold["solver_calls"] / cold["problems"], 1e6 * cold["seconds"] / cold["problems"]
    return f"{calls:.2f} ({figure(time)}){'*' if cell['capped'] else ''}"


def amortization_tables(studies: Streams) -> None:
    table("amortization", "Stream", "Split", "No reuse", *(f"`{own}`" for own in REUSES[1:-1]), "Diagrams", "Defaults")
    for name, study in studies.items():
        cells = {(own["split"], own["reuse"]): own for own in study["cells"]}
        row(f"`{name}`", "whole", *(work_of(cells["whole", own]) for own in REUSES), work_of(cells["auto", "defaults"]))
        row("", "components", *(work_of(cells["coarse", own]) for own in REUSES), "")
    table("f1", "Stream", "Argmax infeasible", "Part", "Argmax", "Optimum")
    for study in among(studies, SENTENCES):
        cold, share = study["cells"][-1]["cold"], study["argmax_infeasible"] / study["problems"]
        for part, f1 in cold["f1"].items():
            row(f"`{study['stream']}`", f"{share:.0%}", part, f"{cold['argmax_f1'][part]:.1f}", f"{f1:.1f}")


def learning_table(runs: list[Any]) -> None:
    table("learning", "Inference", "Passes", "Seconds", "Solver calls", "Primal")
    for run in runs:
        last = run["passes"][-1]
        row(run["inference"], last["number"], last["seconds"], f"{last['solver_calls']:,}", f"{last['primal']:.3f}")


def printed_rows(report: Path, columns: int) -> list[list[str]]:
    """The rows with so many cells in a report that amortix-bench has printed. Two spaces or more part its cells."""
    rows = (re.split(r"\s{2,}", line.strip()) for line in report.read_text().splitlines())
    return [own for own in rows if len(own) == columns and own[1][0].isdigit()]


def cache_tables(report: Path) -> None:
    rows = {name: (float(a), float(b), ratio) for name, a, b, ratio in printed_rows(report, 4)}
    table("lookups", "A lookup by", "2,500 problems, 100 solutions", "250,000 problems, 10,000 solutions", "Ratio")
    for name in REUSES[1:-1]:
        row(f"`{name}`", *rows.pop(name))
    table("overhead", "Problems, options", "`--reuse none`", "`--reuse auto`", "Ratio")
    for name, figures in rows.items():
        row(name[0].upper() + name[1:], *figures)


def curves(report: Path, columns: int, y: int) -> plots.Curves:
    """For each name in a table's first column, the points that its second column makes with column `y`."""
    lines: plots.Curves = {}
    for own in printed_rows(report, columns):
        lines.setdefault(own[0], []).append((float(own[1].replace(",", "")), float(own[y].replace(",", ""))))
    return lines


def main(results: Path, page: Path, output: Path) -> None:
    races, studies = load(results, "peers", "weighted", "rules"), load(results, "compare")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        peer_tables(races)
        single_table(load(results, "single"))
        generated_table(load(results, "neural", "scaling"))
        amortization_tables(studies)
        if not QUICK:
            cache_tables(results / "caches.txt")
            learning_table(json.loads((results / "learn.json").read_text())["runs"])
    named = re.compile(r"^<!-- (\S+) -->\n+((?:\|.*\n)*)\n*", re.M)
    tables = dict(named.findall(printed.getvalue() + "".join(map(Path.read_text, results.glob("*.md")))))
    if not QUICK and (unmatched := tables.keys() ^ dict(named.findall(page.read_text())).keys()):
        raise SystemExit(f"These tables are in only one of the page and the results: {sorted(unmatched)}")
    output.mkdir(exist_ok=True)
    text = named.sub(lambda own: f"<!-- {own[1]} -->\n\n{tables.get(own[1], own[2])}\n", page.read_text())
    (output / page.name).write_text(text)

    shown = among(races, ("er-conll04-recall", "srl-ewt", "bio-ewt", *RULES[2:], *COMPILED[:2]))
    speeds = {
        race["stream"]: {own: time_of(race, own) for own in ("amortix", SHORTCUT, *SOLVERS[:3])} for race in shown
    }
    plots.speed(speeds, output / "speed.svg")
    plots.amortization(among(studies, ("srl-ewt-recall", *COMPILED[:2], "sweep-lseu")), output / "amortization.svg")
    plots.calibration(json.loads((results / "calibration.json").read_text()), output / "calibration.svg")
    if not QUICK:
        scaling = results / "scaling.txt"
        plots.growth(curves(scaling, columns=6, y=3), curves(scaling, columns=7, y=5), output / "growth.svg")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
