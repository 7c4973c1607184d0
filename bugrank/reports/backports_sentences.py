"""What `bugrank backports` says, in every format."""

from bugrank.common.wording import count
from bugrank.documents.backports import BackportsDocument, MissingFix
from bugrank.documents.causes import FixedLines

FOLLOW_UPS, OTHER_FIXES = "Fixes and reverts of what this branch took", "Missing fixes, likeliest to be taken first"
# With fewer, luck alone moves the hits by a large share.
_ENOUGH_BACKPORTS = 20


def verdict(document: BackportsDocument) -> str:
    fixes = document["missing_fixes"]
    return f"{count(fixes, 'fix')} missing" if fixes else "no fix missing"


def headline(document: BackportsDocument) -> str:
    branch, upstream, fixes = document["branch"], document["from"], document["missing_fixes"]
    inside = f" in {document['folder']}/" if document["folder"] else ""
    if not fixes:
        return f"{branch} lacks no fix{inside} of {upstream} that affects it."
    sentences = [f"{branch} lacks {count(fixes, 'fix')}{inside} of {upstream}."]
    if follow_ups := document["follow_ups"]:
        sentences.append(f"{count(follow_ups, 'mends or reverts', 'mend or revert')} what it took.")
    return " ".join(sentences)


def sections(document: BackportsDocument) -> list[tuple[str, list[MissingFix]]]:
    rows = document["missing"]
    others = OTHER_FIXES if len(rows) <= document["missing_fixes"] else "Missing commits, likeliest to be taken first"
    both = [
        (FOLLOW_UPS, [row for row in rows if row["follows"]]),
        (others, [row for row in rows if not row["follows"]]),
    ]
    return [(title, own) for title, own in both if own]


def location(place: FixedLines) -> str:
    lines = f"{place['line']}-{place['end_line']}" if place["end_line"] > place["line"] else place["line"]
    return f"{place['path']}:{lines}"


def about_picks(document: BackportsDocument) -> str:
    """Introduce the command that picks the listed fixes."""
    picks = document["cherry_picks"]
    by_hand = f"{count(len(picks['left_out']), 'listed fix needs', 'listed fixes need')} work by hand"
    if not picks["command"]:
        return f"{by_hand}." if picks["left_out"] else ""
    offer = (
        f"This picks {count(len(picks['commits']), 'commit')} in order: the listed fixes that apply, and what they need"
    )
    return f"{offer}. {by_hand}." if picks["left_out"] else f"{offer}."


def the_rest(document: BackportsDocument) -> str:
    unlisted = document["missing_commits"] - len(document["missing"])
    parts = [f"{unlisted:,} more missing (--all)"] if unlisted else []
    for name in ("present", "not_affected", "declined"):
        if number := len(other_list(document, name)):
            parts.append(f"{number:,} {name.replace('_', ' ')} (--show {name.replace('_', '-')})")
    return f"Upstream's other commits to product code: {', '.join(parts)}." if parts else ""


def other_list(document: BackportsDocument, name: str) -> list[tuple[str, str, str]]:
    """Give the id, the subject and the reason of each commit that is not missing."""
    if name == "present":
        return [(row["sha"], row["subject"], f"here as {row['as'][:10]}: {row['why']}") for row in document["present"]]
    if name == "declined":
        return [(row["sha"], row["subject"], row["reason"]) for row in document["declined"]]
    return [(row["sha"], row["subject"], row["why"]) for row in document["not_affected"]]


def track_record(document: BackportsDocument) -> str:
    if (check := document["check"]) is None:
        return "Not checked: no branch here has enough backports to replay."
    small_fixes, logistic, at_random = (
        check["baselines"][name]["hits"] for name in ("fixes, small ones first", "logistic", "chance")
    )
    commits = count(check["commits"], "upstream commit")
    sentences = [
        f"After {check['cutoff'][:10]}, {check['branch']} took {check['taken']:,} of {commits}.",
        f"Ranked as of that day, the first {check['k']:,} held {check['hits']:g} of those.",
        f"Small fixes first held {small_fixes:g}, logistic regression {logistic:g}, and a random order {at_random:g}.",
    ]
    if check["hits"] <= small_fixes:
        sentences.append("That is no better than taking small fixes first.")
    if check["taken"] < _ENOUGH_BACKPORTS:
        sentences.append("With so few, luck plays a large part.")
    return " ".join(sentences)
