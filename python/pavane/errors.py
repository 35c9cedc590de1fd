"""What Pavane raises, and what it warns of."""

from __future__ import annotations

import re
import sys
import warnings
from collections.abc import Iterable
from typing import Any

from pavane import _native


class InputError(ValueError):
    """The input was refused, and nothing was changed."""


class UnknownKeywordError(InputError, TypeError):
    """A keyword is misspelt."""


class UnknownBodyError(InputError, KeyError, IndexError):
    """No body has this name or this index."""

    def __str__(self) -> str:
        # A KeyError would put the message in quotes.
        return str(self.args[0])


class RunError(RuntimeError):
    """A run cannot go on. The simulation holds its last good state, and `result` what was kept until then."""

    result: Any = None


class PavaneWarning(UserWarning):
    """A result may be inaccurate, or an input may not have been read as you meant."""


def warn(messages: Iterable[str]) -> None:
    """Warns at the line that called into this package."""
    for message in messages:
        level, frame = 1, sys._getframe()
        while frame.f_back and frame.f_globals.get("__package__") == "pavane":
            level, frame = level + 1, frame.f_back
        warnings.warn(as_keywords(message), PavaneWarning, stacklevel=level)


_KEYWORDS = dict(_native.keywords())
_OF_PLOTS = ("body", "around", "of", "count")
_FLAGS = "|".join(word.replace("_", "-") for word in (*_KEYWORDS.values(), "out", "overwrite", *_OF_PLOTS))
_FLAG = rf"(?<=[ ])--({_FLAGS})\b(?![-=])(?: (?!(?:and|in|or|replaces|to|with)\b)([\w.+-]+(?:,\w+)*|\"[^\"]*\"))?"


def as_keywords(message: str) -> str:
    """A message with its advice spelt for Python: `--dt 0.1` becomes `dt=0.1`."""

    def keyword(flag: re.Match[str]) -> str:
        name, value = flag[1].replace("-", "_"), flag[2]
        if value is None:
            return f"`{name}`"
        return f"{name}={value}" if value[0] in '0123456789"' else f'{name}="{value}"'

    def line(text: str) -> str:
        text = re.sub(r"`--set ([\w.]+)=`", lambda removal: f"{_KEYWORDS.get(removal[1], removal[1])}=None", text)
        text = text.replace("`pavane examples`", "pavane.examples()")
        return re.sub(_FLAG, keyword, text)

    # The place of a fault quotes the user's own text.
    return "\n".join(text if text.startswith(("  in ", "    | ")) else line(text) for text in message.split("\n"))
