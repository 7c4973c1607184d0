"""A project in which a fix added a check and its test, and later commits reworded and moved that check."""

from support.repos import source

FILES, FILES_TEST = "src/files.py", "tests/test_files.py"
UNGUARDED = """\
def join(folder, name):
    name = normalise(name)
    if is_absolute(name):
        return None
    target = folder + "/" + name
    return target


def size(folder):
    entries = list_entries(folder)
    return sum(entry.size for entry in entries)
"""
CHECK = '    if name.startswith("../"):\n        raise OutsideFolder(name)\n'
GUARDED = UNGUARDED.replace("    target =", CHECK + "    target =")
OLD_TEST = 'def test_size():\n    assert size("empty") == 0\n'
FIX_TEST = '\n\ndef test_parent_is_refused():\n    with raises(OutsideFolder):\n        join("a", "../b")\n'
FIX_SUBJECT = "fix: join escapes the folder"


def guarded(repo):
    """Sets `repo.start` and `repo.fix` to those commits' ids. The check is on lines 5 and 6."""
    others = {"pytest.ini": "[pytest]\n", "src/other.py": source("other"), FILES_TEST: OLD_TEST}
    start = repo.commit("Start", {FILES: UNGUARDED} | others)
    fix = repo.commit(f"{FIX_SUBJECT}\n\nCloses #12", {FILES: GUARDED, FILES_TEST: OLD_TEST + FIX_TEST})
    repo.start, repo.fix = repo.sha(start), repo.sha(fix)
    return repo


def rewrite(repo, message, old, new, path=FILES, **options):
    """Commit one replacement in a file, and give the commit's id."""
    assert old in repo.files[path]
    return repo.sha(repo.commit(message, {path: repo.files[path].replace(old, new)}, **options))
