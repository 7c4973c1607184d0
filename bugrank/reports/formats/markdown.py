"""Markdown for GitHub and GitLab.

Text from a repository goes into code spans: backslashes would not stop mentions, issue links, emoji or bare URLs.
"""

import re
from collections.abc import Iterable, Sequence

from bugrank.common.wording import line_range, one_line
from bugrank.reports.links import SHORT_ID, Links

_PIECE = re.compile(r"`([^`]+)`([,.;:]?)(?= |$)|[^ ]+")
_WORD = re.compile(r"""([("]?)(.*?)([)",.;:]*)""")
_PLAIN = re.compile(r"[^\W_]+(?:[-,'][^\W_]+)*(?:\.\d+)?%?|[<>]\d+%|LIISP\(os|")
_SHORT_ID = re.compile(f"[0-9a-f]{{{SHORT_ID}}}")


def render(title: str, links: Links, headline: str, warnings: Iterable[str], blocks: Iterable[str]) -> str:
    """Join blocks that are Markdown already. Warnings come before them, since a job summary may cut them short."""
    notes = [f"> **Warning:** {prose(warning)}" for warning in warnings]
    where = f"In {link(links.name, links.home)} at {commit(links, links.revision)}."
    if links.caveat:
        where += f" {links.caveat}"
    elif not links.home:
        where += f" To read a file there: {code(links.show_command('PATH'))}"
    return "\n\n".join(filter(None, [f"## {title}", prose(headline), *notes, *blocks, where])) + "\n"


def code(text: str) -> str:
    """Show exactly this text, whatever it holds."""
    text = one_line(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    gap = " " if text[:1] in "` " or text[-1:] in "` " else ""
    return f"{fence}{gap}{text}{gap}{fence}"


def link(text: str, address: str | None) -> str:
    """Show text as code, and as a link if there is an address. That must come from `Links`."""
    # At the start of a block, "[a]: b" would define a link and show nothing.
    return f"[{code(text)}]({address})" if address and "]:" not in text else code(text)


def file(links: Links, path: str) -> str:
    return link(path, links.file(path))


def lines(links: Links, path: str, line: int, end_line: int) -> str:
    text, address = line_range(line, end_line), links.file(path, line, end_line)
    return f"[{text}]({address})" if address else text


def commit(links: Links, sha: str) -> str:
    return link(sha[:SHORT_ID], links.commit(sha))


def subject(links: Links, text: str) -> str:
    """Show a commit's subject as code, with a link for each issue that it cites."""
    return " ".join(link(piece.text.strip(), piece.address) for piece in links.in_subject(text) if piece.text.strip())


def prose(text: str, links: Links | None = None) -> str:
    """Write a sentence that may quote a repository: every word that is not plainly a word becomes code.

    With `links`, each short commit id becomes a link.
    """

    def piece(found: re.Match[str]) -> str:
        if found[1]:
            return code(found[1]) + found[2]
        word = _WORD.fullmatch(found[0])
        assert word
        if links and _SHORT_ID.fullmatch(word[2]):
            return word[1] + commit(links, word[2]) + word[3]
        return found[0] if _PLAIN.fullmatch(word[2]) else word[1] + code(word[2]) + word[3]

    return _PIECE.sub(piece, one_line(text))


def folded(summary: str, content: str) -> str:
    """Hide Markdown behind a line of plain words, which must not come from a repository."""
    return f"<details><summary>{summary}</summary>\n\n{content}\n\n</details>"


def table(header: Sequence[str], rows: Iterable[Sequence[object]], right: Sequence[int] = ()) -> str:
    """Write a table of cells that are Markdown already."""
    rule = ["--:" if column in right else ":--" for column in range(len(header))]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in (header, rule, *rows)
    )
