"""Jupyter notebooks, reduced to their code cells. Outputs, prose and metadata are no code."""

import json
import re
from collections.abc import Callable
from typing import Any, NamedTuple

from .endings import ending_of

# Jupyter and Colab write each line of a cell's source on a line of the file, after one like this.
_SOURCE_KEY = re.compile(rb'^( +)"(?:source|input)": [\["]', re.M)
_MAGIC = re.compile(r"^([ \t]*(?:\w+ ?= ?)?)(?:%%?|!)[\w./].*", re.M)
_PYTHON_CELL_MAGICS = ("%%time", "%%capture", "%%prun")


class _Cell(NamedTuple):
    is_code: bool
    text: str


def is_notebook(path: str) -> bool:
    return ending_of(path) == "ipynb"


def code_cells(content: bytes) -> bytes:
    """Give the text of a notebook's code cells, each ending in a line feed. What is no notebook comes back as it is."""
    cells, _ = _read(content)
    if cells is None:
        return content
    return _encoded("".join(f"{cell.text}\n" for cell in cells if cell.is_code and cell.text.strip()))


def source_of(path: str, content: bytes) -> bytes:
    """Give a file's source code: all of it, unless it is a notebook."""
    return code_cells(content) if is_notebook(path) else content


def python_in_place(content: bytes) -> bytes | None:
    """Give the code for a parser, each line where the file has it; None if it is not Python.

    Where the file's lines cannot be told, as in JSON without line breaks, the cells just follow one another.
    """
    cells, language = _read(content) if content.strip() else ([], "python")
    if cells is None or not language.startswith(("python", "ipython")):
        return None
    return _in_place(content, cells, lambda text: "" if _is_foreign(text) else _MAGIC.sub(r"\1...", text))


def code_in_place(content: bytes) -> bytes | None:
    """Give all code cells, in whatever language, placed as by `python_in_place`; None if it is no notebook."""
    cells, _ = _read(content) if content.strip() else ([], "")
    if cells is None:
        return None
    # The sign of a shell command keeps a cell in another language from being read as Python.
    return _in_place(content, cells, lambda text: re.sub(r"(?m)^(?=.)", "!", text) if _is_foreign(text) else text)


def _is_foreign(text: str) -> bool:
    return text.startswith("%%") and not text.startswith(_PYTHON_CELL_MAGICS)


def _in_place(content: bytes, cells: list[_Cell], rewrite: Callable[[str], str]) -> bytes:
    starts = _first_lines(content)
    if len(starts) != len(cells):
        starts = [0] * len(cells)
    lines: list[str] = []
    for cell, start in zip(cells, starts, strict=True):
        if cell.is_code:
            lines += [""] * (start - len(lines))
            lines += rewrite(cell.text).split("\n")
    return _encoded("".join(f"{line}\n" for line in lines))


def _first_lines(content: bytes) -> list[int]:
    """Count the lines above each cell's source."""
    keys = list(_SOURCE_KEY.finditer(content))
    depth = min((len(key[1]) for key in keys), default=0)  # outputs and metadata, further in, can have that key too
    starts, lines, counted = [], 1, 0
    for key in keys:
        if len(key[1]) == depth:
            lines += content.count(b"\n", counted, key.start())
            counted = key.start()
            starts.append(lines)
    return starts


def _read(content: bytes) -> tuple[list[_Cell] | None, str]:
    """Give the cells and the language. A notebook with conflict markers, or a pointer to Git LFS, has no cells."""
    try:
        notebook = json.loads(content)
        sheets = notebook.get("worksheets") or [notebook]  # format 3 has worksheets
        cells = [_cell(cell) for sheet in sheets for cell in sheet["cells"]]
        metadata = notebook.get("metadata") or {}
        language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
        return cells, (language or "python").lower()
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None, ""


def _cell(cell: dict[str, Any]) -> _Cell:
    text = "".join(cell.get("source") or cell.get("input") or "")
    return _Cell(cell["cell_type"] == "code", text.replace("\r\n", "\n").rstrip("\n"))


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
