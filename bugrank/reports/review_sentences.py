"""What a review says, in every format."""

from collections.abc import Sequence
from itertools import groupby

from bugrank.common.wording import count, line_span, percent
from bugrank.documents.notes import Note
from bugrank.documents.review import PlaceRow, ReviewDocument, ReviewedChange, ReviewedCommit
from bugrank.documents.site import Site
from bugrank.reports.links import SHORT_ID, Links, UncommittedLinks
from bugrank.reports.sentences import RANDOM

NO_CODE = "Comments, layout, moves, version numbers, tests and docs do not count."
_RISKIEST_CHANGES = 5
# With fewer, luck alone moves the hits of a tenth of the changes by half or more.
_ENOUGH_BUGS = 30


def links_of(review: ReviewDocument, site: Site) -> Links:
    if review["scope"] in ("staged", "worktree"):
        return UncommittedLinks(site, review["revision"], staged=review["scope"] == "staged")
    return Links(site, review["revision"])


def last_commit(review: ReviewDocument) -> str:
    """Give the commit at which the reviewed diff ends."""
    return review["changes"][0]["sha"] if review["scope"] == "change" and review["changes"] else review["revision"]


def has_code(review: ReviewDocument) -> bool:
    return review["size"]["added"] + review["size"]["removed"] > 0


def what_was_reviewed(review: ReviewDocument) -> str:
    revision, base = review["revision"][:SHORT_ID], review["base"][:SHORT_ID]
    inside = f", in {review['folder']}/" if review["folder"] else ""
    if review["scope"] in ("staged", "worktree"):
        return f"{'Staged' if review['scope'] == 'staged' else 'Uncommitted'} work on top of {revision}{inside}"
    if review["scope"] == "change":
        return f"The change after {base}, at its lines in {revision}{inside}"
    named = base if review["base"].startswith(review["base_name"]) else f"{review['base_name']} ({base})"
    return f"{revision} {'since' if review['scope'] == 'release' else 'against'} {named}{inside}"


def verdict(review: ReviewDocument) -> str:
    """Give the answer in a few words, for a title."""
    if not has_code(review):
        return "could not be judged" if review["unread"] else "no product code changed"
    if expected := _bugs_to_expect(review):
        return f"expect about {count(expected, 'change')} to need a fix"
    return f"{percent(review['probability'])} chance of needing a fix"


def headline(review: ReviewDocument) -> list[str]:
    """Give the answer, then how it compares, and what it leaves out."""
    return [*_answer(review), *(["Uncommitted work was not judged."] if review["uncommitted"] else [])]


def _answer(review: ReviewDocument) -> list[str]:
    if not has_code(review):
        if review["unread"]:
            unread = count(len(review["unread"]), "changed file")
            return [f"{unread} could not be judged.", "No other product code changed.", *_at_gate(review)]
        if any(note["kind"] == "not_judged" for note in review["notes"]):
            return ["No product code changed, but other files that can change behaviour did.", "A note names them."]
        return ["No product code changed.", NO_CODE]
    chance, within = percent(review["probability"]), f"within {count(review['horizon_days'], 'day')}"
    if review["scope"] != "release":
        return [
            f"{chance} chance that this change will need a bug fix {within}.",
            _comparison(review),
            *_at_gate(review),
        ]
    changes = count(len(review["changes"]), "change")
    if expected := _bugs_to_expect(review):
        return [f"Of {changes} to code, expect about {expected:,} to need a bug fix {within}."]
    return [f"{chance} chance that this release will need a bug fix {within}.", f"It has {changes} to code."]


def _at_gate(review: ReviewDocument) -> list[str]:
    return ["It would block the gate."] if any(change["blocks"] for change in review["changes"]) else []


def _bugs_to_expect(review: ReviewDocument) -> int:
    """Give 0 for a release of so little that its chance says more."""
    expected = review["expected_bugs"] or 0
    return round(expected) if expected >= 1 else 0


def _comparison(review: ReviewDocument) -> str:
    others = f"{review['compared']:,} recent changes here" if review["compared"] else "changes in other repositories"
    share = int(review["percentile"])
    if share < 1:
        return f"That is among the lowest of {others}."
    return f"That is riskier than {'all' if share == 100 else f'{share}% of'} {others}."


def riskiest_changes(review: ReviewDocument) -> list[ReviewedChange]:
    """Pick a release's changes for a short report: the riskiest, and all that would block."""
    changes = review["changes"] if review["scope"] == "release" and has_code(review) else []
    return [change for rank, change in enumerate(changes) if rank < _RISKIEST_CHANGES or change["blocks"]]


def standing(change: ReviewedChange) -> str:
    """Say in a word what the gate makes of a change, if it has anything to say."""
    words = {"sign-off": "signed off", "coverage": "covered", "gone": "undone since", "revert": "a revert"}
    return "blocks" if change["blocks"] else words.get(change["cleared_by"] or "", "")


def commits_of(review: ReviewDocument, change: ReviewedChange) -> list[ReviewedCommit]:
    """List the commits to show beneath a change: none where it is a single commit itself."""
    own = set(change["commits"]) if change["commits"] != [change["sha"]] else set()
    return [commit for commit in review["commits"] if commit["sha"] in own] if own else []


def reading_size(review: ReviewDocument) -> str:
    size, places = review["size"], review["places"]
    lines = sum(place["end_line"] - place["line"] + 1 for place in places)
    if lines == size["lines_to_read"]:
        return f"{count(len(places), 'place')}, {count(lines, 'line')}"
    return f"{len(places):,} of {count(size['places'], 'place')}, {lines:,} of {size['lines_to_read']:,} lines"


def after_reading(review: ReviewDocument) -> list[str]:
    """Say what the list of places leaves unsaid."""
    places, sentences = review["places"], []
    if has_code(review) and not places:
        sentences.append("No changed line is left to read: it went with its file, or later changes rewrote it.")
    if len(places) < review["size"]["places"]:
        budget = count(review["budget"] or 0, "line")
        sentences.append(f"With some context, these fill the budget of {budget}. `--all` lists more.")
    measured = [place["never_ran"] for place in places if place["never_ran"] is not None]
    if measured and not any(measured):
        sentences.append("The tests ran every changed line of these places that the coverage report measures.")
    return sentences


def location(place: PlaceRow) -> str:
    return f"{place['path']}:{line_span(place['line'], place['end_line'])}"


def never_ran(place: PlaceRow) -> str | None:
    if not (lines := place["never_ran"]):
        return None
    return f"{'line' if len(lines) == 1 else 'lines'} {_spans(lines)} never ran"


def _spans(lines: Sequence[int]) -> str:
    runs = ([line for _, line in run] for _, run in groupby(enumerate(lines), lambda entry: entry[1] - entry[0]))
    return ", ".join(line_span(run[0], run[-1]) for run in runs)


def note_location(note: Note) -> str:
    """A note on a fix is about one line. The others are about their file."""
    return (
        f"{note['path']}:{note['line']}" if note["kind"] in ("undoes_fix", "missing_fix", "fix_chain") else note["path"]
    )


def track_record(review: ReviewDocument) -> str:
    """Say how the judgement of past changes did, beside lines added and a random choice."""
    if (check := review["check"]) is None:
        return "Not checked: the history has no changes that are old enough to replay."
    span = f"{count(check['changes'], 'change')} from {check['cutoff'][:10]} to {check['until'][:10]}"
    forecast = f"bugrank expected {check['expected']:,.0f}"
    if not check["buggy"]:
        return f"Of {span}, none had a bug traced to it ({forecast}), so the comparison is untested here."
    by_size, at_random = check["baselines"]["lines added"], check["baselines"][RANDOM]
    sentences = [
        f"Of {span}, {check['buggy']:,} needed a fix ({forecast}).",
        f"Its riskiest {check['k']:,} held {check['hits']:g} of those, the {check['k']:,} with most lines added held "
        f"{by_size:g}, and a random {check['k']:,} would hold {at_random:g}.",
    ]
    if check["hits"] <= at_random:
        sentences.append("That is no better than a random choice.")
    elif check["hits"] <= by_size:
        sentences.append(f"That is {'worse' if check['hits'] < by_size else 'no better'} than counting lines.")
    if check["buggy"] < _ENOUGH_BUGS:
        sentences.append(f"With only {count(check['buggy'], 'bug')}, luck plays a large part.")
    return " ".join(sentences)
