"""The picture of work against error."""

import re
from io import StringIO
from pathlib import Path

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator

from race import Race, Score, Scores
from report import duration

#: Colours that the colour-blind can tell apart (Okabe & Ito 2008), a marker and a line. Any other method is grey.
STYLES = {
    "Pavane gauss": ("#0072b2", "o", "-"),
    "Pavane leapfrog, order 8": ("#56b4e9", "D", "--"),
    "Pavane leapfrog, order 2": ("#56b4e9", "v", ":"),
    "heyoka": ("#d55e00", "s", "-"),
    "REBOUND IAS15": ("#009e73", "^", "-"),
}
#: A greater error than this says only that the orbit was lost.
WORST = 0.1
COLUMNS = 2


def places(points: list[Score]) -> tuple[list[float], list[float]]:
    return [score.error for score in points], [score.seconds for score in points]


def frontier(points: list[Score]) -> list[Score]:
    """The settings worth choosing: those more accurate than every faster one."""
    kept: list[Score] = []
    for score in sorted(points, key=lambda score: score.seconds):
        if not kept or score.error < kept[-1].error:
            kept.append(score)
    return kept


def panel(axes: Axes, race: Race, scores: Scores) -> None:
    lines: dict[str, list[Score]] = {}
    for score in scores.values():
        if score.error < WORST:
            lines.setdefault(score.solver.method, []).append(score)
    for method, points in lines.items():
        colour, marker, dashes = STYLES.get(method, ("#777777", "x", "-"))
        axes.loglog(*places(frontier(points)), color=colour, marker=marker, ls=dashes, markersize=4, label=method)
        axes.scatter(*places(points), color=colour, marker=marker, s=16)
    axes.set_title(race.title, loc="left")
    axes.set(xlabel=race.measure, ylabel="CPU time")
    axes.xaxis.set_major_locator(LogLocator(base=100))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.0e}".replace("e-0", "e-")))
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 3)))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: duration(value)))
    axes.minorticks_off()
    axes.grid(color="#e6e6e6")
    axes.spines[["top", "right"]].set_visible(False)


def draw(results: list[tuple[Race, Scores]]) -> Figure:
    columns, rows = min(len(results), COLUMNS), -(-len(results) // COLUMNS)
    figure = Figure(figsize=(4.5 * columns, 3.4 * rows + 0.4), facecolor="white")
    figure.set_layout_engine("constrained", w_pad=0.12, h_pad=0.12)
    for place, (race, scores) in enumerate(results, start=1):
        panel(figure.add_subplot(rows, columns, place), race, scores)
    keys = {line.get_label(): line for axes in figure.axes for line in axes.get_lines()}
    handles = [keys.pop(method) for method in STYLES if method in keys] + list(keys.values())
    figure.legend(handles=handles, loc="outside upper center", ncols=3 * columns - 1, frameon=False, fontsize=8.5)
    return figure


def save(figure: Figure, file: Path) -> None:
    """As SVG, with text as text, and the same bytes for the same results."""
    stream = StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "pavane"}):
        figure.savefig(stream, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    text = re.sub(r"font-family: [^;\"]*", "font-family: DejaVu Sans, Verdana, sans-serif", stream.getvalue())
    text = re.sub(r"(\.\d\d)\d+", r"\1", text)
    file.write_text(re.sub(r" *\n *", "\n", text), encoding="utf-8")
