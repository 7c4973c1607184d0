"""Why a commit is missing from a branch, or of no concern to it, as facts that a maintainer can check."""

from collections.abc import Sequence

from bugrank.backporting.applying import Fit
from bugrank.backporting.branches import Branch
from bugrank.backporting.comparison import Comparison
from bugrank.common.wording import percent, shortened, valid_text
from bugrank.miners.history.history import History
from bugrank.miners.history.log import subject_of
from bugrank.miners.lines.causes import Origin

_LONGEST_SUBJECT, _NAMES_SHOWN = 60, 3


def why_missing(comparison: Comparison, commit: int, is_fix: bool, older: Sequence[Branch]) -> list[str]:
    origin, reasons = comparison.origin(commit), []
    if origin and (is_fix or origin.source != "traced"):
        reasons.append(_why_here(comparison, commit, origin))
    else:
        reasons.append(
            "it is a fix, but its cause could not be traced" if is_fix else "its message does not call it a fix"
        )
    if revert := comparison.taken_back.get(commit):
        reasons.append(f"this branch took it once, and took it back in {revert[:10]}")
    if others := [branch.name for branch in older if commit in branch.taken]:
        reasons.append(f"{_listed(others)} took it")
    return reasons


def _why_here(comparison: Comparison, commit: int, origin: Origin) -> str:
    cause = _named(comparison.history, origin.commit)
    if origin.source == "traced":
        claim = f"its bug most likely came with {cause}, {percent(origin.confidence)} sure"
    else:
        claim = f"it {'reverts' if origin.source == 'revert' else 'says that it fixes'} {cause}"
    if copy := comparison.copy_here(origin.commit):
        is_same = copy == comparison.history.sha(origin.commit)
        return f"{claim}, which {'was made on this branch' if is_same else f'this branch took as {copy[:10]}'}"
    if comparison.holds[origin.commit]:
        return f"{claim}, which is on this branch"
    if comparison.is_affected[commit]:
        return f"{claim}. This branch lacks that commit, but has the code from before it"
    return f"{claim}, which is missing here too: take both or neither"


def why_not_affected(comparison: Comparison, commit: int) -> str:
    history, origin = comparison.history, comparison.origin(commit)
    if revert := comparison.reverted_upstream.get(commit):
        return f"upstream reverted it in {history.sha(revert)[:10]}"
    if origin is None or comparison.holds[origin.commit]:
        return "the code that it changes is not on this branch"
    if origin.source == "traced":
        return f"it changes code of {_named(history, origin.commit)}, which is not on this branch"
    return f"its cause, {_named(history, origin.commit)}, is not on this branch"


def how_it_fits(history: History, fit: Fit) -> str:
    if fit.applies:
        return "it applies cleanly"
    needs, paths = (
        _listed([history.sha(commit)[:10] for commit in fit.needs]),
        _listed(list(map(valid_text, fit.conflicts))),
    )
    if fit.needs_suffice:
        return f"it applies after {needs}"
    return f"it conflicts in {paths}" + (f", where it builds on {needs}" if fit.needs else "")


def _named(history: History, commit: int) -> str:
    return f"{history.sha(commit)[:10]} ({shortened(subject_of(history.log.messages[commit]), _LONGEST_SUBJECT)})"


def _listed(names: list[str]) -> str:
    shown = names if len(names) <= _NAMES_SHOWN + 1 else [*names[:_NAMES_SHOWN], f"{len(names) - _NAMES_SHOWN:,} more"]
    return " and ".join([", ".join(shown[:-1]), shown[-1]]) if len(shown) > 1 else "".join(shown)
