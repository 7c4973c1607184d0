"""`bugrank files`: every file with its role; and the scan's summary of how it read the repository."""

from collections import Counter

from bugrank.common.wording import valid_text
from bugrank.documents.files import FileRow, FilesDocument
from bugrank.documents.scan import Reading
from bugrank.miners.history.history import History
from bugrank.miners.history.roles import Role, RoleFinding
from bugrank.study.envelope import all_warnings, head
from bugrank.study.study import Study


def files_document(study: Study) -> FilesDocument:
    rows = [
        FileRow(path=valid_text(path), role=role.name.lower(), ranked=role is Role.PRODUCT, reason=reason)
        for path, (role, reason) in sorted(_findings(study.history).items())
    ]
    return {**head(study), "files": rows, "warnings": all_warnings(study)}


def reading_of(history: History) -> Reading:
    """Count the files of the studied folder, and the commits of the whole repository, which the model learns from."""
    roles = Counter(finding.role for finding in _findings(history).values())
    ranked = roles.pop(Role.PRODUCT, 0)
    return {
        "ranked": ranked,
        "left_out": roles.total(),
        "left_out_by_role": {role.name.lower(): roles[role] for role in sorted(roles)},
        "commits": len(history.log),
        "fixes": int(history.verdicts.is_fix.sum()),
    }


def _findings(history: History) -> dict[str, RoleFinding]:
    repository = history.repository
    paths = (path for path in repository.tree(history.revision) if path.startswith(repository.folder))
    return {path: history.role_rules.finding(path) for path in paths}
