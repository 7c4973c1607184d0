"""Counts decisions, nesting, fields and imports, for the file and for each definition around them."""

from collections import defaultdict
from typing import Any, NamedTuple

from .definitions import Definition
from .syntax import UNIT_ROLES, Syntax
from .text import LineKinds

Ranges = dict[str, list[tuple[int, int]]]


class Totals(NamedTuple):
    decisions: int
    cognitive: int
    nesting: int
    imported: list[str]


def ranges_by_role(syntax: Syntax) -> Ranges:
    ranges = defaultdict(list)
    roles = syntax.roles
    for pattern, captures in syntax.matches:
        role = roles[pattern]
        ranges[role].append(captures[role][0].byte_range)
    return ranges


def count(definitions: list[Definition], ranges: Ranges, lines: LineKinds, text: bytes) -> Totals:
    """One pass in source order. Each definition receives the counts of all that it holds."""
    imported: list[str] = []
    decisions = cognitive = deepest = 0
    level = depth = 0  # both count the structures around this point; level also counts anonymous functions
    else_end = -1
    holder: Definition | None = None  # the nearest class
    limit = len(text) + 1  # the end of the innermost open structure or definition
    enclosing: list[tuple[Any, ...]] = []
    for start, negated_end, role, definition in _events(definitions, ranges, len(text)):
        while start >= limit:
            limit, level, depth, closed = enclosing.pop()
            if closed:
                left, holder, outer_deepest = closed
                left.decisions += decisions
                left.cognitive += cognitive
                left.imports += len(imported)
                left.nesting = deepest
                deepest = max(deepest, outer_deepest)
        if role in ("if", "branch", "switch"):
            decisions += role != "switch"
            # An `else if` continues its chain: the `else` has paid for it.
            if role != "if" or else_end < 0 or not lines.no_code_between(else_end, start):
                enclosing.append((limit, level, depth, None))
                limit = min(limit, -negated_end)
                level += 1
                depth += 1
                cognitive += level
                if depth > deepest:
                    deepest = depth
            else_end = -1
        elif definition:
            enclosing.append((limit, level, depth, (definition, holder, deepest)))
            limit = definition.end
            level = depth = deepest = 0
            definition.decisions, definition.cognitive, definition.imports = -decisions, -cognitive, -len(imported)
            if definition.role != "function":
                holder = definition
        elif role == "case":
            decisions += 1
        elif role == "elif":
            decisions += 1
            cognitive += 1
        elif role == "else":
            cognitive += 1
            else_end = -negated_end
        elif role == "jump":
            cognitive += 1
        elif role == "lambda":
            enclosing.append((limit, level, depth, None))
            limit = min(limit, -negated_end)
            level += 1
        elif role == "import":
            written = " ".join(text[start:-negated_end].decode(errors="replace").split())
            imported.append(written.removeprefix("import ").strip("\"'`<>()"))
        elif holder and role == "field":
            holder.fields.add(text[start:-negated_end].lstrip(b"@:"))
        elif holder and role == "unnamed_field":
            holder.fields.add(b"%d" % start)
        elif holder and role == "signature":
            holder.signatures += 1
    return Totals(decisions, cognitive, deepest, imported)


def _events(definitions: list[Definition], ranges: Ranges, size: int) -> list[tuple[int, int, str, Definition | None]]:
    """Everything by where it starts, the outer before the inner, and last an event that closes what is still open."""
    events: list[tuple[int, int, str, Definition | None]] = [(each.start, -each.end, "", each) for each in definitions]
    for role, found in ranges.items():
        if role in ("and", "or"):
            # `a && b && c` is one node inside another, with which it shares an end. Only the chain is hard to read.
            starts, ends = set(), set()
            for start, end in sorted(found, key=lambda span: span[0] - span[1]):
                events.append((start, -end, "case" if start in starts or end in ends else "elif", None))
                starts.add(start)
                ends.add(end)
        elif role == "lambda":
            named = {each.bound_at for each in definitions}
            events += [(start, -end, role, None) for start, end in found if start not in named]
        elif role != "comment" and role not in UNIT_ROLES:
            events += [(start, -end, role, None) for start, end in found]
    events.sort()
    events.append((size, 0, "", None))
    return events
