"""The manual's plots."""

from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

#: These are Okabe and Ito's colours, which readers with any kind of colour vision can tell apart.
OURS, *OTHERS = "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00"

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
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=columns)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def duration(microseconds: float, _: object = None) -> str:
    power = int(np.clip(np.log10(microseconds) // 3, 0, 2))
    return f"{microseconds / 1000**power:g} {('µs', 'ms', 's')[power]}"


def speed(streams: dict[str, dict[str, float]], path: Path) -> None:
    """Each stream has the microseconds of amortix, and then those of each peer."""
    figure, axes = plt.subplots(figsize=(7, 3.2))
    for name, colour, marker in zip(next(iter(streams.values())), (OURS, *OTHERS), "osD^v", strict=True):
        axes.plot([own[name] for own in streams.values()], list(streams), marker, color=colour, label=name)
    for line, (ours, *others) in enumerate(map(dict.values, streams.values())):
        best = np.nanmin(others)
        axes.plot([ours, best], [line, line], color="0.75", zorder=0)
        axes.annotate(f"{best / ours:,.0f}× faster", (np.sqrt(ours * best), line - 0.1), ha="center", fontsize=8)
    axes.set(
        xscale="log",
        xlabel="Time to the proven optimum of one problem. Each ratio is to the fastest peer shown.",
        ylim=(len(streams) - 0.5, -0.7),
    )
    axes.xaxis.set_major_formatter(duration)
    save(figure, 5, path)


def amortization(studies: list[Any], path: Path) -> None:
    """A point is the mean over the problems since the last point."""
    lines = {
        ("auto", "defaults"): ("amortix's defaults", OURS),
        ("whole", "none"): ("GLPK, no reuse", OTHERS[0]),
        ("whole", "cone"): ("GLPK behind a cache of whole problems (cone)", OTHERS[1]),
        ("whole", "diagram"): ("Diagrams of whole problems, compiled at once", OTHERS[2]),
    }
    figure, panels = plt.subplots(2, 2, figsize=(7, 5.5))
    for axes, study in zip(panels.flat, studies, strict=False):
        cells = {(own["split"], own["reuse"]): own for own in study["cells"]}
        for key, (label, colour) in lines.items():
            if len(cells[key]["spent"]) < 2:
                continue
            seen, seconds = np.array(cells[key]["spent"]).T
            axes.plot(seen, 1e6 * np.diff(seconds, prepend=0) / np.diff(seen, prepend=0), color=colour, label=label)
            if key[0] == "auto":
                axes.plot(seen, 1e6 * seconds / seen, ":", color=colour, label="The defaults' mean so far")
        axes.set(xscale="log", yscale="log", title=study["stream"])
        axes.yaxis.set_major_formatter(duration)
        axes.xaxis.set_major_formatter("{x:,.0f}")
    figure.supxlabel("k", fontsize=9)
    figure.supylabel("Time for the k-th problem", fontsize=9)
    save(figure, 2, path)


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
