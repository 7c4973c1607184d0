"""The definitions of a file, found by the kind and the indentation of its lines. It needs no parser and no text."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from .comments import IN_COMMENT
from .endings import Dialect
from .kinds import Kind, has_only_definitions

FILE = -1  # stands for the head of the whole file, which holds whatever no definition does
_ANYWHERE = 1000  # the level of a line whose indentation says nothing


class CodeLines(NamedTuple):
    """A file's lines of code, without the blank ones and the comments."""

    key: np.ndarray
    kind: np.ndarray
    indent: np.ndarray
    open_after: np.ndarray


class Definitions:
    """A definition is known by the index of its head, the line with its name."""

    def __init__(self, lines: CodeLines, dialect: Dialect, with_variables: bool) -> None:
        self.lines, self._dialect = lines, dialect
        in_string = np.append(False, lines.open_after >= IN_COMMENT.stop)[:-1]
        self.kind = np.where(in_string, Kind.LABEL, lines.kind)
        goes_on = (self.kind == Kind.END) | (self.kind == Kind.GOES_ON)
        # A line that goes on with a statement stands half a step deeper than that statement's start.
        self._level = np.where(self.kind >= Kind.LABEL, _ANYWHERE, 2 * lines.indent.astype(int) + goes_on)
        self._starts = np.flatnonzero((self.kind < Kind.LABEL) & ~goes_on)
        self.heads = self._find_heads(with_variables or has_only_definitions(dialect))

    def parents(self, lines: np.ndarray) -> np.ndarray:
        """Find the line that opens the block in which each of these stands."""
        levels, found = 2 * self.lines.indent[lines].astype(int), np.full(len(lines), FILE)
        for level in set(levels.tolist()) - {0}:
            outer = np.append(FILE, self._starts[self._level[self._starts] < level])
            found[levels == level] = outer[outer.searchsorted(lines[levels == level]) - 1]
        return found

    def keys(self, lines: np.ndarray) -> np.ndarray:
        return np.append(self.lines.key, 0)[lines]

    @cached_property
    def owner(self) -> np.ndarray:
        """For each line, the innermost definition that holds it."""
        owner, is_directive = np.full(len(self.kind), FILE), (self.kind > Kind.LABEL).tobytes()
        first_line = self._first_lines()
        for head, end in zip(self.heads.tolist(), self._ends_of(self.heads).tolist(), strict=True):
            owner[first_line.get(head, head) : is_directive.rfind(0, head, end) + 1] = head
        return owner

    @cached_property
    def is_import(self) -> np.ndarray:
        """For each line, whether it is an import or a further line of one."""
        found = self.kind == Kind.IMPORT
        if len(heads := np.flatnonzero(found)) and self._dialect.family != "c":
            for head, end in zip(heads.tolist(), self._ends_of(heads).tolist(), strict=True):
                found[head:end] = True
        return found

    @cached_property
    def conditions(self) -> np.ndarray:
        """For each line, a hash of the preprocessor's conditions under which it is compiled."""
        is_directive = self.kind > Kind.LABEL
        opened, hashes = list[int](), [0]
        for kind, key in zip(self.kind[is_directive].tolist(), self.lines.key[is_directive].tolist(), strict=True):
            if kind == Kind.END_DIRECTIVE:
                del opened[-1:]
            elif kind == Kind.ELSE_DIRECTIVE and opened:
                opened[-1] += key
            else:
                opened.append(key)
            hashes.append(sum(opened))
        return np.array(hashes)[is_directive.cumsum()]

    def _find_heads(self, with_variables: bool) -> np.ndarray:
        is_head = (self.kind == Kind.TYPE) | (self.kind == Kind.FUNCTION)
        is_at_top = self._level == 0
        if with_variables:
            is_head |= is_at_top & (self.kind == Kind.DECLARATION)
        if has_only_definitions(self._dialect):
            is_head |= is_at_top & (self.kind == Kind.SIGNATURE)
        inner = np.flatnonzero((self.kind == Kind.SIGNATURE) & ~is_at_top)
        parents = self.parents(inner)
        is_head[inner] = (parents != FILE) & (self.kind[parents] == Kind.TYPE)
        # Inside a function, a definition is a statement that runs in its turn.
        inner = np.flatnonzero((self.kind == Kind.FUNCTION) & ~is_at_top)
        parents = self.parents(inner)
        is_head[inner] = (parents == FILE) | (self.kind[parents] != Kind.FUNCTION)
        return np.flatnonzero(is_head)

    def _ends_of(self, heads: np.ndarray) -> np.ndarray:
        """A statement lasts until another that stands no deeper, or to its own closing line."""
        levels, ends, count = self._level[heads], np.zeros(len(heads), int), len(self.kind)
        for level in set(levels.tolist()):
            is_last = (self._level == level + 1) & (self.kind == Kind.END)
            stops = np.append(np.flatnonzero((self._level <= level) | np.append(False, is_last[:-1])), count)
            ends[levels == level] = stops[stops.searchsorted(heads[levels == level], side="right")]
        return ends

    def _first_lines(self) -> dict[int, int]:
        """For each line that has annotations above it, find the first of those."""
        annotations, first_line = np.flatnonzero(self.kind == Kind.ANNOTATION), dict[int, int]()
        for annotation, annotated in zip(annotations.tolist(), self._ends_of(annotations).tolist(), strict=True):
            if annotated < len(self.kind) and self._level[annotated] == self._level[annotation]:
                first_line[annotated] = first_line.get(annotation, annotation)
        return first_line
