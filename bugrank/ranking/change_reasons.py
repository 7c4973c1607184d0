"""Why a change has its chance, as facts that a reader can check in the diff."""

from collections.abc import Mapping

from bugrank.common.wording import count
from bugrank.ranking.changes import Facts

FIXES_WORTH_SAYING = 3


def change_reasons(facts: Facts, change: int, usual: Mapping[str, float]) -> list[str]:
    """Give its size, then what else is above the usual. `usual` has each fact's median among past changes."""
    own = {name: int(values[change]) for name, values in facts.items()}
    if not own["added"] and not own["removed"]:
        return ["later commits rewrote all of its code" if own["already_rewritten"] else "no code changed"]
    reasons = [_size(own, usual)]
    if own["repeats"]:
        reasons.append(f"not counting {count(own['repeats'], 'line')} where an edit is only repeated")
    if own["conditions"] > usual.get("conditions", 0):
        reasons.append(f"{count(own['conditions'], 'distinct condition')} added or changed")
    if own["removed_from_fixes"]:
        reasons.append(f"replaces {count(own['removed_from_fixes'], 'line')} that earlier fixes wrote")
    if own["file_fixes"] >= max(FIXES_WORTH_SAYING, usual.get("file_fixes", 0)):
        which = "its file" if own["files"] == 1 else "one of its files"
        reasons.append(f"{which} {earlier_fixes(own['file_fixes'])}")
    return reasons


def earlier_fixes(fixes: int) -> str:
    return f"had {count(fixes, 'fix')} in the 2 years before"


def _size(own: Mapping[str, int], usual: Mapping[str, float]) -> str:
    if own["added"]:
        size = f"{count(own['added'], 'line')} of code added or rewritten"
    else:
        size = f"{count(own['removed'], 'line')} of code removed"
    if own["files"] > 1:
        size += f" in {count(own['files'], 'file')}"
    if "added" in usual and own["added"] >= 3 * max(usual["added"], 3):
        size += f" (the median here is {count(round(usual['added']), 'line')})"
    return size
