"""The results as Markdown."""

import platform
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from overheads import program_kind
from race import Race, Score, Scores, match

CLOSING = "<!-- end -->"


def duration(seconds: float) -> str:
    rounded = float(f"{seconds:.3g}")
    unit, size = ("s", 1) if rounded >= 1 else ("ms", 1e-3) if rounded >= 1e-3 else ("µs", 1e-6)
    return f"{rounded / size:.3g} {unit}"


def cells(score: Score) -> list[str]:
    return [duration(score.seconds), f"{score.error:.1e}".replace("e-0", "e-")]


def table(heading: list[str], rows: Iterable[list[str]]) -> str:
    first, *rest = (f"| {' | '.join(row)} |\n" for row in (heading, *rows))
    return first + "|---" * len(heading) + "|\n" + "".join(rest)


def races(results: list[tuple[Race, Scores]]) -> str:
    rows, behind = [], False
    for race, scores in results:
        for place, solver in enumerate(race.peers):
            peer = scores[solver]
            ours = match(race, scores, peer)
            # A fixed step is the problem's, and the same for both codes.
            name = solver.method + (f", `{solver.setting}`" if solver.setting and "dt" not in solver.setting else "")
            setting = "" if ours.solver == race.ours[0] else f" with `{ours.solver.setting}`"
            ratio = f"**{peer.seconds / ours.seconds:.1f}**{setting}" + " †" * (ours.error > peer.error)
            rows.append(["" if place else race.title, name, *cells(peer), *cells(ours), ratio])
            behind |= ours.error > peer.error
    heading = ["problem", "peer", "its time", "its error", "Pavane's time", "Pavane's error", "ratio of times"]
    return table(heading, rows) + "\n† The peer is more accurate than Pavane at any setting tried.\n" * behind


def sums(results: list[tuple[str, list[tuple[str, float, float]]]]) -> str:
    rows = [
        ["" if place else title, code, duration(seconds), f"{error:.1e}".replace("e-0", "e-")]
        for title, scores in results
        for place, (code, seconds, error) in enumerate(scores)
    ]
    return table(["problem", "code", "time", "99% of errors within"], rows)


def calls(results: list[tuple[str, float]]) -> str:
    return table(["call", "wall time"], ([title, duration(seconds)] for title, seconds in results))


def processor() -> str:
    """Its name and its widest vectors, where Linux tells them."""
    file = Path("/proc/cpuinfo")
    lines = file.read_text().splitlines() if file.exists() else []
    facts = {name.strip(): value.strip() for name, _, value in (line.partition(":") for line in lines)}
    widest = [flag.upper() for flag in ("avx512f", "avx2", "sse4_2") if flag in facts.get("flags", "").split()][:1]
    model = [f"{name} {facts[key]}" for name, key in (("family", "cpu family"), ("model", "model")) if key in facts]
    details = ", ".join(model + widest)
    return facts.get("model name", platform.machine()) + (f" ({details})" if details else "")


def conditions() -> str:
    return (
        f"Measured on {processor()} under {platform.system()}, with Python {platform.python_version()},"
        f" NumPy {version('numpy')},\nPavane {version('pavane')}, heyoka {version('heyoka')} and REBOUND"
        f" {version('rebound')}. The command is {program_kind()}.\n"
    )


def rewrite(page: Path, block: str, results: str) -> None:
    opening = f"<!-- generated: {block} -->\n"
    before, rest = page.read_text(encoding="utf-8").split(opening, 1)
    page.write_text(before + opening + results + CLOSING + rest.split(CLOSING, 1)[1], encoding="utf-8")
