"""What travels between the client and a scan's process."""

from dataclasses import dataclass

from bugrank._version import __version__
from bugrank.common.settings import DEFAULT_TOP, Settings
from bugrank.documents.fleet import MemberScan
from bugrank.fleet.listing import Member


@dataclass(frozen=True)
class ScanOptions:
    """What decides a result. The horizon and the model are always given, so that no config can set its own."""

    horizon: int = Settings.horizon
    model: str = Settings.model
    top: int = DEFAULT_TOP
    rev: str | None = None
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    fix_pattern: str | None = None
    version: str = __version__


@dataclass(frozen=True)
class Job:
    member: Member
    options: ScanOptions
    cache: bool
    timeout: float


@dataclass(frozen=True)
class Failure:
    error: str
    fault: bool = False  # bugrank is to blame


Outcome = MemberScan | Failure
