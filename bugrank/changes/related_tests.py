"""The tests to run for a change."""

from __future__ import annotations

from bugrank.changes.squashing import Squash
from bugrank.common.wording import valid_text
from bugrank.documents.review import ReviewTest
from bugrank.miners.history.companions import Companions

_TESTS_OF_A_FILE, _TESTS_SHOWN = 3, 8
# A file's other tests must have changed with it at least this share as often as its best one.
_SHARE_OF_BEST_TEST = 0.5


def tests_to_run(change: Squash, companions: Companions, paths: list[str]) -> list[ReviewTest]:
    """Take each file's best test before any file's second."""
    changed = set(map(change.path_of, change.edits))
    offers = []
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
    return list(found.values())[:_TESTS_SHOWN]
