"""From what users pass, Astropy quantities included, to what the native module takes."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from pavane import _native
from pavane.errors import InputError

if TYPE_CHECKING:
    from pavane._types import Floats, Path, Units

#: No setting nests deeper, and a list that holds itself would never end.
_DEEPEST = 4

_NUMBERS = (float, int, np.floating, np.integer)


def plain(name: str, value: Any, depth: int = 0) -> Any:
    """The `value` given for `name`, as a float, text, or a list or a dict of those."""
    if type(value) is float or isinstance(value, str):
        return value
    if type(value) is int:
        return str(value) if value.bit_length() < 1024 else "inf"
    if depth > _DEEPEST:
        raise InputError(f"`{name}` is nested too deeply")
    if isinstance(value, (list, tuple, range)):
        return [plain(name, item, depth + 1) for item in value]
    if isinstance(value, Mapping):
        return {str(key): plain(key, item, depth + 1) for key, item in value.items() if item is not None}
    if isinstance(value, (bool, np.bool_)):
        return "true" if value else "false"
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "__array__"):
        array, unit = _array_and_unit(name, value)
        if array.dtype.kind in "biufOU":
            array = array.astype(float) if array.dtype.kind == "f" else array
            return plain(name, _with_unit(array.tolist(), unit), depth + 1)
    elif hasattr(value, "__float__") and not isinstance(value, complex):
        return float(value)
    kind = getattr(value, "dtype", type(value).__name__)
    raise InputError(f"`{name}` cannot be {kind}\n  give a number, text, a quantity, or a list of those")


def path(value: Path) -> str:
    """The name of a file or a folder, in which ~ is the home folder."""
    return os.path.expanduser(value)


def _with_unit(values: Any, unit: str) -> Any:
    if not unit:
        return values
    return [_with_unit(value, unit) for value in values] if isinstance(values, list) else f"{values!r} {unit}"


def _array_and_unit(name: str, value: Any) -> tuple[np.ndarray[Any, Any], str]:
    """The numbers of `value`, and their unit as Pavane reads one, or "" if they have none."""
    if isinstance(mask := getattr(value, "mask", None), (np.ndarray, np.bool_)) and mask.any():
        raise InputError(f"`{name}` has masked values\n  fill them, or leave those bodies out")
    unit = getattr(value, "unit", None)
    if not hasattr(unit, "bases"):
        foreign = str(unit if hasattr(unit, "decompose") else getattr(value, "units", ""))
        if foreign not in ("", "dimensionless", "NoUnit()"):
            raise InputError(
                f"`{name}` has the unit {foreign}, and only Astropy's linear units are understood\n"
                "  give plain numbers in the units of the run, or an Astropy quantity"
            )
        return np.asarray(value), ""
    assert unit is not None
    if unit.physical_type == "angle":
        return np.asarray(value) * unit.to("deg"), "deg"
    # By size and not by name, since Astropy has more names than we do, and tells some apart by their case.
    base = unit.decompose()
    factors = " ".join(f"{part}^{power}" for part, power in zip(base.bases, base.powers, strict=True))
    if not factors:
        return np.asarray(value) * base.scale, ""
    return np.asarray(value), f"({float(base.scale)!r} {factors})".replace("^1 ", " ").replace("^1)", ")")


def _is_bare(rows: Sequence[Any]) -> bool:
    """Whether nested lists hold only numbers and plain arrays. NumPy would drop any other's unit or mask."""
    for _ in range(_DEEPEST):
        kinds = {kind for kind in set(map(type, rows)) if kind is not np.ndarray and not issubclass(kind, _NUMBERS)}
        if not kinds or not kinds <= {list, tuple}:
            return not kinds
        rows = [item for row in rows if type(row) in kinds for item in row]
    return True


def settings(keywords: Mapping[str, Any]) -> list[tuple[str, Any]]:
    """Keywords and their plain values, in order, with those under `set` last. `None` removes a setting."""
    given = {**keywords, **(keywords.get("set") or {})}
    given.pop("set", None)
    if isinstance(units := given.get("units"), Mapping):
        given["units"] = {kind: str(unit) for kind, unit in units.items()}
    elif isinstance(units, (list, tuple)):
        given["units"] = [str(unit) for unit in units]
    # `columns` describes the table that `add` names.
    names = sorted(given, key=lambda name: name != "add")
    absent = {name for name in ("add", "columns") if given.get(name) is None}
    return [(name, None if given[name] is None else plain(name, given[name])) for name in names if name not in absent]


def floats(name: str, value: Any, units: Units | None) -> Floats:
    """The column `name` as a C-ordered array of floats in `units`. It may be the caller's own."""
    if type(value) is np.ndarray and value.dtype == np.float64 and value.flags.c_contiguous and value.flags.aligned:
        return value
    if isinstance(value, str):
        return np.array(_native.measure(name, value, units))
    try:
        if isinstance(value, (list, tuple)) and not _is_bare(value):
            return np.array([floats(name, row, units) for row in value])
        array, unit = _array_and_unit(name, value)
        if array.dtype.kind in "OU" and array.ndim:
            return floats(name, _with_unit(array.tolist(), unit), units)
        if array.dtype.kind not in "biufO":
            raise TypeError(f"it holds {array.dtype.name}")
        array = np.require(array, np.float64, ["C", "ALIGNED"])
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError, RecursionError) as error:
        raise InputError(f"`{name}` must be an array of real numbers: {error}") from None
    return np.asarray(array * _native.measure(name, f"1 {unit}", units)) if unit else array


def vectors(name: str, value: Any, units: Units | None, axes: tuple[str, ...] = ("N",)) -> Floats:
    """The same with these leading `axes` and a last one of 3. One of 2 lies in the x-y plane."""
    array = floats(name, value, units)
    if array.shape == (0,) and len(axes) == 1:
        return array.reshape(0, 3)
    if array.ndim != len(axes) + 1 or array.shape[-1] not in (2, 3):
        hint = "\n  transpose it" if array.ndim == len(axes) + 1 == 2 and len(array) in (2, 3) else ""
        raise InputError(f"`{name}` must have the shape ({', '.join(axes)}, 3), not {array.shape}{hint}")
    return array if array.shape[-1] == 3 else np.concatenate([array, np.zeros((*array.shape[:-1], 1))], axis=-1)


def scalars(name: str, value: Any, units: Units | None, shape: tuple[int, ...]) -> Floats:
    """The same with this `shape`, over whose leading axes a lower array or one number is repeated."""
    array = floats(name, value, units)
    if array.shape != shape[len(shape) - array.ndim :] or array.ndim > len(shape):
        raise InputError(
            f"`{name}` has the shape {array.shape}, but there are {shape[-1]} bodies\n"
            "  give one number for each body, or one for all"
        )
    return array if array.shape == shape else np.ascontiguousarray(np.broadcast_to(array, shape))


def members(columns: Mapping[str, Any], units: Units | None) -> list[Floats]:
    """Columns of vectors as (members, N, 3) arrays. One that is (N, 3) serves every member."""
    arrays = {name: floats(name, value, units) for name, value in columns.items()}
    is_shared = any(array.ndim == 3 for array in arrays.values())
    shaped = [
        vectors(name, array, units, ("N",) if array.ndim == 2 and is_shared else ("members", "N"))
        for name, array in arrays.items()
    ]
    shape = max((array.shape for array in shaped), key=len)
    if any(array.shape not in (shape, shape[1:]) for array in shaped):
        shapes = " and ".join(f"`{name}` is {array.shape}" for name, array in arrays.items())
        raise InputError(f"the shapes differ: {shapes}\n  give both as (members, N, 3)")
    return [np.ascontiguousarray(np.broadcast_to(array, shape)) for array in shaped]
