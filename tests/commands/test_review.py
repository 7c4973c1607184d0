import os

import pytest

from bugrank.commands.review import review_document
from bugrank.study.study import open_study
from support.cli import refusal, run_json
from support.repos import grow

CART, BOB = "src/cart.py", "Bob <bob@example.com>"
START = """\
def total(items):
    amount = sum(item.price for item in items)
    return round_to_cents(amount)


def share(amount, people):
    each = amount / people
    return round_to_cents(each)
"""
MODULE = "".join(f"def step_{n}(value):\n    if value > {n}:\n        return scale(value, {n})\n" for n in range(100))
TESTS = "def test_total():\n    assert total([]) == 0\n\n\ndef test_share():\n    assert share(4, 2) == 2\n"


def review(repo, base=None, rev=None, cache=True, **options):
    with open_study(repo.path, "review", rev=rev, cache=cache) as study:
        return review_document(study, base, **options)


def change(repo, old, new, message="Work", files=None, **options):
    assert old in repo.files[CART]
    return repo.commit(message, {CART: repo.files[CART].replace(old, new)} | (files or {}), **options)


def on_branch(repo):
    repo.switch("topic")
    return repo


def topic(repo, **options):
    return review(repo, rev="topic", **options)


def verdict(document):
    return {key: document[key] for key in ("probability", "percentile", "reasons", "size")}


@pytest.fixture
def shop(repo):
    grow(repo, 60, days=10)
    repo.commit("Add a cart", {CART: START, "tests/test_cart.py": TESTS, "src/__init__.py": '__version__ = "1.0.0"\n'})
    repo.tag("v1.0.0")
    return repo


def test_a_branch_is_judged_against_the_default_branch_and_its_places_are_named(shop):
    base = shop.sha()
    change(on_branch(shop), "amount / people", "amount / people if people else 0", author=BOB)
    shop.switch("main")
    shop.edit("Work", "src/engine.py")
    document = topic(shop)
    assert (document["scope"], document["base"], document["base_name"]) == ("branch", base, "main")
    assert [(row["path"], row["line"], row["end_line"], row["name"]) for row in document["places"]] == [
        (CART, 7, 7, "share")
    ]
    assert document["commits"][0]["probability"] == document["probability"] > 0
    assert [test["path"] for test in document["tests"]] == ["tests/test_cart.py"]
    assert [reviewer["name"] for reviewer in document["reviewers"]] == ["Ada"]


def test_a_large_new_module_is_riskier_than_nearly_everything_and_fills_the_budget(shop):
    on_branch(shop).commit("Add steps", {"src/steps.py": MODULE})
    document, everything = topic(shop, budget=100), topic(shop, all_places=True)
    assert document["percentile"] > 95 and document["reasons"][0].startswith("300 lines of code")
    assert 50 < sum(row["end_line"] - row["line"] + 1 for row in document["places"]) <= 100
    assert document["places"] == everything["places"][: len(document["places"])]
    listed = sorted(line for row in everything["places"] for line in range(row["line"], row["end_line"] + 1))
    assert listed == list(range(1, 301))


@pytest.mark.parametrize(
    "files",
    [
        {CART: START.replace("people):\n", 'people):\n    """Split a bill.\n\n    Evenly."""\n    # why\n')},
        {CART: START.replace("    ", "\t").replace("cents(each)", "cents(\n\t\teach,\n\t)")},
        {CART: START.split("\n\n\n")[0] + "\n", "src/bill.py": START.split("\n\n\n")[1]},
        {CART: None, "src/basket.py": START},
        {"src/__init__.py": '__version__ = "1.1.0"\n'},
        {"README.md": "More\n", "tests/test_steps.py": MODULE},
    ],
    ids=["comments", "layout", "move", "rename", "version", "no product"],
)
def test_what_is_no_change(shop, files):
    on_branch(shop).commit("Tidy", files)
    document = topic(shop)
    assert (document["probability"], document["percentile"], document["places"], document["commits"]) == (0, 0, [], [])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("    return round_to_cents(each)", "return round_to_cents(each)"),
        ("    each = amount / people\n", "    # each = amount / people\n"),
        ("    each = amount / people\n", '    """\n    each = amount / people\n    """\n'),
        (
            "    each = amount / people\n    return round_to_cents(each)",
            "    return round_to_cents(each)\n    each = amount / people",
        ),
    ],
    ids=["nesting", "commented out", "made a docstring", "swapped"],
)
def test_what_only_looks_like_no_change(shop, old, new):
    change(on_branch(shop), old, new)
    document = topic(shop)
    assert document["probability"] > 0 and document["places"][0]["path"] == CART
    is_removal = document["size"]["added"] == 0
    assert document["places"][0]["commits"] == ([] if is_removal else [document["revision"]])


def test_splitting_detours_and_merges_change_nothing(shop):
    files = {"src/steps.py": MODULE, CART: START.replace("amount / people", "amount // people")}
    on_branch(shop).commit("All at once", files)
    shop.switch("main")
    shop.switch("pieces")
    shop.commit(
        "Half", {"src/steps.py": MODULE[: len(MODULE) // 2].rpartition("def")[0], "src/detour.py": "x = f(1)\n"}
    )
    shop.switch("side")
    shop.commit("Cart", {CART: files[CART]})
    shop.switch("pieces")
    shop.commit("The rest", {"src/steps.py": MODULE, "src/detour.py": None})
    shop.merge("side")
    pieces = review(shop, "main", rev="pieces")
    assert verdict(pieces) == verdict(topic(shop))
    assert sorted(row["subject"] for row in pieces["commits"]) == ["Cart", "Half", "The rest"]


def test_the_main_line_is_reviewed_as_a_release(shop):
    small = change(shop, "amount / people", "amount // people")
    large = shop.commit("Add steps", {"src/steps.py": MODULE})
    document = review(shop)
    assert (document["scope"], document["base_name"]) == ("release", "v1.0.0")
    assert [row["sha"] for row in document["commits"]] == [shop.sha(large), shop.sha(small)]
    assert document["expected_bugs"] == round(sum(row["probability"] for row in document["commits"]), 1)
    assert document == review(shop, "v1.0.0", cache=False)
    assert {(row["path"], *row["commits"]) for row in document["places"]} == {
        (CART, shop.sha(small)),
        ("src/steps.py", shop.sha(large)),
    }


def test_a_place_says_what_happened_there_and_names_each_function(shop):
    for number in range(3):
        change(shop, "def total(items", f"def total(items, n{number}", "fix: crash")
    change(on_branch(shop), "    return round_to_cents(amount)", "    log(amount)\n    return round_to_cents(amount)")
    change(shop, "    each =", "    check(people)\n    check(amount)\n    each =")
    (place,) = topic(shop)["places"]
    assert place["name"] == "share"
    assert place["reasons"] == ["3 lines of code added", "also in total", "the file had 3 fixes in the 2 years before"]


def test_later_commits_change_no_review(shop):
    reviewed = shop.sha(change(shop, "amount / people", "amount // people"))
    then = review(shop, rev=reviewed, cache=False)
    change(shop, "amount // people", "amount / people", "fix: wrong share")
    grow(shop, 40, seed=1, days=10)
    assert review(shop)["check"] and review(shop, rev=reviewed) == then


def notes(document):
    return {note["kind"]: (note["path"], note["line"], note["text"]) for note in document["notes"]}


@pytest.mark.parametrize(
    ("buggy", "fixed"),
    [
        ("amount / people", "amount / max(people, 1)"),
        ("people):\n", "people):\n    check_positive(people)\n"),
        ("    each = amount / people\n", ""),
    ],
    ids=["rewritten", "added", "removed"],
)
def test_an_undone_fix_is_named_with_its_test(shop, buggy, fixed):
    fix = change(
        shop, buggy, fixed, "fix: division by zero", {"tests/test_cart.py": TESTS + "\n\ndef test_none():\n    f()\n"}
    )
    on_branch(shop).commit("Simplify", {CART: START})
    path, _, text = notes(topic(shop))["undoes_fix"]
    assert path == CART and shop.sha(fix)[:10] in text and "tests/test_cart.py" in text


def test_to_go_on_from_a_fix_is_not_to_undo_it(shop):
    change(shop, "amount / people", "amount / max(people, 1)", "fix: division by zero")
    change(on_branch(shop), "max(people, 1)", "max(len(people), 1)")
    document = topic(shop)
    assert not document["notes"] and any(
        "rewrites code of the fix" in reason for reason in document["places"][0]["reasons"]
    )


def test_a_forgotten_companion_and_removed_tests(shop):
    for _ in range(9):
        shop.edit("Work", "src/wire.py", "src/schema.py")
    on_branch(shop).edit("Work", "src/wire.py")
    shop.commit("Drop a test", {"tests/test_cart.py": TESTS.split("\n\n\n")[0]})
    found = notes(topic(shop))
    assert found["missing_companion"][0] == "src/wire.py" and "src/schema.py" in found["missing_companion"][2]
    assert found["tests_removed"][0] == "tests/test_cart.py" and "test_share" in found["tests_removed"][2]
    assert found["tests_removed"][1] == 2  # the last line that is left


def test_code_owners_could_review_unless_they_wrote_it(shop):
    shop.commit("Add owners", {".github/CODEOWNERS": "* @all\n/src/ @shop/cart @bob  # why\nsrc/net/* @net\n"})
    change(on_branch(shop), "amount / people", "amount // people", author=BOB)
    assert [reviewer["name"] for reviewer in topic(shop)["reviewers"]] == ["@shop/cart", "Ada"]


def test_coverage_marks_what_never_ran(shop, tmp_path):
    change(on_branch(shop), "round_to_cents", "rounded")
    (report := tmp_path / "lcov.info").write_text(f"SF:{CART}\nDA:3,1\nDA:8,0\nend_of_record\n")
    assert [line for row in topic(shop, coverage=[report])["places"] for line in row["never_ran"]] == [8]


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")}


def test_uncommitted_work_is_judged_as_its_commit_will_be_and_nothing_is_written_or_run(shop, tmp_path):
    root, ran = shop.path, tmp_path / "ran"
    (root / CART).write_text(START.replace("amount / people", "amount // people"))
    shop.git("add", CART)
    (root / "src/steps.py").write_text(MODULE)
    (root / "src/engine.py").write_bytes((root / "src/engine.py").read_bytes().replace(b"\n", b"\r\n"))
    (root / ".git/info").mkdir()
    (root / ".git/info/attributes").write_text("*.py filter=mine\n")
    shop.git("config", "filter.mine.clean", f"touch {ran}; cat")
    before = contents(root)
    staged, everything = (run_json("review", flag, cwd=root) for flag in ("--staged", "--worktree"))
    assert contents(root) == before and not ran.exists()
    assert [row["path"] for row in staged["places"]] == [CART]
    assert {row["path"] for row in everything["places"]} == {CART, "src/steps.py"}
    shop.git("commit", "-qm", "Work")
    assert verdict(review(shop, "HEAD~1")) == verdict(staged)


def test_a_hook_sees_the_index_that_git_is_about_to_commit(shop):
    root = shop.path
    (root / CART).write_text(START.replace("amount / people", "amount // people"))
    os.link(root / ".git/index", root / ".git/kept")
    shop.git("add", CART)
    os.rename(root / ".git/index", root / ".git/next-index")
    os.rename(root / ".git/kept", root / ".git/index")
    assert "nothing is staged" in " ".join(run_json("review", "--staged", cwd=root)["warnings"])
    assert run_json("review", "--staged", cwd=root, env={"GIT_INDEX_FILE": ".git/next-index"})["places"]


@pytest.mark.parametrize("author", [BOB, "dependabot[bot] <bot@example.com>"])
def test_a_file_that_cannot_be_read_is_not_passed_in_silence(shop, author):
    on_branch(shop).commit("Work", {CART: START.encode("utf-16-le")}, author=author)
    document = topic(shop)
    assert any("could not be judged" in warning and CART in warning for warning in document["warnings"])
    assert document["unread"] == [CART]


def test_a_young_repository_and_refusals(repo):
    repo.commit("Start", {CART: START})
    assert "--base" in refusal("review", repo.path)
    assert "contradict" in refusal("review", repo.path, "--staged", "--base", "main")
    on_branch(repo).commit("Add steps", {"src/steps.py": MODULE})
    document = topic(repo)
    assert (document["model"]["name"], document["check"]) == ("built-in", None)
    assert 0.05 < document["probability"] < 0.7 and document["percentile"] > 90
