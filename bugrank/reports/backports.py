"""The report of `bugrank backports`."""

from functools import partial

from bugrank.common.wording import percent, shortened
from bugrank.documents.backports import BackportsDocument, MissingFix
from bugrank.documents.site import Site
from bugrank.reports import backports_sentences as say
from bugrank.reports.formats import PageReport, Screen, Sheet, markdown
from bugrank.reports.formats.markdown import code, prose
from bugrank.reports.links import SHORT_ID, Links
from bugrank.reports.notebook import Excerpt, View

_INDENT, _PLACES_SHOWN = 13, 2
# GitHub refuses a comment of more than 65,536 characters.
_MOST_IN_MARKDOWN = 50
_TITLES = {"present": "Already on the branch", "not_affected": "Not affecting the branch", "declined": "Declined"}
_COLUMNS = (
    "rank",
    "sha",
    "landed",
    "subject",
    "probability",
    "follows",
    "cause",
    "lines",
    "applies",
    "needs",
    "reasons",
)


def report(shown: str = "missing") -> PageReport[BackportsDocument]:
    """Make the report of one of the document's lists. The page has them all."""
    if shown == "missing":
        return PageReport(_draw, _sheet, _markdown, _html)
    name = shown.replace("-", "_")
    return PageReport(partial(_draw_list, name), partial(_sheet_of_list, name), partial(_markdown_of_list, name), _html)


def _draw(screen: Screen, document: BackportsDocument) -> None:
    screen.paragraph(say.headline(document), style="bold")
    for title, rows in say.sections(document):
        screen.line()
        screen.line((f"  #  chance  {title}", "bold"))
        for row in rows:
            _draw_row(screen, row)
    if sentence := say.about_picks(document):
        screen.line()
        screen.paragraph(sentence)
    if command := document["cherry_picks"]["command"]:
        screen.line("  ", (command, "cyan"))
    screen.line()
    screen.paragraph(say.the_rest(document))
    screen.paragraph(f"Track record: {say.track_record(document)}", style="dim")


def _draw_row(screen: Screen, row: MissingFix) -> None:
    subject = shortened(row["subject"], max(screen.width - _INDENT - SHORT_ID - 1, 20))
    screen.line(
        f"{row['rank']:>3}{percent(row['probability']):>8}  ", (row["sha"][:SHORT_ID], "yellow"), " ", (subject, "bold")
    )
    *why, how_it_fits = row["reasons"]
    screen.facts(why, _INDENT)
    for place in row["lines"][:_PLACES_SHOWN]:
        screen.line(" " * _INDENT, (say.location(place), "cyan"))
    screen.paragraph(how_it_fits, _INDENT, "green" if row["applies"] else "yellow")


def _draw_list(name: str, screen: Screen, document: BackportsDocument) -> None:
    rows = say.other_list(document, name)
    screen.paragraph(f"{_TITLES[name]}: {len(rows):,} of the commits that {document['from']} has gained", style="bold")
    for sha, subject, why in rows:
        screen.line((sha[:SHORT_ID], "yellow"), " ", shortened(subject, max(screen.width - SHORT_ID - 1, 20)))
        screen.paragraph(why, SHORT_ID + 1, "dim")


def _flat(row: MissingFix) -> dict[str, object]:
    return {**row, "cause": row["cause"] and row["cause"]["sha"], "lines": list(map(say.location, row["lines"]))}


def _sheet(document: BackportsDocument) -> Sheet:
    return Sheet(_COLUMNS, map(_flat, document["missing"]))


def _sheet_of_list(name: str, document: BackportsDocument) -> Sheet:
    columns = ("sha", "subject", "why")
    return Sheet(columns, [dict(zip(columns, row, strict=True)) for row in say.other_list(document, name)])


def _markdown(document: BackportsDocument, site: Site) -> str:
    links, blocks = Links(site, document["revision"]), []
    for title, rows in say.sections({**document, "missing": document["missing"][:_MOST_IN_MARKDOWN]}):
        blocks += [f"### {title}", "\n".join(_item(row, links) for row in rows)]
    if (more := len(document["missing"]) - _MOST_IN_MARKDOWN) > 0:
        blocks.append(f"There is no room here for the other {more:,}. The HTML and the JSON list them.")
    command = document["cherry_picks"]["command"]
    blocks += [prose(say.about_picks(document)), code(command) if command else "", prose(say.the_rest(document))]
    blocks.append(f"**Track record:** {prose(say.track_record(document))}")
    title = f"bugrank backports: {say.verdict(document)}"
    return markdown.render(title, links, say.headline(document), document["warnings"], filter(None, blocks))


def _item(row: MissingFix, links: Links) -> str:
    facts = [prose(reason, links) for reason in row["reasons"]]
    places = [markdown.link(say.location(each), links.file(**each)) for each in row["lines"][:_PLACES_SHOWN]]
    if places:
        facts.insert(-1, f"here at {', '.join(places)}")
    commit = f"{markdown.commit(links, row['sha'])} {markdown.subject(links, row['subject'])}"
    return "\n    - ".join([f"{row['rank']}. **{prose(percent(row['probability']))}** {commit}", *facts])


def _markdown_of_list(name: str, document: BackportsDocument, site: Site) -> str:
    links = Links(site, document["revision"])
    items = [
        f"- {markdown.commit(links, sha)} {markdown.subject(links, subject)}: {prose(why, links)}"
        for sha, subject, why in say.other_list(document, name)
    ]
    title = f"bugrank backports: {_TITLES[name].lower()}"
    return markdown.render(title, links, say.headline(document), document["warnings"], ["\n".join(items) or "None."])


def _html(document: BackportsDocument, site: Site) -> str:
    from bugrank.reports.formats import html

    links = Links(site, document["revision"])
    return html.render("backports.html", links=links, styles=["lists.css"], document=document, say=say, titles=_TITLES)


def view(document: BackportsDocument) -> View:
    columns = ["rank", "probability", "sha", "subject", "applies", "reasons"]
    sentences = [say.headline(document), f"Track record: {say.track_record(document)}"]
    return View(sentences, [Excerpt("missing", document["missing"], columns)])
