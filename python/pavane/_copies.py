"""Arrays that are copies of a simulation's state."""

from __future__ import annotations

from typing import Any, TypeVar

import numpy as np

Array = TypeVar("Array", bound="np.ndarray[Any, Any]")


def read_only(array: Array) -> Array:
    """`array`, locked so that a change to part of it cannot pass for a change to the simulation."""
    array.setflags(write=False)
    return array.view(_Copy)  # type: ignore[return-value]


class _Copy(np.ndarray):
    """Lets `sim.velocities *= 2` work, by making a new array for the assignment. What is computed from one is plain."""

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **keywords: Any) -> Any:
        out = keywords.pop("out", ())
        if out and not (len(out) == 1 and out[0] is inputs[0] is self and not self.flags.writeable):
            keywords["out"] = tuple(map(_plain, out))
        return getattr(ufunc, method)(*map(_plain, inputs), **{name: _plain(value) for name, value in keywords.items()})

    def __setitem__(self, key: Any, value: Any) -> None:
        if not self.flags.writeable:
            raise ValueError("this array is a read-only copy\n  change a .copy() of it, and assign the whole of that")
        super().__setitem__(key, value)

    def copy(self, order: Any = "C") -> Any:
        return _plain(self).copy(order)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return self.copy().__reduce_ex__(protocol)

    def __repr__(self) -> str:
        return repr(_plain(self))


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, _Copy) else value
