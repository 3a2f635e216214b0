"""The manual's plots."""

from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.pyplot as plt
import measure
import numpy as np

#: These are Okabe and Ito's colours, which readers with any kind of colour vision can tell apart.
OURS, *OTHERS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"

SHORT_NAMES = {"argmax, then warm GLPK": "GLPK", "warm GLPK": "GLPK", "Dynamic program": "NumPy"}

#: These are the points of each curve, by its name.
Curves = dict[str, list[tuple[float, float]]]

plt.switch_backend("svg")
plt.rcParams.update(
    {
        "axes.spines.right": False,
        "axes.spines.top": False,
        "axes.titlesize": 10,
        "figure.constrained_layout.use": True,
        "font.size": 9,
        "legend.frameon": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "amortix",
    }
)


def save(figure: Any, columns: int, path: Path) -> None:
    """The panels share a legend of so many columns, unless that is 0."""
    if columns:
        figure.legend(*figure.axes[-1].get_legend_handles_labels(), loc="outside upper center", ncols=columns)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def duration(microseconds: float, _: object = None) -> str:
    power = int(np.clip(np.log10(microseconds) // 3, 0, 2))
    return f"{microseconds / 1000**power:g} {('µs', 'ms', 's')[power]}"


class Standing(NamedTuple):
    """How many times as long as amortix a workload's best peer takes."""

    ratio: float
    peer: str
    was_stopped: bool = False


def ratios(kinds: dict[str, dict[str, Standing]], path: Path) -> None:
    """Each kind of workload has a panel, with a bar that begins at the ratio 1."""
    figure, panels = plt.subplots(1, len(kinds), figsize=(12, 6.5), sharex=True)
    for axes, (title, standings) in zip(panels, kinds.items(), strict=True):
        ranked = sorted(standings.items(), key=lambda item: item[1])
        for line, (_, (ratio, peer, was_stopped)) in enumerate(ranked):
            axes.barh(line, ratio - 1, 0.7, left=1, color=OURS if ratio >= 1 else OTHERS[3])
            label = f" {'>' * was_stopped}{measure.figure(ratio)} {SHORT_NAMES.get(peer, peer)}"
            axes.text(max(ratio, 1), line, label, va="center", fontsize=7)
        axes.set_yticks(range(len(ranked)), [name for name, _ in ranked], fontsize=8)
        axes.axvline(1, color="0.3", linewidth=0.8)
        axes.set(xscale="log", title=title, ylim=(-0.7, len(ranked) - 0.3))
        axes.set_xticks([0.1, 1, 10, 100, 1000], ["0.1", "1", "10", "100", "1,000"])
    panels[0].set_xlim(right=30 * max(own.ratio for kind in kinds.values() for own in kind.values()))
    figure.supxlabel("The best peer's time over amortix's. A bar to the left of 1 is a loss.", fontsize=9)
    save(figure, 0, path)


def closing(run: dict[str, Any], path: Path) -> None:
    """A curve begins with its solver's first answer and bound, and falls to the floor with its proof."""
    floor = 1e-6
    figure, axes = plt.subplots(figsize=(7, 3.2))
    for (name, points), colour in zip(run["curves"].items(), (OURS, *OTHERS), strict=False):
        seconds, score, bound = np.array([own for own in points if np.isfinite(own).all()]).reshape(-1, 3).T
        gaps = np.maximum((bound - score) / abs(bound), floor)
        label = name if len(gaps) else f"{name}, with no answer in {points[-1][0]:.0f} s"
        axes.step(
            seconds, gaps, "o-", where="post", color=colour, label=label, markersize=4, markevery=[0, -1][: len(gaps)]
        )
    axes.set(xscale="log", yscale="log", xlabel=f"Seconds, on a film with {run['variables']:,} variables", ylabel="Gap")
    axes.set_yticks([floor, 1e-4, 1e-2, 1], ["Proven", "0.01%", "1%", "100%"])
    axes.xaxis.set_major_formatter("{x:g}")
    save(figure, 3, path)


def amortization(streams: dict[str, dict[tuple[str, str], Any]], path: Path) -> None:
    """Each stream has its cells by split and reuse. A point is the mean over the problems since the last point."""
    lines = {
        ("auto", "defaults"): ("amortix's defaults", OURS),
        ("whole", "defaults"): ("Only whole problems as classes", OTHERS[1]),
        ("auto", "forgetting"): ("A new solver for each problem", OTHERS[0]),
    }
    figure, panels = plt.subplots(2, 2, figsize=(7, 5))
    for axes, (stream, cells) in zip(panels.flat, streams.items(), strict=False):
        for key, (label, colour) in lines.items():
            if len(cells[key]["spent"]) < 2:
                axes.text(0.98, 0.02, f"{label}: stopped", color=colour, ha="right", transform=axes.transAxes)
                continue
            seen, seconds = np.array(cells[key]["spent"]).T
            axes.plot(seen, 1e6 * np.diff(seconds, prepend=0) / np.diff(seen, prepend=0), color=colour, label=label)
        axes.set(xscale="log", yscale="log", title=stream)
        low, high = np.log10(axes.get_ylim())
        axes.set_ylim(10 ** np.floor(low), 10 ** np.ceil(high))
        axes.yaxis.set_minor_formatter("")
        axes.yaxis.set_major_formatter(duration)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    figure.supxlabel("k", fontsize=9)
    figure.supylabel("Time for the k-th problem", fontsize=9)
    save(figure, 3, path)


def growth(tasks: Curves, transitivity: Curves, path: Path) -> None:
    figure, (left, right) = plt.subplots(1, 2, figsize=(7, 3.2))
    for axes, curves in (left, tasks), (right, transitivity):
        for (name, points), colour in zip(curves.items(), (OURS, *OTHERS), strict=False):
            axes.plot(*zip(*points, strict=True), "o-", color=colour, label=name.capitalize(), markersize=4)
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.legend()
    left.set(title="The built-in tasks", xlabel="Scores of a problem", ylabel="Nanoseconds for a score", ylim=0)
    right.set(title="A transitivity rule", xlabel="Items", ylabel="Time for a problem", yscale="log")
    right.set_xticks([10, 30, 100, 300])
    right.yaxis.set_major_formatter(duration)
    save(figure, 0, path)


def calibration(streams: dict[str, Any], path: Path) -> None:
    figure, panels = plt.subplots(1, len(streams), figsize=(7, 3.6), sharey=True)
    for axes, (title, curves) in zip(panels, streams.items(), strict=True):
        axes.plot([0, 1], [0, 1], color="0.75", label="Perfect calibration")
        for (name, curve), colour in zip(curves.items(), (OTHERS[0], OURS), strict=True):
            axes.plot(curve["claimed"], curve["observed"], "o-", color=colour, label=name.capitalize(), markersize=4)
        brier = "".join(f"\n{name}: {curve['brier']:.3f}" for name, curve in curves.items())
        axes.text(0.03, 0.97, f"Brier score (lower is better){brier}", va="top", fontsize=8)
        axes.set(title=title, xlabel="A label's probability")
    panels[0].set_ylabel("How often it is the gold label")
    save(figure, 3, path)
