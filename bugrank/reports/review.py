"""The report of `bugrank review`."""

from bugrank.common.wording import percent, shortened, without_parameters
from bugrank.documents.review import ReviewDocument, ReviewedPlace
from bugrank.documents.site import Site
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


def _draw(screen: Screen, review: ReviewDocument) -> None:
    answer, *comparison = say.headline(review)
    screen.paragraph(say.what_was_reviewed(review), style="dim")
    screen.paragraph(answer, style="bold")
    screen.paragraph(" ".join(comparison))
    if say.has_code(review):
        screen.facts(review["reasons"], 2)
    _changes(screen, review)
    _reading(screen, review)
    _notes(screen, review)
    _helpers(screen, review)
    if say.has_code(review):
        screen.line()
        screen.paragraph(f"Track record: {say.track_record(review)}", style="dim")


def _changes(screen: Screen, review: ReviewDocument) -> None:
    if changes := say.riskiest_changes(review):
        screen.heading("Riskiest changes")
    for change in changes:
        mark = f"  [{word}]" if (word := say.standing(change)) else ""
        subject = shortened(change["subject"] or "", max(screen.width - 19 - len(mark), 20))
        chance = f"{percent(change['probability']):>5}", chance_style(change["probability"])
        screen.line(
            chance, f"  {change['sha'][:SHORT_ID]}  ", subject, (mark, "bold red" if change["blocks"] else "dim")
        )
        commits = say.commits_of(review, change)
        for commit in commits[:_COMMITS_SHOWN]:
            subject = shortened(commit["subject"], max(screen.width - 21, 20))
            screen.line((f"{'':9}{commit['sha'][:SHORT_ID]}  {subject}", "dim"))
        if commits[_COMMITS_SHOWN:]:
            screen.line((f"{'':9}and {len(commits) - _COMMITS_SHOWN:,} more", "dim"))


def _reading(screen: Screen, review: ReviewDocument) -> None:
    if review["places"]:
        screen.heading(f"What to read, in this order: {say.reading_size(review)}")
    for place in review["places"]:
        spans: list[Span] = [f"{place['rank']:>3}  ", (say.location(place), "cyan")]
        is_explained = place["rank"] <= _PLACES_EXPLAINED
        if place["name"]:
            spans.append(f"  {without_parameters(place['name'])}")
        elif not is_explained:
            spans.append((f"  ({place['reasons'][0]})", "dim"))
        screen.line(*spans)
        if is_explained:
            screen.facts(place["reasons"], _INDENT, "dim")
        if untested := say.never_ran(place):
            screen.paragraph(untested, _INDENT, "yellow")
    for sentence in say.after_reading(review):
        screen.paragraph(sentence, 2)


def _notes(screen: Screen, review: ReviewDocument) -> None:
    if notes := review["notes"]:
        screen.heading("Notes")
    # With --all, nothing is left out.
    shown = notes if review["budget"] is None else notes[:_NOTES_SHOWN]
    for note in shown:
        screen.line("  ", (say.note_location(note), "cyan"))
        screen.paragraph(note["text"], _INDENT, "yellow")
    if len(notes) > len(shown):
        screen.line(f"  and {len(notes) - len(shown):,} more, which --all lists")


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
    from bugrank.reports.formats import html

    return html.render("review.html", links=say.links_of(review, site), styles=["review.css"], review=review, say=say)


def view(review: ReviewDocument) -> View:
    sentences = [" ".join(say.headline(review)), f"{say.what_was_reviewed(review)}."]
    if say.has_code(review):
        sentences += [f"Why: {'; '.join(review['reasons'])}.", f"Track record: {say.track_record(review)}"]
    is_measured = any(place["never_ran"] is not None for place in review["places"])
    places = [{**place, "never_ran": say.never_ran(place)} for place in review["places"]]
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
