"""`bugrank backports`: upstream's fixes that a branch lacks, most wanted first.

Imports are deferred, so that an answer from the cache costs none of them.
"""

from bugrank.backporting.upstream import FETCH_UPSTREAM, Upstream, commits_ahead, find_upstream
from bugrank.common.errors import BugrankError
from bugrank.common.settings import DEFAULT_TOP
from bugrank.common.wording import valid_text
from bugrank.documents.backports import BackportsDocument
from bugrank.gating import signoffs
from bugrank.miners.releases.branches import lasting_branches, name_of_revision
from bugrank.study.study import Study


def backports_document(
    study: Study, upstream: str | None = None, top: int | None = None, all_rows: bool = False, rev: str | None = None
) -> BackportsDocument:
    """Compare the revision, which was typed as `rev`, with `upstream`."""
    repository, rows = study.repository, study.config.limit("backports.top", top, all_rows, DEFAULT_TOP)
    name = valid_text(name_of_revision(repository, rev, study.revision))
    source = _upstream(study, study.config.get("backports.from", upstream), name)
    declined = signoffs.declined_fixes(repository, study.revision, with_uncommitted=study.on_work_tree)
    globs = study.config.get("gate.tags", default=())
    upstream_study = study.at(source.commit)

    def answer() -> BackportsDocument:
        from bugrank.backporting.listing import listing

        reasons = {sha: (each.reason, each.by, each.at) for sha, each in declined.items()}
        return listing(study, upstream_study, name, source, reasons, globs, rows)

    others = [repository.tags(), lasting_branches(repository)]
    return upstream_study.remembered(["backports", study.revision, name, source, declined, globs, rows, others], answer)


def _upstream(study: Study, given: str | None, name: str) -> Upstream:
    found = find_upstream(study.repository, study.revision, given)
    if found is None:
        raise BugrankError(f"the clone has no default branch to take fixes from. {FETCH_UPSTREAM}")
    if (
        given is None
        and not commits_ahead(study.repository, found, study.revision)
        and f"/{found.name}".endswith(f"/{name}")
    ):
        raise BugrankError(
            f"{name} is the clone's default branch, and so has no upstream. Name the maintenance branch with --rev. "
            f"If this is that branch, the clone lacks upstream. {FETCH_UPSTREAM}"
        )
    return found
