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

import numpy as np
import plots
from measure import QUICK, figure, row, table

SENTENCES = ("er-conll04", "er-conll04-recall", "srl-ewt", "srl-ewt-recall", "bio-ewt")
RULES = ("er-as-rules", "srl-as-rules", "temporal-matres", "functions-yeast", "beliefs")
GENERATED_RULES = ("event-orders", "hierarchy", "noisy-hierarchy", "clauses")
COMPILED = ("knapsack-energy", "path-grid", "blocks-p0033")
HARD = ("schedule-energy", "sweep-lseu", "er-dense", "assignments", "schedules")
STREAMS = SENTENCES + RULES + GENERATED_RULES + COMPILED + HARD
SAVINGS = ("vans", "corrections", "knapsack-energy", "sweep-lseu")
REUSING = ("er-conll04-recall", "srl-ewt-recall", "bio-ewt", "blocks-p0033", "sweep-lseu")
PEERS = ("argmax, then warm GLPK", "warm GLPK", "Gurobi", "HiGHS", "CP-SAT")
CONDITIONS = ("dominance", "cone", "dominated-cone", "margin")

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


def ratio(race: Any, name: str, *, same: bool = False) -> float:
    """A peer's time over amortix's, on the whole stream or on the `same` problems that the peer got."""
    time = time_of(race, name)
    if math.isnan(time):
        return time
    return time / float(peer_of(race, name)["amortix_microseconds"] if same else time_of(race, "amortix"))


def against(race: Any, name: str, *, same: bool = False) -> str:
    peer = peer_of(race, name)
    is_partial = peer["microseconds"] and (peer["capped"] or peer["refused"])
    return figure(ratio(race, name, same=same)) + ("*" if is_partial else "")


def closest(race: Any) -> tuple[float, str]:
    """The least ratio of any peer, by either measure, and that peer. Its name is empty if none has answered."""
    ratios = ((ratio(race, name, same=same), name) for name in PEERS for same in (False, True))
    return min((own for own in ratios if not math.isnan(own[0])), default=(math.nan, ""))


def start(race: Any) -> tuple[str, float]:
    return f"`{race['stream']}`", time_of(race, "amortix")


def peer_tables(races: Streams) -> None:
    table("streams", "Stream", "amortix, µs", "Argmax, then GLPK", "Warm GLPK", *PEERS[2:], "Least")
    for race in among(races, STREAMS):
        row(*start(race), *(against(race, own) for own in PEERS), closest(race)[0])
    table("tails", "Stream", "Argmax alone", "amortix's 99.9th percentile", "Warm GLPK's median")
    for race in among(races, SENTENCES):
        times = (float(race[key]) for key in ("tail_microseconds", "warm_glpk_median_microseconds"))
        row(start(race)[0], time_of(race, "argmax alone (inexact)"), *times)
    table("compiled", "Stream", "From cold", "Saved, in a batch", "Saved, one by one")
    for race in among(races, COMPILED):
        row(*start(race), *(float(race["compiled"][f"{key}_microseconds"]) for key in ("batch", "single")))


def generated_table(races: Streams) -> None:
    table("generated", "Stream", "amortix, µs", "Warm GLPK")
    for race in races.values():
        row(*start(race), against(race, "warm GLPK", same=True))


def cells_of(study: Any) -> dict[tuple[str, str], Any]:
    return {(own["split"], own["reuse"]): own for own in study["cells"]}


def calls_of(cell: Any) -> str:
    cold = cell["cold"]
    if not cold["problems"] or (cell["capped"] and cold["problems"] == 1):
        return "-"
    calls, time = cold["solver_calls"] / cold["problems"], 1e6 * cold["seconds"] / cold["problems"]
    return f"{calls:.2f} ({figure(time)}){'*' if cell['capped'] else ''}"


def means_by_position(cell: Any) -> list[float | str]:
    """The mean microseconds of the first problem, of the next 9, of the next 90, and of the rest."""
    seen, seconds = np.array([(0, 0), *cell["spent"]]).T
    if cell["capped"] and seen[-1] == 1:
        return [f">{figure(1e6 * seconds[-1])}", "-", "-", "-"]
    ends = np.minimum([0, 1, 10, 100, seen[-1]], seen[-1])
    with np.errstate(invalid="ignore"):
        means = 1e6 * np.diff(np.interp(ends, seen, seconds)) / np.diff(ends)
    return [*means[:-1], figure(means[-1]) + "*" * (cell["capped"] and seen[-1] > 100)]


def amortization_tables(studies: Streams) -> None:
    table("savings", "Stream", "Classes", "Forgetting", "Problem 1", "2 to 10", "11 to 100", "Later")
    for name in SAVINGS:
        cells = cells_of(studies[name])
        forgetting = cells["auto", "forgetting"]
        mean = figure(1e6 * forgetting["cold"]["seconds"] / forgetting["cold"]["problems"]) + "*" * forgetting["capped"]
        row(f"`{name}`", "components", mean, *means_by_position(cells["auto", "defaults"]))
        row("", "whole", "", *means_by_position(cells["whole", "defaults"]))
    table("amortization", "Stream", "Classes", "No reuse", *(f"`{own}`" for own in CONDITIONS))
    for name in REUSING:
        cells = cells_of(studies[name])
        for title, classes, split in (f"`{name}`", "whole", "whole"), ("", "components", "coarse"):
            row(title, classes, *(calls_of(cells[split, own]) for own in ("none", *CONDITIONS)))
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
    rows = {name: (float(a), float(b)) for name, a, b, _ in printed_rows(report, 4)}
    table("lookups", "A lookup by", "2,500 problems, 100 solutions", "250,000 problems, 10,000 solutions")
    for name in CONDITIONS:
        row(f"`{name}`", *rows.pop(name))
    table("overhead", "Problems, options", "`--reuse none`", "`--reuse auto`")
    for name, figures in rows.items():
        row(name[0].upper() + name[1:], *figures)


def curves(report: Path, columns: int, y: int) -> plots.Curves:
    """For each name in a table's first column, the points that its second column makes with column `y`."""
    lines: plots.Curves = {}
    for own in printed_rows(report, columns):
        lines.setdefault(own[0], []).append((float(own[1].replace(",", "")), float(own[y].replace(",", ""))))
    return lines


def standings(races: Streams, tables: dict[str, str]) -> dict[str, dict[str, plots.Standing]]:
    """Every workload's ratio to its best peer. A stream that a specialist has run too gets the smaller ratio."""

    def lines(name: str) -> list[list[str]]:
        return [
            [cell.strip(" ").replace("`", "") for cell in own.split("|")[1:-1]] for own in tables[name].splitlines()
        ]

    def standing(cell: str, peer: str) -> plots.Standing:
        return plots.Standing(float(cell.lstrip(">").replace(",", "")), peer, cell.startswith(">"))

    def best_of_each(*names: str) -> dict[str, plots.Standing]:
        return {
            job: min(standing(cell, peer) for cell, peer in zip(cells, header[2:], strict=True) if cell)
            for header, _, *rows in map(lines, names)
            for job, _, *cells in rows
        }

    streams = {name: plots.Standing(*closest(races[name])) for name in STREAMS if closest(races[name])[1]}
    for job, _, peer, cell in lines("specialists")[2:] + lines("structures")[2:]:
        if cell != "-":
            streams[job] = min(standing(cell, peer), streams.get(job, standing(cell, peer)))
    return {
        "Streams and structures": streams,
        "Jobs": best_of_each("jobs", "sequences"),
        "Files": best_of_each("files"),
    }


def main(results: Path, page: Path, output: Path) -> None:
    races, studies = load(results, "peers", "weighted", "rules"), load(results, "compare", "savings", "f1")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        peer_tables(races)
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

    plots.ratios(standings(races, tables), output / "ratios.svg")
    plots.closing(json.loads((results / "closing.json").read_text()), output / "closing.svg")
    plots.amortization({name: cells_of(studies[name]) for name in SAVINGS}, output / "amortization.svg")
    plots.calibration(json.loads((results / "calibration.json").read_text()), output / "calibration.svg")
    if not QUICK:
        scaling = results / "scaling.txt"
        plots.growth(curves(scaling, columns=6, y=3), curves(scaling, columns=7, y=5), output / "growth.svg")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
