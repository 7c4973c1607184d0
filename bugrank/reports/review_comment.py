"""A review in Markdown, as a comment on a pull request: the verdict and the facts, with the rest folded away."""

from bugrank.common.wording import count, percent
from bugrank.documents.review import PlaceRow, ReviewDocument
from bugrank.documents.site import Site
from bugrank.reports import change_parts as parts
from bugrank.reports import change_sentences as common
from bugrank.reports import review_sentences as say
from bugrank.reports.formats import markdown
from bugrank.reports.formats.markdown import code, prose
from bugrank.reports.links import Links

_PLACES_OPEN = 5
# GitHub refuses a comment of more than 65,536 characters.
_MOST_PLACES, _MOST_COMMITS = 60, 3


def comment(review: ReviewDocument, site: Site) -> str:
    links = common.links_of(review, site)
    # --all asks for every place, however quiet the change is.
    if say.is_quiet(review) and review["budget"] is not None:
        return parts.one_line_comment("review", _in_one_line(review, links), review["warnings"])
    blocks = [code(command)] if (command := say.sign_off_command(review)) else []
    blocks += [*parts.facts_in_markdown(review["notes"], links), *_odds(review), *_changes(review, links)]
    blocks += [*_reading(review, links), *_repeated_edits(review, links)]
    blocks += parts.notes_in_markdown("Notes", common.other_notes(review["notes"]), links)
    blocks += _helpers(review, links)
    if say.has_code(review):
        blocks.append(markdown.folded("Track record in this repository", prose(say.track_record(review))))
    blocks.append(f"{prose(say.what_was_reviewed(review))}: {_way_to_diff(review, links)}")
    title = f"bugrank review: {say.verdict(review)}"
    return markdown.render(title, links, " ".join(say.next_steps(review)), review["warnings"], blocks)


def _in_one_line(review: ReviewDocument, links: Links) -> str:
    if not say.has_code(review):
        return f"{say.verdict(review)}."
    start = f" Start reading at {parts.place_in_markdown(review['places'][0], links)}." if review["places"] else ""
    repeated = [f"{edit['text']}." for edit in review["repeated_edits"][:1]]
    return prose(" ".join([f"{say.verdict(review)}.", say.odds(review)[0], *repeated])) + start


def _odds(review: ReviewDocument) -> list[str]:
    reasons = "\n".join(f"- {prose(reason)}" for reason in review["reasons"])
    return [prose(" ".join(say.odds(review))), *([reasons] if say.has_code(review) else [])]


def _way_to_diff(review: ReviewDocument, links: Links) -> str:
    if address := links.comparison(review["base"], say.last_commit(review)):
        return f"[all the changes]({address})"
    return code(
        links.diff_command(review["base"], [review["folder"]] if review["folder"] else [], say.last_commit(review))
    )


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


def _repeated_edits(review: ReviewDocument, links: Links) -> list[str]:
    items = []
    for edit in review["repeated_edits"]:
        example = markdown.link(f"{edit['path']}:{edit['line']}", links.file(edit["path"], edit["line"]))
        items.append(f"- {prose(edit['text'])}, such as {example}")
    return [f"### {say.REPEATED_EDITS}", "\n".join(items)] if items else []


def _place(place: PlaceRow, links: Links) -> str:
    facts = [prose(reason, links) for reason in place["reasons"]]
    if untested := common.never_ran(place):
        facts.insert(0, f"**{untested}**")
    return f"{place['rank']}. {parts.place_in_markdown(place, links)}: {'; '.join(facts)}"


def _helpers(review: ReviewDocument, links: Links) -> list[str]:
    tests = [markdown.file(links, test["path"]) + (" (changed)" if test["changed"] else "") for test in review["tests"]]
    # As code, a name calls nobody to the pull request.
    reviewers = [code(reviewer["name"]) for reviewer in review["reviewers"]]
    lists = {"Tests to run": tests, "Run": list(map(code, review["test_commands"])), "Who could review": reviewers}
    return [f"**{title}:** {', '.join(items)}" for title, items in lists.items() if items]
