"""Bodies as tables: for pandas, and for the eye."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas

    from pavane._native import _Row
    from pavane._types import Floats, Units

#: Only so many bodies are listed in a `repr`.
LISTED = 10


def motion(positions: Floats, velocities: Floats) -> dict[str, Floats]:
    """The columns x to vz of two (N, 3) arrays."""
    return dict(zip(("x", "y", "z", "vx", "vy", "vz"), (*positions.T, *velocities.T), strict=True))


def data_frame(columns: Mapping[str, Any], units: Units | None) -> pandas.DataFrame:
    try:
        import pandas
    except ImportError as error:
        raise ImportError("to_pandas needs pandas: pip install pandas") from error
    table = pandas.DataFrame(columns)
    table.attrs["units"] = units
    return table


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"


def time_unit(units: Units | None) -> str:
    return f" {units[1]}" if units else ""


def listing(rows: Iterable[_Row], total: int) -> str:
    """Lines for some `rows` of a `total`, each after a newline."""
    table = [["", "name", "mass", "x", "y", "z", "vx", "vy", "vz"]]
    for index, (_, name, mass, _, position, velocity, _) in enumerate(rows):
        # A name may come from a file, and must not command the terminal.
        name = "".join(letter if letter.isprintable() else " " for letter in name[:24])
        table.append([str(index), name, *(f"{number:.5g}" for number in (mass, *position, *velocity))])
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = [
        "  ".join(cell.ljust(widths[1]) if place == 1 else cell.rjust(widths[place]) for place, cell in enumerate(row))
        for row in table
    ]
    more = [f"and {total - len(table) + 1:,} more"] if total >= len(table) else []
    return "".join(f"\n  {line}" for line in lines + more) if total else ""
