"""What a review says, in every format."""

from bugrank.common.wording import count, percent
from bugrank.documents.review import ReviewDocument, ReviewedChange, ReviewedCommit
from bugrank.gating.policy import Policy
from bugrank.reports import change_sentences as common
from bugrank.reports.links import SHORT_ID
from bugrank.reports.sentences import RANDOM

NO_CODE = "Comments, formatting, moved definitions, the project's version, tests and docs do not count."
REPEATED_EDITS = "Repeated edits, which count once"
_RISKIEST_CHANGES = 5
# With fewer, luck alone moves the hits of a tenth of the changes by half or more.
_ENOUGH_BUGS = 30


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


def gate_passes(review: ReviewDocument) -> bool | None:
    """The review of one landing answers for that landing, whatever else its release holds."""
    if review["scope"] == "change" and review["gate_passes"] is not None:
        return not _blocking(review)
    return review["gate_passes"]


def _blocking(review: ReviewDocument) -> list[ReviewedChange]:
    return [change for change in review["changes"] if change["blocks"]]


def _notes_of(review: ReviewDocument, kind: str) -> int:
    return sum(note["kind"] == kind for note in review["notes"])


def is_quiet(review: ReviewDocument) -> bool:
    """Tell whether a change has nothing to act on: it passes, it is not risky, and there is no note on it."""
    untested = any(place["never_ran"] for place in review["places"])
    to_say = review["notes"] or review["unread"] or review["uncommitted"] or untested
    is_risky = review["percentile"] >= Policy.percentile or any(map(standing, review["changes"]))
    return review["scope"] != "release" and bool(gate_passes(review)) and not (to_say or is_risky)


def verdict(review: ReviewDocument) -> str:
    """Say what the gate would make of it, and name any missing or undone fix. It has no capital and no full stop."""
    facts = []
    if missing := _notes_of(review, "missing_fix"):
        facts.append(f"the branch lacks {count(missing, 'upstream fix')}")
    if undone := _notes_of(review, "undoes_fix"):
        facts.append(f"{count(undone, 'earlier fix is', 'earlier fixes are')} undone")
    passes = gate_passes(review)
    if blocking := len(_blocking(review)):
        is_release = review["scope"] == "release"
        needs = count(blocking, "change needs", "changes need") if is_release else "this change needs"
        facts.append(f"{needs} a sign-off")
    elif not has_code(review) and not review["unread"] and not facts and passes:
        return "the gate would pass, as no product code changed"
    said = ", and ".join(facts)
    if passes is None:
        return f"{said}, and the gate's verdict is not known" if said else "the gate's verdict is not known"
    if passes:
        return f"the gate would pass, but {said}" if said else "the gate would pass"
    return f"the gate would fail: {said}"


def opening(review: ReviewDocument) -> str:
    """Give the verdict as the start of a sentence."""
    return f"{(said := verdict(review))[0].upper()}{said[1:]}"


def next_steps(review: ReviewDocument) -> list[str]:
    """Say what to do. Words in backticks are to be typed as they stand."""
    steps = []
    if _notes_of(review, "missing_fix"):
        steps.append("Cherry-pick each missing fix, or decline it with `bugrank accept --fix`.")
    if _notes_of(review, "undoes_fix"):
        steps.append("Put each undone fix back, or check that its bug does not return.")
    if sign_off_command(review):
        steps += ["Read the change, and sign it off with the command below.", common.how_to_sign_off(review)]
    elif _blocking(review):
        steps.append("Read each change that blocks, and sign it off. `bugrank gate` prints the commands.")
    elif review["places"] and not steps:
        steps.append(f"Read the places below{', and run the tests' if review['tests'] else ''}.")
    return steps


def sign_off_command(review: ReviewDocument) -> str | None:
    blocking = _blocking(review)
    return blocking[0]["accept_command"] if blocking and review["scope"] != "release" else None


def odds(review: ReviewDocument) -> list[str]:
    """Give the chance, then how it compares, and what it leaves out."""
    return [*_chance(review), *([common.UNCOMMITTED_NOT_JUDGED] if review["uncommitted"] else [])]


def _chance(review: ReviewDocument) -> list[str]:
    if not has_code(review):
        if review["unread"]:
            return [f"{count(len(review['unread']), 'changed file')} could not be judged.", "No other code changed."]
        if _notes_of(review, "not_judged"):
            return ["No product code changed, but other files that can change behaviour did.", "A note names them."]
        return ["No product code changed.", NO_CODE]
    chance, within = percent(review["probability"]), f"within {count(review['horizon_days'], 'day')}"
    if review["scope"] != "release":
        return [f"{chance} chance that this change will need a bug fix {within}.", _comparison(review)]
    changes = count(len(review["changes"]), "change")
    if expected := _bugs_to_expect(review):
        return [f"Of {changes} to code, expect about {expected:,} to need a bug fix {within}."]
    return [f"{chance} chance that this release will need a bug fix {within}.", f"It has {changes} to code."]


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


def reading_size(review: ReviewDocument, most: int | None = None) -> str:
    """Say how much the listed places hold, or the first `most` of them."""
    size, places = review["size"], review["places"][:most]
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
        sentences.append(f"These places fill the reading budget of {budget}. `--all` lists the rest.")
    measured = [place["never_ran"] for place in places if place["never_ran"] is not None]
    if measured and not any(measured):
        sentences.append("The tests ran every changed line of these places that the coverage report measures.")
    return sentences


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
        f"The {check['k']:,} that it ranked riskiest held {check['hits']:g} of those.",
        f"The {check['k']:,} with most lines added held {by_size:g}, "
        f"and a random {check['k']:,} would hold {at_random:g}.",
    ]
    if check["hits"] <= at_random:
        sentences.append("That is no better than a random choice.")
    elif check["hits"] <= by_size:
        sentences.append(f"That is {'worse' if check['hits'] < by_size else 'no better'} than counting lines.")
    if check["buggy"] < _ENOUGH_BUGS:
        sentences.append(f"With only {count(check['buggy'], 'bug')}, luck plays a large part.")
    return " ".join(sentences)
