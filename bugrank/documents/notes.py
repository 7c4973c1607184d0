"""Notes: what a reviewer should know of a change, whatever its chance."""

from typing import NamedTuple, TypedDict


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
        "The change takes back lines of an earlier bug fix.",
        "Read that fix, and check that its bug does not return.",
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


class Note(TypedDict):
    kind: str  # one of NOTE_KINDS
    path: str
    line: int | None  # None for a file that is deleted, and in a note on several files
    text: str
