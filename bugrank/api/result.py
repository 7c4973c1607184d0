"""What every result has: its document, its reports, and its form in a notebook."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, TypeVar

from bugrank.common.errors import BugrankError
from bugrank.documents import StudyDocument
from bugrank.documents.site import Site, unlinked
from bugrank.reports import notebook
from bugrank.reports.formats import Report, Screen
from bugrank.reports.links import Links

if TYPE_CHECKING:
    import pandas as pd

_Document = TypeVar("_Document", bound=StudyDocument)


@dataclass(frozen=True, repr=False)
class Result(Generic[_Document]):
    """A subclass names its command's report, and says in `_view` what a notebook shows."""

    document: _Document  # what --format json prints
    site: Site | None = field(default=None, compare=False)
    _report: ClassVar[Report[Any]]
    _view: ClassVar[staticmethod[[Any], notebook.View]]

    @property
    def revision(self) -> str:
        return self.document["revision"]

    @property
    def as_of(self) -> str:
        return self.document["as_of"]

    @property
    def warnings(self) -> list[str]:
        return self.document["warnings"]

    def render(self, format: str = "table") -> str:
        """Write the result as the command does with --format."""
        if format not in (formats := self._formats()):
            raise BugrankError(f"format is {format!r}. It must be one of {', '.join(formats)}.")
        return self._report.render(self.document, format, Screen(), self.site)

    def _formats(self) -> Sequence[str]:
        return self._report.formats

    def _links(self, site: Site) -> Links:
        return Links(site, self.revision)

    def _repr_html_(self) -> str:
        return notebook.render(self._view(self.document), self._links(self.site or unlinked()), self.warnings)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {self.revision[:10]}, {self.as_of}>"


def frame(rows: Sequence[Mapping[str, object]], columns: Collection[str] = ()) -> pd.DataFrame:
    """Make a DataFrame. One without rows still has the columns, so that a program can select them."""
    import pandas as pd

    return pd.DataFrame(rows) if rows else pd.DataFrame(columns=list(columns))


def value_of(key: str) -> Any:
    """Declare an attribute that gives the document's value under this key."""
    return property(lambda result: result.document[key])


def table_of(key: str, row_type: type) -> Any:
    """Declare an attribute that gives the document's list under this key, as a DataFrame."""
    return cached_property(lambda result: frame(result.document[key], row_type.__annotations__))
