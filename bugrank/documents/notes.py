"""Notes: what a reviewer should know of a change, whatever its chance."""

from typing import NamedTuple, NotRequired, TypedDict

from bugrank.documents.causes import ChainStep, DatedCommit
from bugrank.documents.explain import FixTest


class NoteKind(NamedTuple):
    """How SARIF and Code Quality describe a kind of note."""

    title: str
    description: str
    help: str


NOTE_KINDS = {
    "missing_fix": NoteKind(
        "Fix of a backport is missing",
        "This branch took a commit that upstream has since fixed or reverted, and still has the faulty code.",
        "Pick that fix, or do without it with `bugrank accept --fix REV --reason TEXT`.",
    ),
    "undoes_fix": NoteKind(
        "Earlier fix undone",
        "The change takes back lines of an earlier bug fix, or removes a check that one added.",
        "Read that fix, and check that its bug does not return.",
    ),
    "fix_chain": NoteKind(
        "Lines that were hard to fix",
        "The change rewrites lines where a fix needed another fix, or was reverted.",
        "Read those commits, and run their tests. `bugrank explain PATH:LINE` at the base lists them.",
    ),
    "missing_companion": NoteKind(
        "Companion file not changed",
        "A file that nearly always changes with this one did not change.",
        "Check whether that file needs a change too.",
    ),
    "tests_removed": NoteKind(
        "Tests removed",
        "This file loses or switches off more tests than it gains.",
        "Check that what they tested is gone, or is tested elsewhere.",
    ),
    "not_judged": NoteKind(
        "Changed files not judged",
        "These files are no product code, so they add nothing to the chance. They can still change behaviour.",
        "Read their changes yourself. If they are product code, list them under `include` in the config.",
    ),
}
# These are about one line. The other kinds are about a file.
NOTES_ON_FIXES = ("missing_fix", "undoes_fix", "fix_chain")


class UndoneTest(FixTest):
    went_too: bool  # the change deletes it, switches it off, or takes out what the fix added to it


class Note(TypedDict):
    kind: str  # one of NOTE_KINDS
    path: str
    line: int | None  # None for a file that is deleted, and in a note on several files
    text: str
    # The facts of the text, for programs. An undoes_fix has the first three, and a fix_chain the last.
    fix: NotRequired[DatedCommit]
    check: NotRequired[str | None]  # the line of the check that is lost; None where the fix's hunks are reversed
    tests: NotRequired[list[UndoneTest]]
    chain: NotRequired[list[ChainStep]]  # oldest first
