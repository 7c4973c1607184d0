"""A review in Markdown, as a comment on a pull request: the answer and the first places, with the rest folded away."""

from bugrank.common.wording import count, percent, without_parameters
from bugrank.documents.notes import Note
from bugrank.documents.review import PlaceRow, ReviewDocument
from bugrank.documents.site import Site
from bugrank.reports import review_sentences as say
from bugrank.reports.formats import markdown
from bugrank.reports.formats.markdown import code, prose
from bugrank.reports.links import Links

_PLACES_OPEN = 5
# GitHub refuses a comment of more than 65,536 characters.
_MOST_PLACES, _MOST_NOTES, _MOST_COMMITS = 60, 10, 3


def comment(review: ReviewDocument, site: Site) -> str:
    links = say.links_of(review, site)
    blocks = []
    if say.has_code(review):
        blocks.append("\n".join(f"- {prose(reason)}" for reason in review["reasons"]))
    blocks += [*_notes(review, links), *_changes(review, links), *_reading(review, links), *_helpers(review, links)]
    if say.has_code(review):
        blocks.append(f"**Track record:** {prose(say.track_record(review))}")
    blocks.append(f"{prose(say.what_was_reviewed(review))}: {_way_to_diff(review, links)}")
    title = f"bugrank review: {prose(say.verdict(review))}"
    return markdown.render(title, links, " ".join(say.headline(review)), review["warnings"], blocks)


def _way_to_diff(review: ReviewDocument, links: Links) -> str:
    if address := links.comparison(review["base"], say.last_commit(review)):
        return f"[all the changes]({address})"
    return code(
        links.diff_command(review["base"], [review["folder"]] if review["folder"] else [], say.last_commit(review))
    )


def _notes(review: ReviewDocument, links: Links) -> list[str]:
    items = [f"- {_note(note, links)}" for note in review["notes"][:_MOST_NOTES]]
    if (more := len(review["notes"]) - _MOST_NOTES) > 0:
        items.append(f"- and {more:,} more, which the HTML and the JSON list")
    return ["### Notes", "\n".join(items)] if items else []


def _note(note: Note, links: Links) -> str:
    address = links.file(note["path"], note["line"]) if note["line"] else None
    return f"{markdown.link(say.note_location(note), address)}: {markdown.reason(links, note['text'])}"


def _changes(review: ReviewDocument, links: Links) -> list[str]:
    rows = []
    for change in say.riskiest_changes(review):
        commits = [markdown.commit(links, commit["sha"]) for commit in say.commits_of(review, change)]
        more = [f"and {len(commits) - _MOST_COMMITS:,} more"] if commits[_MOST_COMMITS:] else []
        title = f"{markdown.commit(links, change['sha'])} {markdown.subject(links, change['subject'] or '')}"
        rows.append(
            [percent(change["probability"]), title, " ".join([*commits[:_MOST_COMMITS], *more]), say.standing(change)]
        )
    table = markdown.table(["Chance", "Change", "Its commits", "Gate"], rows, right=(0,))
    return ["### Riskiest changes", table] if rows else []


def _reading(review: ReviewDocument, links: Links) -> list[str]:
    items = [_place(place, links) for place in review["places"][:_MOST_PLACES]]
    blocks = [f"### What to read: {say.reading_size(review)}", "\n".join(items[:_PLACES_OPEN])] if items else []
    if rest := items[_PLACES_OPEN:]:
        blocks.append(markdown.folded(count(len(rest), "more place"), "\n".join(rest)))
    if (more := len(review["places"]) - _MOST_PLACES) > 0:
        blocks.append(f"A comment has no room for the other {more:,}. The HTML and the JSON list them.")
    if folded_untested := sum(bool(place["never_ran"]) for place in review["places"][_PLACES_OPEN:]):
        blocks.append(f"Lines never ran in {folded_untested:,} of the places after the first {_PLACES_OPEN}.")
    return [*blocks, *map(prose, say.after_reading(review))]


def _place(place: PlaceRow, links: Links) -> str:
    where = markdown.link(say.location(place), links.file(place["path"], place["line"], place["end_line"]))
    name = f"**{code(without_parameters(place['name']))}** in " if place["name"] else ""
    facts = [markdown.reason(links, reason) for reason in place["reasons"]]
    if untested := say.never_ran(place):
        facts.insert(0, f"**{untested}**")
    return f"{place['rank']}. {name}{where}: {'; '.join(facts)}"


def _helpers(review: ReviewDocument, links: Links) -> list[str]:
    tests = [markdown.file(links, test["path"]) + (" (changed)" if test["changed"] else "") for test in review["tests"]]
    # As code, a name calls nobody to the pull request.
    reviewers = [code(reviewer["name"]) for reviewer in review["reviewers"]]
    lists = {"Tests to run": tests, "Run": list(map(code, review["test_commands"])), "Who could review": reviewers}
    return [f"**{title}:** {', '.join(items)}" for title, items in lists.items() if items]
