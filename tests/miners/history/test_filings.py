"""What a changelog says of a commit beats its message."""

import codecs

import pytest

from bugrank.miners.git.scratch import Scratch
from bugrank.study.study import open_study
from support.cli import run, run_json
from support.mined import fixes
from support.repos import DAY, EPOCH, git, source

QUIET, LOUD = "Leave the thirtieth day free", "Fix the price at checkout time"
OLDER = "## 1.0.0\n\n### Added\n\n- A cart.\n\n### Fixed\n\n- The total.\n"
BOB = "Bob <bob@example.com>"


@pytest.fixture
def shop(repo):
    repo.commit("Start", {name: source(name) for name in ("a.py", "b.py", "c.py")} | {"CHANGELOG.md": OLDER})
    return repo


def change(repo, message, notes, path="a.py", **options):
    """Commit a change of code together with these files."""
    return repo.commit(message, {path: repo.files[path] + f"step = {len(repo.files[path])}\n"} | notes, **options)


def rows(repo, *args):
    return {row["sha"]: row for row in run_json("commits", repo.path, *args)["commits"]}


def verdict(repo, mark=None, *args):
    row = rows(repo, *args)[repo.sha(mark)]
    return row["fix"], row["reason"]


def changeset(bump, summary):
    return f'---\n"shop": {bump}\n---\n\n{summary}\n'


FRAGMENTS = [
    ("changelog/12.bugfix.rst", "Text", True),
    ("CHANGES/12.bugfix", "Text", True),
    ("src/shop/newsfragments/+free-day.fixed.2.md", "Text", True),
    ("doc/whatsnew/fragments/12.false_positive", "Text", True),
    ("news/12.security.md", "Text", True),
    ("changelog/12.feature.rst", "Text", False),
    ("changelog.d/12.removal", "Text", False),
    ("doc/release/upcoming_changes/12.new_feature.rst", "Text", False),
    ("changelog/fix_the_free_day_20240101.md", "Text", True),
    ("changelog/new_fix_price_cop.md", "Text", False),
    ("releasenotes/notes/add-day-0123456789abcdef.yaml", "---\nfixes:\n  - |\n    Text\n", True),
    ("releasenotes/notes/fix-price-0123456789abcdef.yaml", "---\nfeatures_cart:\n  - Text\n", False),
    ("releasenotes/notes/both-0123456789abcdef.yaml", "features:\n  - Text\nfixes:\n  - Text\n", True),
    (".changeset/new-cats-dance.md", changeset("patch", "The last day is free."), True),
    (".changeset/new-cats-dance.md", changeset("patch", "chore: tidy up"), False),
    (".changeset/fixed-dogs-sing.md", changeset("minor", "Prices are set at checkout."), False),
    (".changes/unreleased/Fixed-20240101-120000.yaml", "kind: Fixed\nbody: Text\ncustom:\n  Issue: 1\n", True),
    (".changes/unreleased/Under the Hood-20240101-120000.yaml", "kind: Under the Hood\nbody: Text\n", False),
    ("doc/build/changelog/unreleased_20/12.rst", ".. change::\n    :tags: orm, bug\n\n    Text\n", True),
    ("doc/build/changelog/unreleased_20/12.rst", ".. change::\n    :tags: usecase, orm\n\n    Text\n", False),
    (".changelog/12.txt", "```release-note:bug\nText\n```\n", True),
    ("changelog.d/20240101_ada.md", "<!--\n### Fixed\n\n- A bullet\n-->\n### Added\n\n- Text\n", False),
    ("changelog.d/20240101_ada.rst", ".. Added\n.. -----\n\nFixed\n-----\n\n- Text\n", True),
]


@pytest.mark.parametrize(("path", "text", "is_fix"), FRAGMENTS)
def test_a_fragment_decides(shop, path, text, is_fix):
    change(shop, QUIET if is_fix else LOUD, {path: text})
    said, reason = verdict(shop)
    assert said == is_fix and reason.startswith("changelog: ") and reason.endswith(f" in {path}")
    assert fixes(shop.path)["a.py"] == is_fix


@pytest.mark.parametrize(
    "path",
    ["changelog/12.misc.rst", "changelog/README.bugfix.rst", "vendor/lib/news/12.bugfix", "tests/news/12.feature"],
)
@pytest.mark.parametrize("message", [QUIET, LOUD])
def test_a_vague_or_foreign_fragment_leaves_it_to_the_message(shop, path, message):
    change(shop, message, {path: "Text"})
    assert verdict(shop)[0] == (message == LOUD)


ENTRY = "- The last day costs nothing.\n"
SECTIONS = [
    ("## [Unreleased]\n\n### Added\n\n- Tax.\n\n### Fixed\n\n{}\n", True),
    ("## [Unreleased]\n\n### Fixed\n\n- Tax.\n\n### Added\n\n{}\n", False),
    ("## 1.1.0\n\n### :bug: Bug Fixes\n\n#### Cart\n\n- Tax.\n{}\n", True),
    ("## 1.1.0\n\n### 🚀 New features\n\n{}\n", False),
    ("1.1.0\n=====\n\nSecurity\n--------\n\n{}\n", True),
    ("Version 1.1\n\nBUG FIXES:\n\n{}\n", True),
    ("## Unreleased\n\n**Deprecations**\n\n{}\n", False),
    ("## 1.1.0\n\n* Features\n  * Tax.\n\n* Bugfixes\n  {}\n", True),
    ("Version 1.0.1\n-------------\n\nUnreleased\n\n- Tax.\n{}\n", True),
    ("## [1.0.1](https://example.com/compare/v1.0.0...v1.0.1) - 2020-02-01\n\n### Cart\n\n{}\n", True),
    ("## 1.0.1\n\n### Added\n\n{}\n", False),
    ("Version 1.0.1\n-------------\n\n" + "- An older entry that\n  is long.\n\n" * 400 + "{}\n", True),
    ("## Unreleased\n\n{}\n", None),
    ("## 1.1.0\n\n- Tax.\n{}\n", None),
    ("## 0.0.7\n\n{}\n", None),
    ("## 2020.1.5\n\n{}\n", None),
    ("## 1.0.1\n\n### Fixed\n\n- Tax.\n\n### Changed\n\n{}\n", None),
    ("## Unreleased\n\n### Fixed\n\n- Tax.\n\n### Build system\n\n{}\n", None),
    ("## Unreleased\n\n### Fixes and improvements\n\n{}\n", None),
]


@pytest.mark.parametrize(("section", "is_fix"), SECTIONS, ids=range(len(SECTIONS)))
def test_the_heading_over_a_new_line_decides(shop, section, is_fix):
    for message in (QUIET, LOUD):
        shop.commit("Open the section", {"CHANGELOG.md": section.format("").replace("  \n", "\n") + OLDER})
        change(shop, message, {"CHANGELOG.md": section.format(ENTRY) + OLDER})
        assert verdict(shop)[0] == (message == LOUD if is_fix is None else is_fix)


def test_the_reason_names_the_heading_or_the_release(shop):
    fixed = change(shop, QUIET, {"CHANGELOG.md": f"## Unreleased\n### Fixed\n{ENTRY}{OLDER}"})
    added = change(shop, LOUD, {"CHANGELOG.md": f"## Unreleased\n### Added\n- Prices.\n### Fixed\n{ENTRY}{OLDER}"})
    patch = change(shop, QUIET, {"pkg/CHANGES.rst": f"Version 3.1.4\n-------------\n\nUnreleased\n\n{ENTRY}"})
    assert verdict(shop, fixed) == (True, 'changelog: "Fixed" in CHANGELOG.md')
    assert verdict(shop, added) == (False, 'changelog: "Added" in CHANGELOG.md')
    assert verdict(shop, patch) == (True, "changelog: the patch release 3.1.4 in pkg/CHANGES.rst")


@pytest.mark.parametrize(
    ("release", "entry", "is_fix"),
    [
        ("1.1.0", "- Fixed the last day.", True),
        ("1.1.0", "- Fixed a typo.", False),
        ("1.0.1", "- Add support for Python 3.14.", False),
        ("1.0.1", "- Add missing check of the day.", True),
        ("1.0.1", "* feat: a free day", False),
    ],
)
def test_under_no_plain_heading_an_entrys_own_opening_counts(shop, release, entry, is_fix):
    change(shop, QUIET, {"CHANGELOG.md": f"## {release}\n\n{entry}\n\n{OLDER}"})
    assert verdict(shop)[0] == is_fix


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: codecs.BOM_UTF8 + text.encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: text.replace("Tax", "Café").encode("cp1252"),
        lambda text: text.replace("\n", " \n").rstrip().encode(),
    ],
)
def test_files_as_people_save_them(shop, save):
    section = "Unreleased\n==========\n\nFixed\n-----\n\n- Tax.\n"
    shop.commit("Open the section", {"NEWS": save(section)})
    line = change(shop, QUIET, {"NEWS": save(section + ENTRY)})
    fragment = change(shop, QUIET, {".changeset/a.md": save(changeset("patch", "Tax."))})
    assert verdict(shop, line)[0] and verdict(shop, fragment)[0]


def test_an_entry_counts_beside_other_edits_of_the_changelog(shop):
    change(
        shop, QUIET, {"CHANGELOG.md": f"## Unreleased\n\n### Fixed\n\n{ENTRY}\n{OLDER}\n[@ada]: https://a.example\n"}
    )
    assert verdict(shop)[0]


def test_to_reword_or_move_an_entry_says_nothing(shop):
    reworded = change(shop, QUIET, {"CHANGELOG.md": OLDER.replace("The total.", "The total of a cart.")})
    moved = change(
        shop, QUIET, {"CHANGELOG.md": "## 1.0.1\n\n### Fixed\n\n- A cart.\n- The total of a cart.\n" + "\n" * 30}
    )
    assert not verdict(shop, reworded)[0] and not verdict(shop, moved)[0]


@pytest.mark.parametrize(
    ("message", "entries", "code"),
    [
        ("Release 1.0.1", 1, "step = 1\n"),
        ("Prepare the release", 1, "step = 1\n"),
        ("Ship it", 3, "step = 1\n"),
        ("Ship it", 1, 'VERSION = "1.0.1"\n'),
    ],
)
def test_a_commit_that_assembles_a_releases_notes_says_nothing_of_its_code(shop, message, entries, code):
    shop.commit("Stamp", {"b.py": source("b.py") + 'VERSION = "1.0.0"\n'})
    notes = "## 1.0.1\n\n### Fixed\n\n" + "".join(f"- Bug {number}.\n" for number in range(entries))
    shop.commit(message, {"CHANGELOG.md": f"{notes}\n{OLDER}", "b.py": source("b.py") + code})
    assert fixes(shop.path)["b.py"] == 0


def test_a_fix_of_one_character_may_open_the_next_section(shop):
    shop.commit(QUIET, {"CHANGELOG.md": f"## 1.0.1\n\n{ENTRY}\n{OLDER}", "a.py": source("a.py").replace("= 3", "= 4")})
    assert verdict(shop)[0]


def test_joining_the_fragments_says_nothing(shop):
    shop.commit("Note", {"changelog/12.bugfix.rst": "Text"})
    change(shop, "Ship it", {"changelog/12.bugfix.rst": None, "CHANGELOG.md": f"## 1.0.1\n\n{ENTRY}\n{OLDER}"})
    assert not verdict(shop)[0]


def test_a_later_release_changes_no_verdict_and_the_cache_no_byte(shop):
    early = change(shop, QUIET, {"CHANGELOG.md": f"## Unreleased\n\n{ENTRY}\n{OLDER}"})
    change(shop, QUIET, {"changelog/12.bugfix.rst": "Text"})
    before = rows(shop)
    change(shop, "Ship it", {"CHANGELOG.md": f"## 1.0.1 (2020-02-01)\n\n{ENTRY}\n{OLDER}"})
    change(shop, LOUD, {"changelog/13.new_feature.rst": "Text"})
    after = rows(shop)
    assert not after[shop.sha(early)]["fix"] and {sha: after[sha] for sha in before} == before
    for rev in ("HEAD", "HEAD~2"):
        cached, fresh = (run("commits", shop.path, "--rev", rev, *flag).stdout for flag in ([], ["--no-cache"]))
        assert cached == fresh


def land(repo, steps, message="Merge pull request #7 from ada/topic"):
    """Each step is a message, the code that it changes if any, and other files."""
    repo.switch("topic")
    marks = [change(repo, text, notes, path) if path else repo.commit(text, notes) for text, path, notes in steps]
    repo.switch("main")
    repo.edit("feat: meanwhile", "c.py")
    return [*marks, repo.merge("topic", message)]


@pytest.mark.parametrize(
    "notes", [{"changelog/7.bugfix.rst": "Text"}, {"CHANGELOG.md": f"## Unreleased\n### Fixed\n{ENTRY}{OLDER}"}]
)
def test_the_entry_of_a_landing_speaks_for_its_commit(shop, notes):
    code, _, merge = land(shop, [(QUIET, "a.py", {}), ("Add a note", None, notes)])
    said, reason = verdict(shop, code)
    assert said and reason.endswith(f", added by {shop.sha(merge)[:10]}")
    assert [row["sha"] for row in run_json("causes", shop.path)["fixes"]] == [shop.sha(code)]


def test_a_branch_with_one_entry_is_one_fix(shop):
    land(shop, [("wip", "a.py", {}), (QUIET, "b.py", {"changelog/7.bugfix.rst": "Text"}), ("Fix it again", "b.py", {})])
    assert fixes(shop.path) == {"a.py": 1, "b.py": 1, "c.py": 0}


def test_fixes_within_a_features_branch_are_none(shop):
    steps = [("Add prices", "a.py", {"changelog/7.feature.rst": "Text"}), ("Fix a crash in them", "b.py", {})]
    land(shop, steps, "Merge pull request #7 from ada/fix-prices\n\nFixes #1")
    assert not any(row["fix"] for row in rows(shop).values())


def test_the_kind_that_landed_is_the_last_word(shop):
    renamed = {"changelog/7.feature.rst": None, "changelog/7.bugfix.rst": "Text"}
    land(shop, [(QUIET, "a.py", {"changelog/7.feature.rst": "Text"}), ("Review", None, renamed)])
    assert fixes(shop.path)["a.py"] == 1


def test_an_entry_does_not_speak_for_other_work_that_lands_with_it(shop):
    shop.switch("develop")
    change(shop, LOUD, {"changelog/7.feature.rst": "Text"})
    change(shop, "Fix a crash", {}, "b.py", author=BOB)
    shop.switch("main")
    shop.merge("develop", "Merge branch 'develop'")
    assert fixes(shop.path) == {"a.py": 0, "b.py": 1, "c.py": 0}


def test_a_merges_message_does_not_beat_a_commits_entry(shop):
    steps = [(LOUD, path, {f"changelog/{path[0]}.feature.rst": path}) for path in ("a.py", "b.py")]
    land(shop, steps, "Merge branch 'fix-prices'")
    assert not any(fixes(shop.path).values())


def test_a_named_cause_does_not_beat_the_entry(shop):
    change(shop, f"Set prices late\n\nFixes: {shop.sha()}", {"changelog/7.feature.rst": "Text"})
    assert run_json("causes", shop.path)["fixes"] == []


def test_the_tracker_and_the_user_beat_the_changelog(shop, tmp_path):
    tracked = change(shop, "Set prices, closes #7", {"changelog/7.feature.rst": "One"})
    matching = change(shop, "PANNE-8 prices", {"changelog/8.feature.rst": "Two"})
    corrected = change(shop, LOUD, {"changelog/9.bugfix.rst": "Three"})
    (issues := tmp_path / "issues.csv").write_text("key,type,status,created\n#7,Bug,Closed,2020-01-01\n")
    (shop.path / ".bugrank.toml").write_text(f'[fixes]\npattern = "^PANNE-"\nnot_fix = ["{shop.sha(corrected)}"]\n')
    found = [verdict(shop, mark, "--issues", issues) for mark in (tracked, matching, corrected)]
    assert [said for said, _ in found] == [True, True, False]
    assert not any("changelog" in reason for _, reason in found)


def test_a_backporting_bots_fix_counts(shop):
    change(shop, QUIET, {"changelog/7.bugfix.rst": "Text"}, author="patchback[bot] <patchback@example.com>")
    assert fixes(shop.path)["a.py"] == 1


def test_a_shallow_clones_first_commit_adds_no_entry(shop, tmp_path):
    shop.commit("Note", {"changelog/12.bugfix.rst": "Text"})
    shop.edit("Work", "a.py")
    shop.edit("Work", "a.py")
    git(tmp_path, "clone", "-q", "--depth=2", shop.path.as_uri(), "shallow")
    assert not any(row["fix"] for row in run_json("commits", tmp_path / "shallow")["commits"])


def test_a_partial_clone_says_that_it_lacks_the_changelog(shop, tmp_path):
    long = OLDER + "".join(f"- Entry {number}.\n" for number in range(400))
    shop.commit("Fill", {"CHANGELOG.md": long})
    change(shop, QUIET, {"CHANGELOG.md": f"## Unreleased\n### Fixed\n{ENTRY}{long}"})
    change(shop, QUIET, {"changelog/12.bugfix.rst": "Text"})
    shop.git("config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", "--filter=blob:limit=2k", shop.path.as_uri(), "partial")
    document = run_json("commits", tmp_path / "partial")
    assert [row["fix"] for row in document["commits"][:2]] == [True, False]
    assert any("lacks what 2 commits wrote in a changelog" in warning for warning in document["warnings"])


def test_a_long_changelog_is_read_only_since_2020(shop):
    long = "## Unreleased\n### Fixed\n{}" + OLDER + "- An older entry.\n" * 5000
    shop.commit("Fill", {"CHANGELOG.md": long.format("")})
    old = change(shop, QUIET, {"CHANGELOG.md": long.format(ENTRY)}, at=EPOCH - DAY)
    new = change(shop, QUIET, {"CHANGELOG.md": long.format(ENTRY + ENTRY)})
    assert not verdict(shop, old)[0] and verdict(shop, new)[0]


def test_a_squash_is_never_filed(shop):
    change(shop, "", {"changelog/12.bugfix.rst": "Text"}, author=Scratch.AUTHOR)
    with open_study(shop.path) as study:
        assert not study.history.verdicts.is_fix.any()
