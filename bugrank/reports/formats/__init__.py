"""What a command's report must give, and a module for each format. A format knows no command."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from bugrank.common.settings import BASIC_FORMATS, PAGE_FORMATS, REPORT_FORMATS
from bugrank.documents import Document
from bugrank.documents.site import Site, unlinked
from bugrank.reports.formats import codequality, csv, json, sarif
from bugrank.reports.formats.csv import Sheet
from bugrank.reports.formats.findings import Findings
from bugrank.reports.formats.terminal import Screen

AnyDocument = TypeVar("AnyDocument", bound=Document)


@dataclass(frozen=True)
class Report(Generic[AnyDocument]):
    """The formats that every command has. JSON is the document itself."""

    table: Callable[[Screen, AnyDocument], None]
    csv: Callable[[AnyDocument], Sheet]

    formats: ClassVar[tuple[str, ...]] = BASIC_FORMATS

    def render(self, document: AnyDocument, format: str | None, screen: Screen, site: Site | None = None) -> str:
        """Write the document in a format. The default is the table, which is drawn on the screen."""
        if format == "json":
            return json.render(document)
        if format == "csv":
            return csv.render(self.csv(document))
        self.table(screen, document)
        return screen.render()

    def pieces(
        self, document: AnyDocument, format: str | None, screen: Screen, site: Site | None = None
    ) -> Iterable[str]:
        """Do as `render` does, but a piece at a time, so that lazy rows are never all in memory."""
        if format == "json":
            return json.pieces(document)
        if format == "csv":
            return csv.pieces(self.csv(document))
        return [self.render(document, format, screen, site)]

    def warnings(self, document: AnyDocument, format: str | None) -> list[str]:
        return document["warnings"]


@dataclass(frozen=True)
class PageReport(Report[AnyDocument]):
    """With Markdown and HTML too. On GitHub Actions it also writes the job's summary."""

    markdown: Callable[[AnyDocument, Site], str]
    html: Callable[[AnyDocument, Site], str]  # imports `formats.html` when called, as that is slow to load

    formats: ClassVar[tuple[str, ...]] = PAGE_FORMATS

    def render(self, document: AnyDocument, format: str | None, screen: Screen, site: Site | None = None) -> str:
        if format == "markdown":
            return self.markdown(document, site or unlinked())
        if format == "html":
            return self.html(document, site or unlinked())
        return super().render(document, format, screen)


@dataclass(frozen=True)
class CiReport(PageReport[AnyDocument]):
    """All seven formats. On GitHub Actions it also writes annotations."""

    findings: Callable[[AnyDocument], Findings]  # for SARIF and Code Quality

    formats: ClassVar[tuple[str, ...]] = REPORT_FORMATS

    def render(self, document: AnyDocument, format: str | None, screen: Screen, site: Site | None = None) -> str:
        if format == "sarif":
            return sarif.render(self.findings(document), self.warnings(document, format))
        if format == "codequality":
            return codequality.render(self.findings(document))
        return super().render(document, format, screen, site)

    def warnings(self, document: AnyDocument, format: str | None) -> list[str]:
        of_format = sarif.limit_warnings(self.findings(document)) if format == "sarif" else []
        return [*document["warnings"], *of_format]
