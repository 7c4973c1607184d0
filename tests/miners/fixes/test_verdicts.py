import pytest

from bugrank.miners.fixes import explain, judge

FIXES = [
    "fix crash in parser",
    "Fix bug",
    "bugfix",
    "fixed",
    "Fixed size calculation",
    "FIX THE PARSER",
    "\n\n  Fix the parser",
    "http: fix a leak when the server hangs up",
    "ABC-123: NullPointerException when the list is empty",
    "Prevent a deadlock on shutdown",
    "Don't crash if the file is missing",
    "Don’t crash if the file is missing",
    "Fix caf\udce9 cr\udce8me \ufffd",
    "Fix a false positive for `Style/Documentation`",
    "Fix a false positive for Lint/Void",
    "Fix crash in test_runner",
    "Fix crash in parser\r\n\r\nSigned-off-by: Doc Typo <docs@example.com>\r\n",
    "perf: fix a race in the event loop",
    "Merge branch 'fix-crash'",
    "Merge branch 'hotfix/1.2.1' into develop",
    "Merge remote-tracking branch 'origin/bugfix/login'",
    "Merged in fix/login (pull request #4)",
    "Merge pull request #3 from x/fix_login",
    "Merge pull request #3 from x/fix-login\n\nKeep the session",
    "Merge pull request #3 from x/patch-1\n\nFix crash in parser",
    'Merge "Fix crash in parser" into main',
]
OTHERS = [
    "",
    " \n",
    "fix typo",
    "Fixed typos in the README",
    "ABC-123: fix javadoc",
    "Fix typo\n\nFixes #12",
    "Fix lint",
    "add prefix",
    "prefix #12",
    "fixture",
    "dispatch",
    "debug",
    "wip",
    "initial commit",
    "add feature",
    "update",
    "change 12",
    "ABC-123",
    "ABC-123 login page",
    "refactor",
    "Use a fixed-size buffer",
    "Rename `fix` to `apply`",
    "http: add an option\n\nCloses #12",
    "Add an option\n\nFixes #12",
    "(GH-12) Adds support for proxies\n\n* fixes #12",
    "Add export (#7)\n\n* wip\n\n* fix typo\n\n* fix tests",
    "Merge branch 'main'",
    "Merge branch 'main' into fix-crash",
    "Merge branch 'fix-crash' of example.com:x/y into fix-crash",
    "Merge branch 'main'\n\n# Conflicts:\n#\tsrc/fix.c",
    "Merge branch 'fix-typo'",
    "Merge pull request #3 from x/feature",
    "Merge pull request #3 from fix/feature",
]
MARKED = [
    ("hotfix: x", 1, 'type "hotfix"'),
    ("fix(parser)!: drop the cache", 1, 'type "fix"'),
    ("BUG: wrong sign", 1, 'type "bug"'),
    ("fix: typo that caused a crash", 1, 'type "fix"'),
    ("fix: keep comments when formatting", 1, 'type "fix"'),
    ("fix(deps): bump x", 0, 'type "fix", but of "deps"'),
    ("fix(docs): wrong crash example", 0, 'type "fix", but of "docs"'),
    ("fix: typo", 0, 'type "fix", but of "typo"'),
    ("fix: lint", 0, 'type "fix", but of "lint"'),
    ("feat: x\n\nCloses #3", 0, 'type "feat"'),
    ("feat: x\n\nFixes #3", 0, 'type "feat"'),
    ("test: fix crash", 0, 'type "test"'),
    ("style: fix indentation", 0, 'type "style"'),
    ("(GH-12) Update Roslyn to 2.8.2\n\n* fixes #12", 0, "moves to a new version"),
    ("Prepare 5.6.1\n\n* Fix the build", 0, "moves to a new version"),
    ("Update zlib to 1.3 to fix a crash\n\nFixes #12", 1, 'says "fixes #12"'),
    ("Fixed error from phpcs", 0, 'words against: "error from phpcs"'),
    ("fixup! fix crash", 0, "amends an unfinished commit"),
    ("Fixes #1", 1, 'says "fixes #1"'),
    ("[Fix #12] Keep the order", 1, 'says "fix #12"'),
    ("Keep the order. This fixes owner/repo#12", 1, 'says "fixes owner/repo#12"'),
    ("Keep the order\n\nFixes https://example.com/x/y/issues/12", 1, 'says "fixes #12"'),
    ('net: keep the order\n\nFixes: 54a4f0239f2e ("net: sort")', 1, 'says "fixes: 54a4f0239f2e"'),
    ("Keep the order\n\n" + "Some words.\n" * 2000 + "\nFixes #12\n", 1, 'says "fixes #12"'),
    ("Merge branch 'topic'\n\nFixes #1", 1, 'says "fixes #1"'),
    ("Merge pull request #3 from x/y\n\nfeat: x", 0, 'type "feat"'),
    ('Revert "Add a cache"', 1, "reverts a commit"),
    ('Revert "Revert "Add a cache""', 0, "puts a reverted change back"),
    ('Revert "Revert "Add a cache" (#2)" (#3)', 0, "puts a reverted change back"),
    ('revert: "revert: feat: add a cache"', 0, "puts a reverted change back"),
    ('Merge pull request #3 from a/revert-2\n\nRevert "Revert "Add a cache""', 0, "puts a reverted change back"),
    ('Reapply "Add a cache"\n\nThis reverts commit 54a4f02.', 0, "puts a reverted change back"),
    ("Reland: add a cache, with the crash fixed", 0, "puts a reverted change back"),
    ('Revert "Revert "Revert "Add a cache"""', 1, "reverts a commit"),
    ('Revert "Reapply "Add a cache""', 1, "reverts a commit"),
    ('Revert "Reverting is now possible"', 1, "reverts a commit"),
    ("fix: reapply the filter after a resize", 1, 'type "fix"'),
    ("Revert the cache\n\nThis reverts commit 54a4f02.", 1, "reverts a commit"),
]


@pytest.mark.parametrize("message", FIXES)
def test_fix(message):
    assert judge([message])[0] >= 0.5
    assert explain(message).startswith('words: "')


@pytest.mark.parametrize("message", OTHERS)
def test_not_a_fix(message):
    assert judge([message])[0] < 0.5
    assert explain(message).startswith(("words against: ", "too little: ", "no sign of a fix"))


@pytest.mark.parametrize(("message", "chance", "reason"), MARKED, ids=lambda value: str(value)[:40])
def test_markers_are_certain(message, chance, reason):
    assert (judge([message])[0], explain(message)) == (chance, reason)


@pytest.mark.parametrize(
    "message",
    [
        "http: sort the headers",
        "Sort the headers\n\nCloses #12",
        "Sort the headers\n\nThis does not fix #12",
        "Fix defaced output",
        "test::run takes a slice",
        "fix bug crash leak wrong regression segfault: broken, fails when null\n\nfix bug crash wrong error",
    ],
)
def test_the_model_is_never_certain(message):
    assert 0 < judge([message])[0] < 1


@pytest.mark.parametrize(
    "noise",
    [
        "Signed-off-by: Bug Fixer <fix@crash.example>",
        "Change-Id: Ibad0bad",
        "git-svn-id: https://example.com/fix/bug@12 13f79535",
        "Closes #12",
        "Link: https://example.com/fix/crash-bug",
    ],
)
def test_trailers_are_noise(noise):
    plain, noisy = judge(["Sort the headers", f"Sort the headers\n\n{noise}\n"])
    assert plain == noisy


def test_the_words_of_a_url_are_noise():
    assert len(set(judge(["See https://example.com/fix/crash-bug", "See https://example.com/docs"]))) == 1


def test_reasons_quote_the_deciding_words_as_written():
    assert explain("fix crash in parser").startswith('words: "fix", "crash"')
    assert explain("fix typo") == 'words against: "typo"'
    assert '"illegalstateexception"' in explain("Avoid IllegalStateException when closing")
