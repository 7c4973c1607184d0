"""Explicit markers: what an author writes on purpose to say what kind of commit this is. They overrule the model."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from bugrank.common.citations import FIXES, MERGE_SUBJECT
from bugrank.miners.fixes.commit_types import Type, find_type
from bugrank.miners.fixes.languages import Wording, may_be_foreign, read_clauses, sign_of_fix

HEAD_CHARACTERS = 4000
TAIL_CHARACTERS = 1000
SUBJECT_CHARACTERS = 300


class Marker(NamedTuple):
    fix: bool
    reason: str


REVERT, PUT_BACK = Marker(True, "reverts a commit"), Marker(False, "puts a reverted change back")
_REVERT = re.compile(r'revert(?: "|(?:\([^)\n]{0,60}\))?!?:)')
_NESTED_REVERTS = re.compile(r"""(?:revert(?: of)?(?:\([^)\n]{0,60}\))?!?[: ]+["'`]?)+""")
_REAPPLY = re.compile(r"""re-?apply(?: ["'`]|:)|re-?land\b|un-?revert\b""")
_FIXUP = re.compile(r"(?:fixup|squash|amend)! ")
_NOT_PRODUCT_SCOPE = re.compile(
    r"(?:dev-?)?deps(?:-dev)?|dependencies|docs?|documentation|readme|changelog|tests?|e2e|ci|lint|typos?|examples?"
)
COSMETIC = re.compile(
    r"\b(?:typos?|spelling|misspell\w*|grammar|wording|readme|changelog|docs?|documentation|javadocs?|docstrings?)\b"
)
_ONLY_COSMETIC = re.compile(
    r"\b(?:typos?|spelling|misspell\w*|grammar|readme|changelog)\b(?!.*\b(?:caus|br[eo]ak|broke|crash|prevent))"
    r"|(?:^|: *)(?:(?:fix|update|correct) )?(?:the )?"
    r"(?:docs?|documentation|lint(?:ing)?|formatting|comments?|tests?|ci|i18n|translations?)"
    r"(?: (?:warnings?|errors?|issues?|failures?))?"
    r"(?: \(#\d+\))?\W*$"
)
_NEW_WORK = re.compile(
    r"(?:^|[:\])] *)(?:add(?:s|ed)?|implement(?:s|ed)?|introduce[sd]?|support|allow|new|deprecate[sd]?|document"
    r"|refactor|rename|move|simplify|clean ?up|optimi[sz]e|upgrade|update to|bump)\b"
)
# Some projects open an issue for each upgrade or feature, and close it with "Fixes".
_NEW_VERSION = re.compile(
    r"(?:^|[:\])] *)(?:(?:bump(?:s|ed)?|up(?:dat|grad)e[sd]?) (?:\S+ ){0,5}to (?!add|handle)(?:\S+ )?|prepare )"
    r"v?\d++(?:\.\d| (?:sdk|rc))"
)
_NEW_SUPPORT = re.compile(r"(?:^|[:\])] *)add(?:s|ed)? (?!missing)(?:\S+ ){0,4}support\b")
_LINTERS = "php-?cs|phpstan|psalm|swiftlint|stylecop|ktlint|detekt"
_LINT_ONLY = re.compile(rf"(?:errors?|warnings?) from (?:{_LINTERS})|(?:{_LINTERS}) (?:errors?|warnings?|issues?)")
_SAYS_FIX = re.compile(rf"(?:bug|hot)?{FIXES}\b")
_SERIOUS = re.compile(r"\bfix.*\b(?:crash|panic|segfault|race|deadlock|leak|overflow|null|use.after.free)")
_TRAILER = re.compile(
    rf"{FIXES}:? {{0,3}}(?:(?:issue|bug) )?"
    r"(?:(?:[\w.-]{1,40}/[\w.-]{1,60})?#\d{1,9}|gh-\d{1,9}|https?://[!-~]{1,120}?/issues/\d{1,9}"
    r"|(?<= )(?=[a-f]{0,39}\d)[0-9a-f]{7,64})\b"
)
_TRAILER_LEADS = ("this", "this commit", "this patch", "this pr", "which", "that", "and", "also")
_GERRIT_MERGE = re.compile(r'merge "([^\n]+)"(?: into \S+)?(?=\n|$)')
_AZURE_MERGE = re.compile(r"merged pr \d{1,12}: *")
_BETWEEN_WORDS = re.compile(r"[-_/]+")
_FIX_IN_BRANCH = re.compile(rf"\b(?:(?:bug|hot)?{FIXES}|bug)\b(?: \w+)?")


def normalise(message: str) -> str:
    """Lower case and of bounded length. A merge becomes the title in its body, followed by its branch's name."""
    if len(message) > HEAD_CHARACTERS + TAIL_CHARACTERS:
        message = f"{message[:HEAD_CHARACTERS]}\n{message[-TAIL_CHARACTERS:]}"
    text = message.lstrip().lower()
    if not text.isascii():
        # Full-width punctuation, split accents, and the dot that a Turkish İ leaves behind.
        text = unicodedata.normalize("NFKC", text).replace("i\u0307", "i")
    return _unwrap_merge(text) if text[:5] == "merge" else text


def _unwrap_merge(text: str) -> str:
    if gerrit := _GERRIT_MERGE.match(text):
        return gerrit[1] + text[gerrit.end() :]
    if azure := _AZURE_MERGE.match(text):
        return text[azure.end() :]
    if not (merge := MERGE_SUBJECT.match(text)):
        return text
    branch = merge["head"] or merge["branch"] or merge["merged"]
    if merge[0].rstrip("'\r").endswith((f" into {branch}", f" into '{branch}")):
        branch = ""  # A branch that catches up with itself brings nothing of its own.
    branch = _BETWEEN_WORDS.sub(" ", branch)
    title, _, rest = text[merge.end() :].partition("conflicts:")[0].lstrip("# \t\r\n").partition("\n")
    if not title:
        return f"{branch} merge"
    # Beside a title, most of a branch's name only repeats it.
    fix = _FIX_IN_BRANCH.search(branch) if "fix" in branch or "bug" in branch else None
    return f"{title} [{fix[0]}]\n{rest}" if fix and "fix" not in title else f"{title}\n{rest}"


def find_markers(texts: Sequence[str]) -> list[Marker | None]:
    """The marker in each normalised message, if it has one."""
    paragraphs = [text[:SUBJECT_CHARACTERS].partition("\n\n")[0] for text in texts]
    foreign = may_be_foreign(paragraphs)
    return [_find_marker(text, paragraphs[at], at in foreign) for at, text in enumerate(texts)]


def _find_marker(text: str, paragraph: str, is_foreign: bool) -> Marker | None:
    subject = paragraph.partition("\n")[0]
    if text.startswith(("re", "un")) and (marker := revert_marker(text)):
        return marker
    if text.startswith(("fixup", "squash", "amend")) and _FIXUP.match(text):
        return Marker(False, "amends an unfinished commit")
    if (typed := find_type(subject)) and (marker := _type_marker(typed, is_foreign)):
        return marker
    clauses = read_clauses(paragraph) if is_foreign else []
    if clauses and (marker := _language_marker(clauses)):
        return marker
    if "fix" in text and (marker := _upkeep_marker(subject) or _trailer_marker(text, subject)):
        return marker
    # All that the model could read of such a message is names from the code, and a squashed branch's "fix".
    return Marker(False, "no sign of a fix") if clauses and _is_in_another_script(subject) else None


def revert_marker(text: str) -> Marker | None:
    """Tell whether a normalised message takes a change back, or puts back one that was taken."""
    if _REAPPLY.match(text):
        return PUT_BACK
    if not text.startswith("revert"):
        return None
    if (nested := _NESTED_REVERTS.match(text)) and (depth := len(re.findall(r"\brevert\b", nested[0]))) > 1:
        return REVERT if depth % 2 else PUT_BACK
    return REVERT if _REVERT.match(text) or "this reverts commit" in text else None


def _upkeep_marker(subject: str) -> Marker | None:
    if "fix" not in subject:
        if (" to " in subject or "prepare " in subject) and _NEW_VERSION.search(subject):
            return Marker(False, "moves to a new version")
        if "support" in subject and _NEW_SUPPORT.search(subject):
            return Marker(False, 'words against: "add", "support"')
    elif lint := _LINT_ONLY.search(subject):
        return Marker(False, f'words against: "{lint[0]}"')
    return None


def _trailer_marker(text: str, subject: str) -> Marker | None:
    trailer = _find_trailer(text)
    # Many projects close every kind of issue with "Fixes", so the subject may cast doubt on it.
    if trailer and not (_NEW_WORK.search(subject) or COSMETIC.search(subject)):
        return Marker(True, f'says "{trailer}"')
    return None


def _is_in_another_script(subject: str) -> bool:
    return 5 * sum(character >= "\u0400" for character in subject) >= len(subject)


def _find_trailer(text: str) -> str | None:
    """A "fixes #12" that starts a line or a clause, unlike the one in "this does not fix #12"."""
    for trailer in _TRAILER.finditer(text):
        before = text[max(trailer.start() - 12, 0) : trailer.start()].rstrip(" \t")
        if not before[-1:].isalpha() or before.endswith(_TRAILER_LEADS):
            return re.sub(r"http.*/", "#", trailer[0])
    return None


def _type_marker(typed: Type, is_foreign: bool) -> Marker | None:
    named = f'type "{typed.name}"'
    if typed.kind != "fix":
        return None if typed.kind == "loose" and _mends_all_the_same(typed) else Marker(False, named)
    if _NOT_PRODUCT_SCOPE.fullmatch(typed.scope):
        return Marker(False, f'{named}, but of "{typed.scope}"')
    if cosmetic := _ONLY_COSMETIC.search(typed.rest):
        return Marker(False, f'{named}, but of "{cosmetic[0].strip(": ")[:30]}"')
    clauses = read_clauses(typed.rest) if is_foreign else []
    # Against the author's own type, a word such as "comment" counts only where the subject says little else.
    is_short = len(typed.rest.split()) <= 4 and len(typed.rest.encode(errors="replace")) <= 48
    excuse = next((clause.excuse for clause in clauses if clause.excuse and (clause.typo or is_short)), "")
    if excuse and not sign_of_fix(clauses):
        return Marker(False, f'{named}, but of "{excuse}"')
    return Marker(True, named)


def _mends_all_the_same(typed: Type) -> bool:
    if _SERIOUS.search(typed.rest):
        return True
    if typed.name in ("perf", "style"):
        return False
    return bool(_SAYS_FIX.match(typed.rest)) or any(clause.fix for clause in read_clauses(typed.rest))


def _language_marker(clauses: list[Wording]) -> Marker | None:
    if sign := sign_of_fix(clauses):
        return Marker(True, f'words: "{sign}"')
    for clause in clauses:
        if against := clause.excuse or clause.new:
            return Marker(False, f'words against: "{against}"')
    return None
