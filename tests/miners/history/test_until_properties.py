from dataclasses import fields

from hypothesis import given, settings
from hypothesis import strategies as st

from bugrank.miners.history.file_timeline import file_timeline
from bugrank.study.study import open_study
from support.repos import DAY, EPOCH, Repo, source
from support.stories import Teller, stories


def known_to(history):
    commits, edits = history.log.commits, history.log.edits
    timeline = file_timeline(history)
    columns = {
        **vars(commits),
        **{field.name: getattr(edits, field.name) for field in fields(edits)},
        **{f"filings.{name}": column for name, column in vars(history.log.filings).items()},
        "files": history.files,
        "clock": history.clock,
        "worked": history.worked,
        "work": history.work,
        "chance": history.verdicts.chance,
        **{f"changes.{name}": column for name, column in vars(timeline.changes).items()},
        **{f"versions.{name}": column for name, column in vars(timeline.versions).items()},
        "marking_fix_of": history.marking_fix_of,
    }
    return {name: column.tolist() for name, column in columns.items()} | {
        "messages": list(history.log.messages),
        "paths": history.log.paths,
        "live_files": history.live_files,
        "warnings": history.warnings(),
    }


@settings(max_examples=25)
@given(stories, stories, st.integers(0, 10))
def test_a_cut_history_is_the_one_that_was_mined_before_the_rest_happened(tmp_path_factory, story, future, length):
    told = Teller(Repo(tmp_path_factory.mktemp("story"))).tell(story[:length])
    with open_study(told.repo.path, cache=False) as study:
        cut_off, then = len(study.history.log) - 1, known_to(study.history)
    told.tell(future)
    with open_study(told.repo.path, cache=False) as study:
        assert known_to(study.history) != then
        assert known_to(study.history.until(cut_off)) == then


def test_no_later_subtree_copy_restoration_or_listing_reaches_a_cut_off(repo):
    repo.edit("Start", "a.py", "gone.py")
    repo.switch("develop")
    original = repo.edit("fix: crash", "a.py")
    picked, gone = repo.files["a.py"], repo.files["gone.py"]
    repo.edit("fix: written early, landed late", "early.py", "gone.py")
    repo.branch = "library"
    repo.commit("Start the library", {"a.py": source("library")}, at=EPOCH - 900 * DAY)
    repo.edit("fix: long ago", "a.py", at=EPOCH - 800 * DAY)
    repo.switch("main")
    repo.commit(f"fix: crash\n\n(cherry picked from commit {repo.sha(original)})", {"a.py": picked})
    indented = repo.edit("Indent", "a.py")
    repo.commit("Remove", {"gone.py": None})
    repo.commit("Revert", {"gone.py": gone})
    repo.merge_into_folder("library", "lib")
    repo.merge("develop", days=300)
    repo.commit("List", {".git-blame-ignore-revs": repo.sha(indented)})
    repo.switch("library")
    repo.rename("a.py", "b.py")
    repo.switch("main")
    repo.merge_into_folder("library", "lib")
    repo.edit("Wake up", "README.md", days=6 * 365)
    with open_study(repo.path, cache=False) as study:
        for cut_off in study.history.main_line.tolist():
            with open_study(repo.path, rev=study.history.sha(cut_off), cache=False) as earlier:
                assert known_to(study.history.until(cut_off)) == known_to(earlier.history)
