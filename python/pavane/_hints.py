"""What was probably meant by an attribute that a simulation does not have."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pavane import _native

#: What other codes and habits call things.
_SYNONYMS = {
    "N": "len(sim)",
    "bodies": "sim[name], sim[index] or list(sim)",
    "calculate_energy": "sim.energy()",
    "com": "sim.barycentre()",
    "barycenter": "sim.barycentre()",
    "integrate": "sim.run(until=...)",
    "move_to_barycenter": "sim.move_to_barycentre()",
    "move_to_com": "sim.move_to_barycentre()",
    "particles": "sim[name], sim[index] or list(sim)",
    "save_to_file": "sim.save(file)",
    "t": "sim.time",
}

_SETTINGS = frozenset(keyword for _, keyword in _native.keywords())


def _missing(owner: object, name: str, advice: str | None) -> AttributeError:
    if advice is None and not name.startswith("_"):
        import difflib

        near = difflib.get_close_matches(name, [known for known in dir(owner) if not known.startswith("_")], n=1)
        advice = near and f"did you mean `{near[0]}`?" or None
    # With its `name` and `obj`, Python would add a guess of its own.
    return AttributeError(f"a simulation has no attribute `{name}`" + (f"\n  {advice}" if advice else ""), name="")


class Strict:
    """Refuses an attribute that does not exist, and says what to write."""

    __slots__ = ()

    # A type checker would take these to allow any attribute.
    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> object:
            if name in _SETTINGS:
                raise _missing(self, name, f'if it has been set, it is sim.settings["{name}"]')
            raise _missing(self, name, f"use {_SYNONYMS[name]}" if name in _SYNONYMS else None)

        def __setattr__(self, name: str, value: object) -> None:
            if name in _SETTINGS:
                advice = "give them when you make it" if name == "units" else f"use sim.set({name}=...)"
                raise AttributeError(f"`{name}` is a setting, and cannot be assigned to\n  {advice}")
            if not hasattr(type(self), name) and not hasattr(self, "__dict__"):
                raise _missing(self, name, f"use {_SYNONYMS[name]}" if name in _SYNONYMS else None)
            object.__setattr__(self, name, value)
