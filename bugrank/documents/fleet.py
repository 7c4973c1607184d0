"""The document of `bugrank fleet`."""

from typing import NotRequired, TypedDict

from bugrank.documents import Document
from bugrank.documents.scan import Check, ScanDocument, State
from bugrank.documents.site import Site


class MemberScan(ScanDocument):
    """One repository's result. The client may never see the clone, so the way to its code comes along."""

    site: NotRequired[Site]


class Caveats(TypedDict):
    stale: bool  # its last commit is more than a horizon older than the fleet's newest
    built_in: bool  # ranked by the built-in weights


class RepositoryRow(Caveats):
    repository: str  # as listed
    name: str  # on its forge; as listed if that is not known
    result: str  # its file in the output folder
    revision: str
    as_of: str
    ranked: int
    expected: float
    check: Check | None
    warnings: list[str]


class FailedRow(TypedDict):
    repository: str
    error: str
    fault: bool


class RiskyFile(TypedDict):
    repository: str
    path: str
    probability: float
    lines: int
    state: State
    reasons: list[str]


class FleetRow(RiskyFile, Caveats):
    rank: int


class FleetDocument(Document):
    as_of: str | None
    horizon_days: int
    top: int
    repositories: list[RepositoryRow]
    failed: list[FailedRow]
    files: list[FleetRow]
