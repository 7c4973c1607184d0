"""Many small edits, judged in one repository, since one pass over all of them is much quicker than a pass for each."""

from typing import NamedTuple

from bugrank.miners.lines.changes import ChangedCode
from bugrank.study.study import open_study


class Judged(NamedTuple):
    added: list[str]  # the lines that count as changed, without their indentation
    removed: int
    new_authors: int  # how many lines of code the edit took for its own

    @property
    def is_change(self):
        return bool(self.added or self.removed)


def judge_edits(repo, edits):
    """Commit the old files of each edit and then its new ones, in a folder of their own."""
    steps = []
    for number, (old, new) in enumerate(edits):
        old, new = ({f"src/{number}/{path}": text for path, text in files.items()} for files in (old, new))
        repo.commit("Start", old)
        steps.append((repo.commit("Change", dict.fromkeys(old) | new), new))
    with open_study(repo.path, cache=False) as study:
        authorship, code = study.authorship, ChangedCode(study.authorship)
        shas = [repo.sha(commit) for commit, _ in steps]
        rows, results = study.history.rows_of(shas), []
        for sha, (_, files) in zip(shas, steps, strict=True):
            changed, added, own = set(code.added[code.added_by == rows[sha]].tolist()), [], 0
            for path, text in files.items():
                lines = authorship.live_lines(path)
                texts = zip(lines.tolist(), text.split("\n"), strict=False)
                added += [each.strip() for line, each in texts if line in changed]
                own += int(((authorship.authors(lines) == rows[sha]) & (authorship.lines.length[lines] > 0)).sum())
            results.append(Judged(added, int((code.removed_by == rows[sha]).sum()), own))
    return results
