"""An edit that is made in many places is one decision, and a removal names what went."""

import pytest

from support.changing import reviewed
from support.cli import run
from support.gating import gate, module, released, review


def users(name, functions=70, signature="(value)"):
    """Three files, in which each function uses a type once."""
    return {
        f"src/{file}.py": "".join(
            f"def {file}_{n}{signature}:\n    if is_a(value, {name}) and value.size > {n}:\n        return {n}\n\n"
            for n in range(functions)
        )
        for file in ("orders", "stock", "users")
    }


def test_a_rename_counts_once_and_passes_the_gate(repo):
    released(repo, users("Basket")).commit("Rename", users("Trolley"))
    document = review(repo)
    assert (document["size"]["added"], document["size"]["removed"], len(document["places"])) == (1, 1, 1)
    assert document["repeated_edits"] == [
        {"path": "src/orders.py", "line": 2, "places": 210, "text": "`Basket` became `Trolley` in 210 places"}
    ]
    assert document["probability"] > 0 and gate(repo)["passed"]


@pytest.mark.parametrize("format", ["table", "markdown", "html"])
def test_the_review_names_it_in_a_line(repo, format):
    released(repo, users("Basket")).commit("Rename", users("Trolley"))
    text = run("review", repo.path, "--format", format).stdout
    assert "became" in text and "in 210 places" in text


@pytest.mark.parametrize(
    ("old", "new"), [("> 33", "< 33"), ("(value, Trolley) and value.size > 33", "(Trolley, value) and value.size > 33")]
)
def test_whatever_else_changed_comes_first(repo, old, new):
    files = users("Trolley")
    files["src/stock.py"] = files["src/stock.py"].replace(old, new)
    document = reviewed(repo, users("Basket"), files)
    assert [(place["path"], place["line"]) for place in document["places"]] == [
        ("src/stock.py", 134),
        ("src/orders.py", 2),
    ]
    assert document["repeated_edits"][0]["places"] == 209


def test_a_sweep_of_annotations_counts_once(repo):
    document = reviewed(repo, users("Basket"), users("Basket", signature="(value: object) -> int | None"))
    assert document["size"]["added"] == 1
    assert document["repeated_edits"][0]["text"] == "`: object` was added and `-> int | None` was added in 210 places"


def test_lines_that_are_added_to_many_files_count_once(repo):
    old = {f"src/part_{n}.py": module(f"part_{n}", 3) for n in range(8)}
    document = reviewed(repo, old, {path: "import log\nlog.start()\n" + text for path, text in old.items()})
    assert (document["size"]["added"], [each["places"] for each in document["repeated_edits"]]) == (2, [8])


def test_a_codemod_of_strings_counts_once_unless_it_drops_a_name(repo):
    def messages(spelling):
        return {"a.py": "".join(f"say({spelling.replace('N', str(n))})\n\n" for n in range(12))}

    new = messages('f"step N of {totalN}"')
    new["a.py"] = new["a.py"].replace("{total7}", "{other}")
    document = reviewed(repo, messages('"step N of %s" % totalN'), new)
    assert [place["line"] for place in document["places"]] == [15, 1]
    assert document["repeated_edits"][0]["text"] == "A string is filled in another way in 11 places"


def test_a_few_equal_edits_and_a_long_new_file_count_in_full(repo):
    document = reviewed(repo, users("Basket", 1), users("Trolley", 1) | {"src/new.py": module("new")})
    assert (document["size"]["added"], document["repeated_edits"]) == (123, [])


def test_another_operator_counts_in_each_place(repo):
    old = users("Basket")
    document = reviewed(repo, old, {path: text.replace(" > ", " >= ") for path, text in old.items()})
    assert (document["size"]["added"], document["repeated_edits"]) == (210, [])


def test_a_folder_has_its_own_example(repo):
    def in_folders(name):
        return {f"{folder}/{path}": text for folder in "ab" for path, text in users(name).items()}

    document = reviewed(repo, in_folders("Basket"), in_folders("Trolley"), folder="b")
    assert document["probability"] > 0 and document["repeated_edits"][0]["path"] == "b/src/orders.py"


def test_a_removal_names_the_classes_and_functions_that_went(repo):
    kept, old_class = module("kept", 2), "class Old:\n    def size(self):\n        return 1\n"
    document = reviewed(repo, {"a.py": kept + old_class + module("gone", 2)}, {"a.py": kept})
    ((name, reasons),) = [(place["name"], place["reasons"]) for place in document["places"]]
    assert name == "Old" and "removes Old, gone_0, gone_1" in reasons
