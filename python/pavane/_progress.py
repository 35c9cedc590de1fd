"""A progress bar for a terminal or a notebook."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING, Any

from pavane.errors import InputError

if TYPE_CHECKING:
    from pavane._types import Progress

_FIRST_DRAWN = 1.0
_REDRAWN = 0.2
_WIDTH = 20


class Display:
    """Shows the news of one call, once that has lasted long enough to need it."""

    __slots__ = ("_choice", "_due", "_length", "_output")

    def __init__(self, choice: Progress) -> None:
        if not (choice is None or choice is True or choice is False or callable(choice)):
            raise InputError(f"`progress` must be True, False or a function, not {choice!r}")
        self._choice = choice
        self._due = 0.0
        self._length = 0
        self._output: Any = None

    def __call__(self, share: float, news: str) -> None:
        if callable(self._choice):
            self._choice(share, news)
            return
        now = time.monotonic()
        self._due = self._due or now + _FIRST_DRAWN
        if now < self._due or not (self._choice or self._choice is None and _is_watched()):
            return
        self._due = now + _REDRAWN
        done = int(share * _WIDTH)
        if _in_notebook():
            self._show(f"{'█' * done}{'░' * (_WIDTH - done)} {share:4.0%}  {news}")
        else:
            import shutil

            # A line that wraps cannot be written over.
            self._write(f"[{'#' * done:-<{_WIDTH}}] {share:4.0%}  {news}"[: shutil.get_terminal_size().columns - 1])

    def close(self) -> None:
        """Takes the bar away."""
        if self._length:
            self._write("")
        elif self._output is not None:
            self._show("")

    def _write(self, line: str) -> None:
        print(f"\r{line:{self._length}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._length = len(line)

    def _show(self, line: str) -> None:
        if self._output is None:
            self._output = sys.modules["IPython.display"].display({"text/plain": line}, raw=True, display_id=True)
        else:
            self._output.update({"text/plain": line}, raw=True)


def _in_notebook() -> bool:
    shell = sys.modules["IPython"].get_ipython() if "IPython.display" in sys.modules else None
    return hasattr(shell, "kernel")


def _is_watched() -> bool:
    """Whether someone would see a bar, and only this one: those of workers would overwrite one another."""
    import threading

    processes = sys.modules.get("multiprocessing")
    is_worker = threading.current_thread() is not threading.main_thread() or processes and processes.parent_process()
    return not is_worker and (_in_notebook() or sys.stderr is not None and sys.stderr.isatty())
