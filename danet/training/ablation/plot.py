"""A study as a figure."""

from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from danet.io.targets import saving
from danet.training.ablation.studies import TITLES, Findings, Study

_LOOKS = (("#0072b2", "o"), ("#e69f00", "s"))


def save_plot(findings: Findings, path: Path) -> None:
    """Each run is a faint mark, and their mean a solid one."""
    variants, conditions = list(findings.scores), list(next(iter(findings.scores.values())))
    scores = 100 * np.array([list(each.values()) for each in findings.scores.values()])
    by_points = findings.study is Study.POINTS
    ticks, series = (conditions, variants) if by_points else (variants, conditions)
    scores = scores if by_points else scores.swapaxes(0, 1)

    figure = Figure((6.4, 4), dpi=130, layout="constrained")
    axes, means = figure.add_subplot(), list[Line2D]()
    style = "" if findings.study is Study.MODULES else "-"
    for number, (runs, (color, marker)) in enumerate(zip(scores, _LOOKS, strict=False)):
        x = np.arange(len(ticks)) + 0.12 * (number - (len(series) - 1) / 2)
        axes.plot(x, runs, marker, color=color, alpha=0.35, markersize=5, markeredgewidth=0)
        means += axes.plot(x, runs.mean(axis=1), marker + style, color=color, markersize=8)
    axes.set_xticks(range(len(ticks)), ticks)
    axes.set(xlim=(-0.5, len(ticks) - 0.5), ylabel=f"Test {findings.measure} (%)")
    title = "Points a shape" if by_points else TITLES[findings.study]
    runs_note = f": {scores.shape[2]} runs each, and their mean" if scores.shape[2] > 1 else ""
    axes.set_title(title + runs_note, loc="left")
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(means, series, loc="outside lower center", ncols=len(series), frameon=False)
    with saving(path, "picture") as draft:
        figure.savefig(draft)
