"""Which tests a change added or removed. Comments, layout, imports, moves and new names change none."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple

from bugrank.extractors.cases import Cases
from bugrank.extractors.endings import family_of, is_source
from bugrank.miners.history.roles import Role, conventional_role
from bugrank.miners.history.suite import PathSign, checks_something, sign_of

DOCTESTS = "doctests"
# By family, what a file with tests among its product code must hold. Elsewhere `test_connection` is no test.
_INLINE = {"rs": b"test", "zig": b"test", "d": b"unittest", "erl": b"eunit", "js": b"import.meta.vitest"}
_DOCTEST = {
    "py": re.compile(rb"^[ \t]*>>> (?!import |from |#).+", re.M),
    "ex": re.compile(rb"^[ \t]*iex> .+", re.M),
    "rs": re.compile(rb"^[ \t]*//[/!][ \t]*assert\w*!.+", re.M),
}
_TESTS_NOTHING = re.compile(
    rb"(?:import|from|package|use|using|namespace|module|mod|class|(?:public|final|abstract|internal) [\w ]*class"
    rb"|require(?:_relative|_once)?|(?:RSpec\.)?describe|context|pass|end)\b(?!\s*=)|#\s*(?:include|import|pragma)"
    rb"|#!?\[(?:allow|warn|deny|cfg)\b|@Suppress|['\"]use strict|__\w+__\s*=|<\?php|declare\s*\("
    rb"|(?:const|let|var)\b[^=]*=\s*require\(|\W*$"
)
# These match code without its white space. A skip under a condition leaves the test running somewhere.
_SWITCHES_OFF = re.compile(
    rb"@(?:pytest\.mark\.(?:skip|xfail)|unittest\.(?:skip|expectedFailure)|skip|Disabled|Ignore)\b|#?\[[iI]gnore\b"
    rb"|pytestmark=pytest\.mark\.skip\b|(?:it|test|describe)\.(?:skip|todo)\b|x(?:it|test|describe)[('\"]"
    rb"|[tb]\.Skip(?:Now|f)?\(|pytest\.skip\(|self\.skipTest\(|\$this->markTestSkipped|GTEST_SKIP|skip(?:['\"(]|$)"
)
_WORD = re.compile(rb"\w+")
# A test is another under a new name if they share this much of their words.
_SAME_TEST = 0.5
_MOST_PAIRS_COMPARED = 250_000
_LAYOUT = re.compile(rb",(?=[)\]}])|[,;]$")


class SuiteChange(NamedTuple):
    """Names of tests in one file. Code outside its named tests, such as a table of cases, has the file's name."""

    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()  # deleted, commented out or switched off


@dataclass(frozen=True, order=True)
class Test:
    name: str
    lines: tuple[bytes, ...]
    statements: tuple[bytes, ...]  # the same code, whatever its line breaks
    switches: int = 0  # marks and calls that keep it from running
    is_whole: bool = True  # false for the code around a file's named tests
    line: int | None = field(default=None, compare=False)  # of its first statement, from 1

    def without_name(self) -> tuple[bytes, int]:
        own = _plain(b"".join(self.name.encode().split()))
        return b"".join(self.statements).replace(b" ", b"").replace(own, b"", 1), self.switches

    def words(self) -> set[bytes]:
        """Give the words of its name and its code."""
        in_name = map(bytes.lower, re.findall(rb"[A-Z]?[a-z\d]+", self.name.encode()))
        return {*in_name, *_WORD.findall(b" ".join(self.statements[1:] or self.statements))}


def suite_changes(files: Iterable[tuple[str, bytes | None, bytes | None]]) -> dict[str, SuiteChange]:
    """Compare the files of one change, so that a test that only moves between them is neither added nor removed."""
    versions = {path: (tests_in(path, old or b""), tests_in(path, new or b"")) for path, old, new in files}
    left = {path: _less(old, new) for path, (old, new) in versions.items()}
    entered = {path: _less(new, old) for path, (old, new) in versions.items()}
    moved = {test.without_name() for tests in left.values() for test in tests}
    moved &= {test.without_name() for tests in entered.values() for test in tests}
    new_names = {test.name for tests in entered.values() for test in tests if not test.switches}
    found = {}
    for path in versions:
        old, new = ([test for test in side[path] if test.without_name() not in moved] for side in (left, entered))
        change = _compare(old, new, [*versions[path][0], *new])
        # A test that is gone from here, while one of its name is new elsewhere, was moved and edited.
        elsewhere = new_names - {test.name for test in entered[path]}
        change = change._replace(removed=tuple(name for name in change.removed if name not in elsewhere))
        if any(change):
            found[path] = change
    return found


def tests_written(files: Sequence[tuple[str, bytes, bytes]]) -> list[tuple[str, Test, frozenset[bytes]]]:
    """List the tests that a change added, or else those that it extended, each with the lines that it gained."""
    changes, added, extended = suite_changes(files), [], []
    for path, old, new in files:
        before = {test.name: test for test in tests_in(path, old)}
        for test in _less(tests_in(path, new), tests_in(path, old)):
            if test.name in changes.get(path, SuiteChange()).added:
                added.append((path, test, frozenset[bytes]()))
            elif test.name in before and _gains_code(before[test.name], test):
                extended.append((path, test, frozenset(test.lines) - frozenset(before[test.name].lines)))
    return added or [entry for entry in extended if entry[1].is_whole] or extended


def may_hold_tests(path: str) -> bool:
    """Tell by the path alone whether a file is worth reading for tests."""
    return sign_of(path) is not PathSign.NONE or _may_hold_inline_tests(path)


def _may_hold_inline_tests(path: str) -> bool:
    return family_of(path) in (*_INLINE, *_DOCTEST) and conventional_role(path) is Role.PRODUCT


def _holds_inline_tests(path: str, content: bytes) -> bool:
    return family_of(path) in _INLINE and _INLINE[family_of(path)] in content


def _less(tests: Sequence[Test], others: Sequence[Test]) -> list[Test]:
    return list((Counter(tests) - Counter(others)).elements())


def _compare(old: list[Test], new: list[Test], everyone: list[Test]) -> SuiteChange:
    earlier: dict[str, list[Test]] = {}
    for test in old:
        earlier.setdefault(test.name, []).append(test)
    added, switched_off = [], []
    for test in new:
        before = earlier[test.name].pop(0) if earlier.get(test.name) else None
        if before is None:
            if not test.switches:
                added.append(test)
        elif test.switches > before.switches and not _gains_code(before, test):
            switched_off.append(test)
    gone = [test for tests in earlier.values() for test in tests if test.is_whole and not test.switches]
    renamed = renames(gone, added, everyone)
    lost = [*switched_off, *(test for test in gone if test not in renamed)]
    new_names = {test.name for test in renamed.values()}
    return SuiteChange(
        tuple(test.name for test in added if test.name not in new_names), tuple(test.name for test in lost)
    )


def renames(gone: Sequence[Test], added: Sequence[Test], everyone: Sequence[Test]) -> dict[Test, Test]:
    """Pair the tests that got a new name and some edits, the likest first. A word that many tests have says little."""
    if not 0 < len(gone) * len(added) <= _MOST_PAIRS_COMPARED:
        return {}
    words = {test: test.words() for test in everyone}
    holders = Counter(word for own in words.values() for word in own)

    def weight(some: set[bytes]) -> float:
        return sum(max(holders[word] - 1, 1) ** -0.5 for word in sorted(some))

    size = {test: weight(words[test]) for test in (*gone, *added)}
    pairs = [
        (2 * weight(words[was] & words[now]) / (size[was] + size[now] or 1), was, now) for was in gone for now in added
    ]
    found: dict[Test, Test] = {}
    for likeness, was, now in sorted(pairs, reverse=True):
        if likeness >= _SAME_TEST and was not in found and now not in found.values():
            found[was] = now
    return found


def _gains_code(old: Test, new: Test) -> bool:
    """Ask for both a new line and a new statement: rewrapping gives only the first, a dropped row only the second."""
    return bool(Counter(new.lines) - Counter(old.lines) and Counter(new.statements) - Counter(old.statements))


@lru_cache(maxsize=64)
def tests_in(path: str, content: bytes) -> list[Test]:
    if not content.strip() or not may_hold_tests(path):
        return []
    sign, file_name = sign_of(path), path.rpartition("/")[2]
    if not is_source(path):
        lines = (line for line in content.split(b"\n") if not line.lstrip().startswith((b"#", b"//", b"<!--")))
        return _as_one_test(file_name, lines)
    if sign is PathSign.NONE:
        return _inline_tests(path, content)
    cases = Cases(path, content)
    declared = _declared(cases)
    is_test_by_content = sign is PathSign.FOLDER and (declared or checks_something(b"".join(cases.code)))
    if sign is not PathSign.NAME and not is_test_by_content:
        return declared
    taken = {number for case in cases.declared for number in case.lines}
    rest = _test(cases, file_name, [number for number in range(len(cases.code)) if number not in taken])
    # In a file without named tests, the rest is the test.
    return [*declared, replace(rest, is_whole=not cases.declared)] if rest.lines or rest.switches else declared


def _inline_tests(path: str, content: bytes) -> list[Test]:
    prompt = _DOCTEST.get(family_of(path))
    doctests = _as_one_test(DOCTESTS, prompt.findall(content)) if prompt else []
    return [*_declared(Cases(path, content)), *doctests] if _holds_inline_tests(path, content) else doctests


def _as_one_test(name: str, lines: Iterable[bytes]) -> list[Test]:
    filled = tuple(filter(None, (b"".join(line.split()) for line in lines)))
    return [Test(name, filled, filled)] if filled else []


def _declared(cases: Cases) -> list[Test]:
    tests = (case for case in cases.declared if not case.name.startswith("Benchmark"))
    return [replace(_test(cases, case.name, case.lines), line=case.lines.start + 1) for case in tests]


def _test(cases: Cases, name: str, numbers: Iterable[int]) -> Test:
    parts: dict[int, list[bytes]] = {}
    for number in numbers:
        if cases.code[number]:
            parts.setdefault(cases.first_line[number], []).append(cases.code[number])
    lines: list[bytes] = []
    statements, switches = [], 0
    for first, code in parts.items():
        if _SWITCHES_OFF.match(code[0]):
            switches += 1
        elif not _TESTS_NOTHING.match(cases.statement_at[first].text):
            lines += map(_plain, code)
            statements.append(_plain(b"".join(code)))
    return Test(name, tuple(lines), tuple(statements), switches)


def _plain(code: bytes) -> bytes:
    """Drop what formatters change: the kind of quote, and a last comma or semicolon."""
    return _LAYOUT.sub(b"", code.replace(b"'", b'"'))
