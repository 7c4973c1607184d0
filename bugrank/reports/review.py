"""The report of `bugrank review`."""

from bugrank.common.settings import DEFAULT_BUDGET
from bugrank.common.wording import count, percent, shortened, without_parameters
from bugrank.documents.review import RepeatedEdit, ReviewDocument, ReviewedChange, ReviewedPlace
from bugrank.documents.site import Site
from bugrank.reports import change_parts as parts
from bugrank.reports import change_sentences as common
from bugrank.reports import review_sentences as say
from bugrank.reports.formats import CiReport, Screen, Sheet
from bugrank.reports.formats.terminal import Span
from bugrank.reports.links import SHORT_ID
from bugrank.reports.notebook import Excerpt, View
from bugrank.reports.review_comment import comment
from bugrank.reports.review_findings import findings
from bugrank.reports.sentences import chance_style

_INDENT = 5
# What keeps the table to one screen. The other formats have the rest.
_PLACES_EXPLAINED, _NOTES_SHOWN, _COMMITS_SHOWN = 3, 5, 2
_RELEASE_PLACES, _RELEASE_NOTES, _RELEASE_EDITS = 5, 2, 1


def _draw(screen: Screen, review: ReviewDocument) -> None:
    # A release has too much for one screen. Whoever sets a budget, or gives --all, has asked for it anyway.
    in_brief = review["scope"] == "release" and review["budget"] == DEFAULT_BUDGET
    most_notes = None if review["budget"] is None else _RELEASE_NOTES if in_brief else _NOTES_SHOWN
    _verdict(screen, review)
    for title, notes in common.facts(review["notes"]).items():
        parts.draw_notes(screen, title, notes, most_notes, "--all")
    _odds(screen, review, in_brief)
    if in_brief:
        _rest_of_release(screen, review)
    else:
        _reading(screen, review)
        _repeated_edits(screen, review["repeated_edits"])
        parts.draw_notes(screen, "Notes", common.other_notes(review["notes"]), most_notes, "--all")
        _helpers(screen, review)
    if say.has_code(review):
        screen.line()
        screen.paragraph(f"Track record: {say.track_record(review)}", style="dim")


def _verdict(screen: Screen, review: ReviewDocument) -> None:
    style = {True: "bold green", False: "bold red", None: "bold"}[say.gate_passes(review)]
    screen.paragraph(f"{say.opening(review)}.", style=style)
    if steps := say.next_steps(review):
        screen.labelled("Next: ", " ".join(steps))
    if command := say.sign_off_command(review):
        screen.line(" " * len("Next: "), (command, "dim"))


def _odds(screen: Screen, review: ReviewDocument, in_brief: bool) -> None:
    chance, *comparison = say.odds(review)
    screen.line()
    screen.paragraph(say.what_was_reviewed(review), style="dim")
    screen.paragraph(chance, style="bold")
    screen.paragraph(" ".join(comparison))
    if say.has_code(review) and not in_brief:
        screen.facts(review["reasons"], 2)
    for change in say.riskiest_changes(review):
        _change(screen, change)
        commits = [] if in_brief else say.commits_of(review, change)
        for commit in commits[:_COMMITS_SHOWN]:
            subject = shortened(commit["subject"], max(screen.width - 21, 20))
            screen.line((f"{'':9}{commit['sha'][:SHORT_ID]}  {subject}", "dim"))
        if commits[_COMMITS_SHOWN:]:
            screen.line((f"{'':9}and {len(commits) - _COMMITS_SHOWN:,} more", "dim"))


def _change(screen: Screen, change: ReviewedChange) -> None:
    mark = f"  [{word}]" if (word := say.standing(change)) else ""
    subject = shortened(change["subject"] or "", max(screen.width - 19 - len(mark), 20))
    chance = f"{percent(change['probability']):>5}", chance_style(change["probability"])
    screen.line(chance, f"  {change['sha'][:SHORT_ID]}  ", subject, (mark, "bold red" if change["blocks"] else "dim"))


def _reading(screen: Screen, review: ReviewDocument) -> None:
    if review["places"]:
        screen.heading(f"What to read, in this order: {say.reading_size(review)}")
    for place in review["places"]:
        _place(screen, place, is_explained=place["rank"] <= _PLACES_EXPLAINED)
    for sentence in say.after_reading(review):
        screen.paragraph(sentence, 2)


def _repeated_edits(screen: Screen, edits: list[RepeatedEdit]) -> None:
    if edits:
        screen.heading(say.REPEATED_EDITS)
    for edit in edits:
        screen.paragraph(f"{edit['text']}, such as {edit['path']}:{edit['line']}", 2)


def _place(screen: Screen, place: ReviewedPlace, is_explained: bool) -> None:
    spans: list[Span] = [f"{place['rank']:>3}  ", (common.location(place), "cyan")]
    if place["name"]:
        spans.append(f"  {without_parameters(place['name'])}")
    elif not is_explained:
        spans.append((f"  ({place['reasons'][0]})", "dim"))
    screen.line(*spans)
    if is_explained:
        screen.facts(place["reasons"], _INDENT, "dim")
    if untested := common.never_ran(place):
        screen.paragraph(untested, _INDENT, "yellow")


def _rest_of_release(screen: Screen, review: ReviewDocument) -> None:
    """List the first places, and only count the rest. What was not judged must still be said."""
    if review["places"]:
        screen.heading(f"What to read first: {say.reading_size(review, _RELEASE_PLACES)}")
    else:
        screen.paragraph(" ".join(say.after_reading(review)), 2)
    for place in review["places"][:_RELEASE_PLACES]:
        _place(screen, place, is_explained=False)
    _repeated_edits(screen, review["repeated_edits"][:_RELEASE_EDITS])
    notes = common.other_notes(review["notes"])
    unjudged = [note["text"] for note in notes if note["kind"] == "not_judged"]
    unlisted = [
        (review["size"]["places"] - len(review["places"][:_RELEASE_PLACES]), "more place", "more places"),
        (len(notes) - len(unjudged), "note", "notes"),
        (len(review["tests"]), "test to run", "tests to run"),
    ]
    counts = ", ".join(count(*kind) for kind in unlisted if kind[0])
    if counts or unjudged:
        screen.line()
    for text in unjudged:
        screen.paragraph(text, style="yellow")
    if counts:
        screen.paragraph(f"Not shown: {counts}. Use --all, or --format html for a page with the diffs.")


def _helpers(screen: Screen, review: ReviewDocument) -> None:
    if review["tests"]:
        screen.heading("Tests to run")
    for test in review["tests"]:
        screen.line(f"  {test['path']}", (" (changed)" if test["changed"] else "", "dim"))
    for command in review["test_commands"]:
        screen.line("  ", ("Run: ", "bold"), command)
    if review["reviewers"]:
        screen.heading("Who could review")
    for reviewer in review["reviewers"]:
        screen.line(f"  {reviewer['name']}", (f": {reviewer['why']}", "dim"))


def _sheet(review: ReviewDocument) -> Sheet:
    return Sheet(ReviewedPlace.__annotations__, review["places"])


def _html(review: ReviewDocument, site: Site) -> str:
    return parts.page("review.html", review, site, review=review, say=say)


def view(review: ReviewDocument) -> View:
    sentences = [f"{say.opening(review)}.", " ".join(say.odds(review)), f"{say.what_was_reviewed(review)}."]
    if say.has_code(review):
        sentences += [f"Why: {'; '.join(review['reasons'])}.", f"Track record: {say.track_record(review)}"]
    is_measured = any(place["never_ran"] is not None for place in review["places"])
    places = [{**place, "never_ran": common.never_ran(place)} for place in review["places"]]
    columns = ["rank", "path", "line", "name", "reasons"]
    tables = [
        Excerpt("places", places, [*columns, "never_ran"] if is_measured else columns),
        Excerpt("notes", review["notes"], ["kind", "path", "text"]),
        Excerpt("changes", review["changes"], ["probability", "sha", "subject", "blocks"]),
        Excerpt("commits", review["commits"], ["probability", "sha", "subject"]),
        Excerpt("tests", review["tests"], ["path", "why"]),
        Excerpt("reviewers", review["reviewers"], ["name", "why"]),
    ]
    return View(sentences, tables)


REPORT = CiReport(table=_draw, csv=_sheet, markdown=comment, html=_html, findings=findings)
