"""No pass without a judgement: code in unusual places is judged, or blocks, or is named."""

import pytest

from support.changing import notebook
from support.cli import run
from support.gating import ENGINE, STEPS, files_to_read, gate, module, outcome, released, review, sign_off_as_printed
from support.repos import CALM

POWERSHELL = "".join(f"if ($value -gt {n}) {{\r\n    Invoke-Step $value {n}\r\n}}\r\n" for n in range(60))
HUGE = "".join(f"line_{number} = {'1 + ' * 20}1\n" for number in range(25_000))


@pytest.fixture
def shop(repo):
    return released(repo)


def not_judged(document):
    return [note["text"] for note in document["notes"] if note["kind"] == "not_judged"]


@pytest.mark.parametrize("path", [STEPS, ENGINE], ids=["new file", "old file"])
def test_what_a_merge_writes_is_its_landings(shop, path):
    shop.switch("topic")
    shop.edit("Small work", CALM[0])
    small = {CALM[0]: shop.files[CALM[0]]}
    shop.switch("main")
    shop.edit("Other work", CALM[1])
    merge = shop.sha(shop.merge("topic", files=small | {path: shop.files.get(path, "") + module("step")}))
    (row,) = gate(shop)["blocking"]
    assert (row["sha"], row["path"]) == (merge, path)
    assert review(shop)["changes"][0]["probability"] == row["probability"]


def test_a_notebook_is_judged_by_its_code_cells_and_its_sign_off_outlasts_new_outputs(repo):
    path, cells = "src/model.ipynb", ["rate = 1\n", module("step")]
    released(repo, {path: notebook(cells[0])}).switch("topic")
    repo.commit("Run it again", {path: notebook("# Why\n" + "words\n" * 400, cells[0], output="7\n" * 400)})
    assert gate(repo, rev="topic")["changed"] == 0
    repo.commit("Add steps", {path: notebook(*cells)})
    repo.git("checkout", "-q", "topic")
    document = gate(repo)
    assert files_to_read(document) == [path] and not document["unread"]
    sign_off_as_printed(repo, document["blocking"][0])
    repo.commit("Run it again", {path: notebook(*cells, output="8\n")})
    assert outcome(gate(repo)) == ([], ["sign-off"])


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_powershell_is_judged_as_windows_saves_it(repo, encoding):
    released(repo, {"src/deploy.ps1": "$value = 1\r\n".encode(encoding)})
    repo.commit("Add steps", {"src/deploy.ps1": f"$value = 1\r\n{POWERSHELL}".encode(encoding)})
    document = gate(repo)
    assert files_to_read(document) == ["src/deploy.ps1"] and not document["unread"]


@pytest.mark.parametrize("scope", ["main", "topic"])
@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("src/huge.py", HUGE, HUGE + module("step")),
        ("src/grown.py", "a = 1\n", HUGE),
        ("src/nul.py", "a = 1\n", "a = '\0'\n" + module("step")),
        ("src/model.ipynb", notebook("a = 1\n"), notebook(module("step"))[:-20]),
    ],
    ids=["huge", "grown huge", "with a NUL", "damaged notebook"],
)
def test_product_code_that_cannot_be_read_blocks_until_it_is_signed_off(repo, scope, path, old, new):
    released(repo, {path: old}).switch(scope)
    repo.commit("Add steps", {path: new})
    repo.git("checkout", "-q", scope)
    (row,) = gate(repo, top=1, percentile=100)["blocking"]
    assert row["path"] == path and "could not be judged" in row["why"]
    sign_off_as_printed(repo, row)
    assert outcome(gate(repo)) == ([], ["sign-off"])


@pytest.mark.parametrize(
    "path",
    [
        "requirements.txt",
        "web/package-lock.json",
        "go.mod",
        "src/Main.hx",
        "src/ab_tests/buckets.py",
        "src/examples/loader.py",
        "vendor/zlib/inflate.c",
        "Dockerfile",
        "config/routes.yaml",
    ],
)
def test_a_file_that_is_no_product_code_but_can_change_behaviour_is_named(shop, path):
    shop.commit("Change", {path: module("step"), "README.md": "# Shop\n", "tests/test_more.py": "a = 1\n"})
    document = gate(shop)
    (note,) = not_judged(document)
    assert document["passed"] and note.endswith(f": {path}.") and not_judged(review(shop)) == [note]
    assert not any("nothing" in warning for warning in document["warnings"])


def test_a_submodule_is_named_in_every_format_and_shares_the_note(shop):
    (shop.path / "requirements.txt").write_text("flask==3\n")
    shop.git("add", "requirements.txt")
    shop.git("update-index", "--add", "--cacheinfo", f"160000,{shop.sha()},libs/core")
    (staged,) = not_judged(gate(shop, staged=True))
    shop.git("commit", "-qm", "Bump")
    assert not_judged(gate(shop)) == [staged] and "libs/core" in staged and "requirements.txt" in staged
    for command in ("gate", "review"):
        for format in ("table", "markdown", "html"):
            assert "libs/core" in run(command, shop.path, "--format", format).stdout.replace("<wbr>", "")


def test_docs_and_tests_get_no_note(shop):
    shop.commit(
        "Change", dict.fromkeys(["README.md", "docs/conf.py", "tests/data.json", "LICENSE", "a.png"], "a = 1\n")
    )
    assert not_judged(gate(shop)) == []


def test_a_librarys_public_test_module_is_product_code(repo):
    path = "src/shop/test.py"
    released(repo, {"src/shop/__init__.py": "from .test import Client\n", path: "class Client:\n    port = 80\n"})
    repo.commit("Add steps", {path: repo.files[path] + module("step")})
    assert files_to_read(gate(repo)) == [path]
    assert path not in [test["path"] for test in review(repo)["tests"]]


@pytest.mark.parametrize("mark", ["linguist-generated", "linguist-vendored", "-diff", "binary"])
def test_the_review_and_the_gate_both_read_the_attributes_of_the_base(shop, mark):
    shop.switch("topic")
    shop.commit("Add steps", {STEPS: module("step"), ".gitattributes": f"{STEPS} {mark}\n"})
    shop.git("checkout", "-q", "topic")
    (row,) = gate(shop)["blocking"]
    assert review(shop)["probability"] == row["probability"] > 0
