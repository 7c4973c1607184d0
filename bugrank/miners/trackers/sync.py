"""Bring the saved issues of one tracker up to date."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from bugrank.common.errors import BugrankError
from bugrank.extractors.days import DAY
from bugrank.miners.trackers.client import Client, Refused, Unavailable
from bugrank.miners.trackers.credentials import Credentials
from bugrank.miners.trackers.exports import Export
from bugrank.miners.trackers.issue import Issue
from bugrank.miners.trackers.live import MINERS, Page
from bugrank.miners.trackers.records import build_issues, json_fields
from bugrank.miners.trackers.sources import Tracker
from bugrank.miners.trackers.store import SavedIssues, Store

_SAVE_EVERY_SECONDS = 2
# Search indexes lag behind edits.
_OVERLAP_SECONDS = 300
_PATIENCE_SECONDS = 900
_PATIENCE_WITH_SAVED_SECONDS = 90
_MAX_PAGES_WITHOUT_NEWS = 20


def sync(tracker: Tracker, credentials: Credentials, folder: Path | None, progress: Callable[[str], None]) -> Export:
    store = Store(folder, tracker)
    saved = store.read("whole")
    signed_in = bool(credentials.token)
    # A token shows old issues that were hidden before, so the first sync with one starts afresh.
    base = saved if saved and saved.signed_in >= signed_in else SavedIssues(signed_in)
    part = store.read("part")
    if part is None or (part.since, part.signed_in) != (base.since, signed_in):
        part = SavedIssues(signed_in, base.since)
    patience = _PATIENCE_WITH_SAVED_SECONDS if saved else _PATIENCE_SECONDS
    try:
        with closing(Client(tracker.api, credentials, patience, progress)) as client:
            warnings = _fetch(tracker, client, part, store, progress)
    except Refused as refusal:
        raise BugrankError(f"Cannot read the issues of {tracker} {refusal}") from None
    except Unavailable as trouble:
        failure = f"Cannot fetch the issues of {tracker}: {trouble}."
        # Another process may have finished meanwhile.
        if saved := store.read("whole"):
            return Export(list(saved.issues.values()), [f"{failure} Using the saved issues{_age(saved)}."])
        kept = f" and it will go on from the {len(part.issues):,} saved so far" if folder and part.cursor else ""
        failure = " ".join([failure, *dict.fromkeys(store.warnings)])
        raise BugrankError(f"{failure} Run it again later{kept}, or give an exported file.") from None
    whole = _join(base, part)
    if whole != saved:
        store.write("whole", whole)
    store.remove("part")
    if not whole.issues:
        warnings.append(f"{tracker} shows no issues. {credentials.advice}")
    elif credentials.withheld:
        warnings.append(f"Only the public issues of {tracker} were read. {credentials.advice}")
    return Export(list(whole.issues.values()), [*warnings, *dict.fromkeys(store.warnings)])


def _fetch(
    tracker: Tracker, client: Client, part: SavedIssues, store: Store, progress: Callable[[str], None]
) -> list[str]:
    """Add the remaining pages to `part`, and save it if anything stops that."""
    progress(f"Fetching the issues of {tracker}")
    miner = MINERS[tracker.kind](tracker, client)
    warnings: list[str] = []
    resuming, stale_pages, next_save = part.cursor is not None, 0, 0.0
    try:
        while True:
            try:
                page = miner.page(part.since, part.cursor)
            except Refused as refusal:
                if not resuming or refusal.status in (401, 403):
                    raise
                # Saved cursors expire.
                resuming, part.cursor, part.issues = False, None, {}
                continue
            resuming = False
            known = len(part.issues)
            part.issues.update((issue.key, issue) for issue in _issues(page, tracker))
            part.started = part.started or client.first_reply_time
            part.cursor = page.cursor
            warnings += page.warnings
            progress(f"Fetched {len(part.issues):,} issues of {tracker}")
            if page.cursor is None:
                return warnings
            stale_pages = stale_pages + 1 if len(part.issues) == known else 0
            if stale_pages > _MAX_PAGES_WITHOUT_NEWS:
                part.cursor = None
                store.remove("part")
                raise Unavailable("its pages go round in a circle")
            if (now := time.monotonic()) >= next_save:
                store.write("part", part)
                next_save = now + max(_SAVE_EVERY_SECONDS, 10 * (time.monotonic() - now))
    finally:
        if part.cursor is not None:
            store.write("part", part)


def _issues(page: Page, tracker: Tracker) -> list[Issue]:
    try:
        issues = build_issues([("a record", json_fields(record)) for record in page.records])
    except BugrankError:
        raise Unavailable("it sent a record without a key, or with a date that cannot be read") from None
    return [
        issue if _names_its_project(issue, tracker) else replace(issue, project=tracker.project) for issue in issues
    ]


def _names_its_project(issue: Issue, tracker: Tracker) -> bool:
    """A name taken from an address may start with the server's own folder."""
    return bool(issue.project) and not issue.project.lower().endswith(f"/{tracker.project.lower()}")


def _join(base: SavedIssues, part: SavedIssues) -> SavedIssues:
    issues = base.issues | part.issues
    # After a rename, the saved issues still carry the old name of their project.
    if project := next((issue.project for issue in part.issues.values()), None):
        issues = {key: old if old.project == project else replace(old, project=project) for key, old in issues.items()}
    newest = max((issue.updated for issue in issues.values() if issue.updated), default=None)
    # An issue on an early page may have changed while later ones were read, so the start of the sync is the limit.
    since = min(newest, part.started) - _OVERLAP_SECONDS if newest and part.started else None
    return SavedIssues(part.signed_in, since if since and since > DAY else None, issues=issues)


def _age(saved: SavedIssues) -> str:
    if saved.since is None:
        return ""
    return f", whose last change is of {datetime.fromtimestamp(saved.since + _OVERLAP_SECONDS, UTC):%Y-%m-%d}"
