"""Text for a terminal. Whatever comes from a repository passes through `one_line`, and is never read as markup."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from bugrank.common.wording import one_line

Span = str | tuple[str, str]  # text, or text and a rich style
_MOST_OPEN_LINES = 2000


@dataclass
class Screen:
    """Lines of styled text. A path is never cut or wrapped, so that it can be copied."""

    width: int = 80
    colour: bool = False
    _lines: list[Sequence[Span]] = field(default_factory=list)
    _settled: list[str] = field(default_factory=list)

    def line(self, *spans: Span) -> None:
        self._lines.append(spans)

    def paragraph(self, text: str, indent: int = 0, style: str = "") -> None:
        room = max(self.width - indent, 20)
        for part in textwrap.wrap(one_line(text), room, break_long_words=False, break_on_hyphens=False):
            self.line(" " * indent, (part, style))

    def heading(self, title: str) -> None:
        self.line()
        self.paragraph(title, style="bold")

    def labelled(self, label: str, text: str) -> None:
        """Write a paragraph that starts after a label, and stays clear of it."""
        first = len(self._lines)
        self.paragraph(text, len(label))
        self._lines[first] = [label, *self._lines[first][1:]]

    def facts(self, facts: Iterable[str], indent: int, style: str = "") -> None:
        """Write as many facts on a line as fit whole."""
        lines: list[str] = []
        for fact in facts:
            if lines and indent + len(lines[-1]) + len(fact) + 2 <= self.width:
                lines[-1] += f"; {fact}"
            else:
                lines.append(fact)
        for line in lines:
            self.paragraph(line, indent, style)

    def table(self, header: Sequence[str], rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> None:
        """Write a table. Columns are set to the right, except those in `left`. A title may have several lines."""
        from rich.cells import cell_len

        titles = [title.split("\n") for title in header]
        height = max(map(len, titles))
        head = list(zip(*([""] * (height - len(title)) + title for title in titles), strict=True))
        cells = [[one_line(str(cell)) for cell in row] for row in [*head, *rows]]
        widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
        for number, row in enumerate(cells):
            gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
            padded = [cell + gaps[i] if i in left else gaps[i] + cell for i, cell in enumerate(row)]
            self.line(("  ".join(padded).rstrip(), "bold" if number < height else ""))

    def settle(self) -> None:
        """Turn the lines so far into text, if they are many. That takes a tenth of the memory."""
        if len(self._lines) > _MOST_OPEN_LINES:
            self._settled.append(self._text())
            self._lines.clear()

    def render(self) -> str:
        return "".join([*self._settled, self._text()])

    def _text(self) -> str:
        lines = [_safe(spans) for spans in self._lines]
        if not self.colour:
            return "".join("".join(text for text, _ in spans) + "\n" for spans in lines)
        from rich.console import Console
        from rich.text import Text

        buffer = io.StringIO()
        text = Text("\n").join(Text.assemble(*spans) for spans in lines)
        Console(file=buffer, force_terminal=True, color_system="standard", soft_wrap=True).print(text)
        return buffer.getvalue()


def _safe(spans: Sequence[Span]) -> list[tuple[str, str]]:
    safe = [(one_line(span), "") if isinstance(span, str) else (one_line(span[0]), span[1]) for span in spans]
    # GitHub Actions obeys a line that starts with "::", indented or not.
    return [("'", ""), *safe] if "".join(text for text, _ in safe).lstrip().startswith("::") else safe
