"""The code in the docstrings and in the manual runs, and prints what it says."""

import doctest
import importlib
import pathlib
import pkgutil
import re

import matplotlib
import numpy as np
import pytest

import pavane

ROOT = pathlib.Path(__file__).resolve().parents[2]
MODULES = [f"pavane.{module.name}" for module in pkgutil.iter_modules(pavane.__path__) if module.name[0] != "_"]


@pytest.mark.parametrize("module", ["pavane", *MODULES])
def test_docstrings(module):
    assert not doctest.testmod(importlib.import_module(module), extraglobs={"np": np, "pavane": pavane}).failed


@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/python.md", "docs/analysis.md"])
def test_pages(page, capsys, command):
    """A `python` block prints the `text` block that follows it. The tutorial's `pavane` commands run too."""
    matplotlib.use("agg")
    blocks, names = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / page).read_text("utf-8"), re.DOTALL | re.MULTILINE), {}
    assert any(language == "python" for language, _ in blocks)
    for (language, code), (next_language, printed) in zip(blocks, [*blocks[1:], ("", "")], strict=True):
        if language == "python":
            exec(code, names)  # noqa: S102
            output = capsys.readouterr().out
            assert next_language != "text" or output == printed
        elif language == "sh" and "tutorial" in page:
            for line in re.findall(r"^pavane ([^#\n]*)", code, re.MULTILINE):
                command(*line.split())
