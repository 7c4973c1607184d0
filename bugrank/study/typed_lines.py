"""From PATH:LINE, PATH:LINE-LINE or a function's name, as the user typed it, to lines of a file as it is now."""

from __future__ import annotations

import difflib
import re
from typing import TYPE_CHECKING, NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.wording import count, valid_text, without_parameters
from bugrank.extractors.endings import is_source
from bugrank.study.current_files import files_with, read_current
from bugrank.study.study import Study
from bugrank.study.typed_paths import find_path, is_or_was_a_path, resolve_path

if TYPE_CHECKING:
    from bugrank.extractors.code import Unit

# A compiler adds a column, grep a colon, and a forge writes #L7-L9.
_LINES = re.compile(r"(?::\s*|#)L?(\d{1,9})(?:\s*(?:[-–,]|\.\.)\s*L?(\d{1,9})|:\d+)?:?\s*", re.ASCII)
_NAME = re.compile(r"[^\W\d][\w$]*(?:(?:\.|::|#)[\w$]+)*[!?]?(?:\(\))?")
_OFFERED, _MOST_FILES_PARSED = 3, 200


class AskedLines(NamedTuple):
    path: str
    content: bytes  # in the work tree, unless a revision was named
    line: int
    end_line: int
    name: str | None = None  # of the function or class that was asked for


def asked_lines(study: Study, text: str) -> AskedLines | None:
    """Read what follows a path. None if the text is a path itself, with a colon in it or not, or names nothing."""
    if find_path(study, text):
        return None
    marks = [mark.start() for mark in re.finditer("[:#]", text)]
    for at in reversed(marks):
        if path := find_path(study, text[:at], or_new=True):
            return _within(study, path, text[at:])
    may_be_name = _NAME.fullmatch(text) and not is_source(text) and not is_or_was_a_path(study, text)
    if may_be_name and (found := _function_anywhere(study, text)):
        return found
    for at in marks:
        if _LINES.fullmatch(text, at) or _NAME.fullmatch(text[at:].lstrip(":#")):
            resolve_path(study, text[:at])  # says why there is no such file
    return None


def _within(study: Study, path: str, rest: str) -> AskedLines:
    shown, content = valid_text(path), read_current(study, path)
    if content is None:
        if study.on_work_tree:
            raise BugrankError(f"the work tree has no readable file {shown}. To see it as committed, pass --rev HEAD.")
        raise BugrankError(f"{shown} is too large to read, or the clone lacks it. Clone without --filter.")
    if numbers := _LINES.fullmatch(rest):
        line, end_line = int(numbers[1]), int(numbers[2] or numbers[1])
        size = content.count(b"\n") + (not content.endswith(b"\n") and bool(content))
        if end_line < line:
            raise BugrankError(f"the lines {line}-{end_line} run backwards. Give {shown}:{end_line}-{line}.")
        if line < 1 or end_line > size:
            remedy = f"Give lines from 1 to {size}." if size else "Leave out the line."
            raise BugrankError(f"{shown} has {count(size, 'line')}, and no line {end_line if line else 0}. {remedy}")
        return AskedLines(path, content, line, end_line)
    name = rest.lstrip(":#").strip()
    if not re.match(r"[^\d\s+-]", name):
        raise BugrankError(
            f"{valid_text(rest)!r} is no line. Give {shown}:LINE, {shown}:LINE-LINE or {shown}:FUNCTION."
        )
    units = _units(path, content)
    if found := _one_of([(path, content, unit) for unit in _named(units, name)], name):
        return found
    near = difflib.get_close_matches(name, {_parts(unit.name)[-1] for unit in units}, _OFFERED)
    remedy = f"Did you mean {' or '.join(near)}?" if near else f"Give its lines, as in {shown}:1-9."
    raise BugrankError(f"found no function or class named {valid_text(name)} in {shown}. {remedy}")


def _function_anywhere(study: Study, name: str) -> AskedLines | None:
    from bugrank.miners.history.roles import Role

    roles = study.history.role_rules
    paths = [
        path for path in files_with(study.repository, study.revision, _parts(name)) if roles.of(path) is Role.PRODUCT
    ]
    if len(paths) > _MOST_FILES_PARSED:
        raise BugrankError(f"{len(paths):,} files mention {name}. Name the one that defines it, as in PATH:{name}.")
    contents = {path: read_current(study, path) or b"" for path in paths}
    found = [
        (path, content, unit) for path, content in contents.items() for unit in _named(_units(path, content), name)
    ]
    return _one_of(found, name)


def _units(path: str, content: bytes) -> list[Unit]:
    from bugrank.extractors.code import outline

    found = outline(path, content)
    return [*found.functions, *found.classes]


def _named(units: list[Unit], name: str) -> list[Unit]:
    """Find units by their whole name, or else by its end: `total` for `Cart.total`."""
    parts = _parts(name)
    whole = [unit for unit in units if unit.name == name] or [unit for unit in units if _parts(unit.base_name) == parts]
    return whole or [unit for unit in units if _parts(unit.base_name)[-len(parts) :] == parts]


def _parts(name: str) -> list[str]:
    return re.split(r"\.|::|#", without_parameters(name))


def _one_of(found: list[tuple[str, bytes, Unit]], name: str) -> AskedLines | None:
    if len(found) > 1:
        offers = [f"{valid_text(path)}:{unit.line}-{unit.end_line} ({unit.name})" for path, _, unit in found[:_OFFERED]]
        more = ", ..." if len(found) > _OFFERED else ""
        raise BugrankError(
            f"{len(found):,} definitions are named {name}. Give one by its lines: {', '.join(offers)}{more}"
        )
    return next((AskedLines(path, content, unit.line, unit.end_line, unit.name) for path, content, unit in found), None)
