"""The tests to run for a change."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypedDict

from bugrank.changes.squashing import Squash
from bugrank.common.wording import path_bytes, valid_text
from bugrank.documents.notes import Note
from bugrank.documents.review import ReviewTest
from bugrank.miners.git.repository import decode_path
from bugrank.miners.history.companions import Companions

_TESTS_OF_A_FILE, _TESTS_SHOWN = 3, 8
# A file's other tests must have changed with it at least this share as often as its best one.
_SHARE_OF_BEST_TEST = 0.5


class TestsToRun(TypedDict):
    tests: list[ReviewTest]
    test_commands: list[str]


def tests_to_run(change: Squash, companions: Companions, paths: list[str], undone: Sequence[Note]) -> TestsToRun:
    """Take the tests of the fixes that are undone, and then each file's best test before any file's second."""
    changed = set(map(change.path_of, change.edits))
    offers = [
        (-1, ReviewTest(path=path, why=f"it tests the fix {note['fix']['sha'][:10]}", changed=path in changed))
        for note in undone
        for path in filter(None, (test["path"] for test in note["tests"]))
    ]
    for path in paths:
        related = companions.tests_for(path, _TESTS_OF_A_FILE)
        for place, test in enumerate(related):
            is_far_behind = test.together < _SHARE_OF_BEST_TEST * related[0].together
            if test.path in changed or not is_far_behind:
                why = f"{valid_text(path)}: {test.why}"
                offers.append((place, ReviewTest(path=valid_text(test.path), why=why, changed=test.path in changed)))
    found: dict[str, ReviewTest] = {}
    for _, offered in sorted(offers, key=lambda offer: offer[0]):
        found.setdefault(offered["path"], offered)
    tests = list(found.values())[:_TESTS_SHOWN]
    commands = companions.suite.runners.commands(decode_path(path_bytes(test["path"])) for test in tests)
    return {"tests": tests, "test_commands": commands}
