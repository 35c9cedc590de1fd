"""The ways to name bodies, among those of a simulation or of a result."""

from __future__ import annotations

import operator
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from pavane.body import Body
from pavane.errors import InputError, UnknownBodyError

if TYPE_CHECKING:
    from pavane._native import Cast, Core, _Pick
    from pavane._types import BodyKey, BodyKeys


def with_names(keys: Mapping[str, Any]) -> dict[str, Any]:
    """The `keys` of a model, with the name of each body in its place, since a swarm records its hosts by name."""

    def name(value: Any) -> Any:
        if isinstance(value, Body) and not value.name:
            raise InputError("this body has no name, and a swarm needs one to be placed by\n  give it one")
        return value.name if isinstance(value, Body) else value

    return {key: [*map(name, it)] if isinstance(it, (list, tuple)) else name(it) for key, it in keys.items()}


class Among(NamedTuple):
    """Some bodies, and the token of the simulation whose ids they have, if that is known."""

    bodies: Core | Cast
    token: object

    def one(self, body: BodyKey) -> _Pick:
        """One body, as the native module takes it."""
        if isinstance(body, str):
            return body
        if isinstance(body, Body):
            if body._sim._token is self.token:
                return (body.id,)
            # In another simulation its id may be another body's.
            if not body.name:
                raise UnknownBodyError("this body is another simulation's, and has no name\n  pick it by its index")
            return body.name
        if isinstance(body, (bool, np.bool_)) or not hasattr(body, "__index__") or getattr(body, "shape", None):
            raise InputError(f"a body is picked by its name or its index, not by {type(body).__name__}")
        index, count = operator.index(body), len(self.bodies)
        if not -count <= index < count:
            raise UnknownBodyError(f"there is no body at index {index}\n  there are {count}, counted from 0")
        return index % count

    def several(self, bodies: BodyKeys | None) -> list[_Pick]:
        """The same for none, one, a slice, a mask with a value for each, or any list of those."""
        if bodies is None:
            return []
        if isinstance(bodies, slice):
            return list(range(len(self.bodies))[bodies])
        if isinstance(bodies, str) or not isinstance(bodies, Iterable) or getattr(bodies, "ndim", 1) == 0:
            return [self.one(bodies)]  # type: ignore[arg-type]
        items: list[Any] = bodies.tolist() if isinstance(bodies, np.ndarray) else list(bodies)
        if items and all(isinstance(item, (bool, np.bool_)) for item in items):
            if len(items) != len(self.bodies):
                raise InputError(f"the mask has {len(items)} values, but there are {len(self.bodies)} bodies")
            return [index for index, chosen in enumerate(items) if chosen]
        nested = (np.ndarray, slice)
        return [one for item in items for one in (self.several(item) if isinstance(item, nested) else [self.one(item)])]

    def only(self, bodies: BodyKeys) -> Any:
        """Bodies and groups as the setting `only` takes them: by names, and by ids that no name can be taken for."""
        if isinstance(bodies, str):
            return bodies
        return [body if isinstance(body, str) else f"#{self.bodies.row(body)[0]}" for body in self.several(bodies)]
