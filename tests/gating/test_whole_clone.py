"""A verdict does not depend on how the repository was cloned: it is the full clone's, or there is none."""

import json
import random

import pytest

from support.cli import refusal, run
from support.gating import CART, ENGINE, PARSER, START, STEPS, add_module, module, released, review, sign_off
from support.repos import CALM, git

FIXED = START.replace("    if items:\n", "    if items is None:\n        raise MissingItems()\n    if items:\n")
BLOBLESS, TREELESS = "--filter=blob:none", "--filter=tree:0"


@pytest.fixture
def shop(repo):
    return released(repo)


@pytest.fixture
def clone(shop, tmp_path):
    """Clones the shop as CI does, with one branch checked out. Afterwards it can fetch nothing."""

    def make(branch, *options):
        folder = tmp_path / "-".join(["clone", branch, *options]).replace(":", "-")
        shop.git("config", "uploadpack.allowFilter", "true")
        git(tmp_path, "clone", "-q", "--no-single-branch", "-b", branch, *options, shop.path.as_uri(), folder)
        git(folder, "remote", "set-url", "origin", tmp_path / "nowhere")
        return folder

    return make


def verdict(folder, *flags):
    """Give the exit status with what decided it, or None where the gate refuses and names a remedy."""
    done = run("gate", folder, *flags, "--format=json", "--quiet")
    if done.returncode == 2:
        assert "git fetch" in done.stderr or "--filter" in done.stderr, done.stderr
        return None
    document = json.loads(done.stdout)
    return done.returncode, document["riskiest"], [row["by"] for row in document["cleared"]]


@pytest.mark.parametrize("kind", [BLOBLESS, TREELESS])
@pytest.mark.parametrize("path", [ENGINE, STEPS], ids=["old file", "new file"])
def test_a_partial_clone_gets_the_remedy_and_no_pass(shop, clone, kind, path):
    add_module(shop, path)
    folder = clone("main", kind)
    assert "filter" in refusal("gate", folder) and "filter" in refusal("gate", folder, "--replay")


def test_a_review_is_refused_where_the_clone_lacks_a_version_of_the_changed_file(shop, clone):
    add_module(shop, ENGINE)
    assert f"lacks a version of {ENGINE}" in refusal("review", clone("main", BLOBLESS))


def test_staged_work_in_a_partial_clone_gets_its_places_but_no_word_on_the_gate(clone):
    folder = clone("main", BLOBLESS)
    (folder / STEPS).write_text(module("step"))
    git(folder, "add", STEPS)
    document = review(folder, staged=True)
    assert document["places"][0]["path"] == STEPS and document["gate_passes"] is None


def test_a_shallow_clone_that_reaches_the_base_gets_no_verdict_from_too_short_a_past(shop, clone):
    add_module(shop, ENGINE)
    folder = clone("main", "--depth=12")
    assert "fetch-depth: 0" in refusal("gate", folder, "--advisory")
    assert "fetch-depth: 0" in refusal("gate", folder, "--replay")
    assert review(folder)["gate_passes"] is None and review(shop)["gate_passes"] is False


@pytest.mark.parametrize("kind", [BLOBLESS, "--depth=2"])
def test_a_branch_of_docs_alone_needs_no_history(shop, clone, kind):
    shop.switch("topic")
    shop.commit("Describe it", {"guide.md": "# Guide\n"})
    assert verdict(clone("topic", kind)) == (0, None, [])


def work_at_random(shop, chance):
    """Make the branch `topic`, and its merge into a main that has moved on, as the branch `merged`."""
    shop.commit("fix: a crash without items", {CART: FIXED})
    shop.switch("topic")
    for number in range(chance.randint(1, 3)):
        old, code = chance.choice([ENGINE, PARSER, CALM[0]]), module(f"work_{number}", chance.choice([1, 4, 40]))
        edits = [
            {old: shop.files.get(old, "") + code},
            {old: shop.files.get(old, "") + "# Why.\n"},
            {old: None},
            {old: None, f"src/moved_{number}.py": shop.files.get(old, "") + code},
            {f"src/new_{number}.py": code},
            {CART: START},
            {"README.md": f"# Project {number}\n"},
        ]
        shop.commit("Work", chance.choice(edits))
    if chance.random() < 0.3 and run("gate", shop.path, "--rev=topic").returncode == 1:
        sign_off(shop)
    shop.switch("main")
    shop.edit("Other work", chance.choice([CALM[1], "guide.md"]), days=0)
    shop.switch("merged")
    shop.merge("topic", days=0)


@pytest.mark.parametrize("seed", range(4))
def test_a_branch_has_one_verdict_in_every_clone_at_its_head_and_on_its_merge(shop, clone, seed):
    chance = random.Random(seed)
    work_at_random(shop, chance)
    flags = ["--base=origin/main", f"--policy={chance.choice(['changes', 'changes', 'notes'])}"]
    expected = verdict(clone("topic"), *flags)
    assert expected is not None and verdict(clone("merged"), *flags) == expected
    for branch in ("topic", "merged"):
        for kind in (BLOBLESS, f"--depth={chance.randint(1, 45)}"):
            assert verdict(clone(branch, kind), *flags) in (expected, None), (branch, kind)
    # A depth that the history does not fill is no loss.
    assert verdict(clone("merged", "--depth=500"), *flags) == expected
