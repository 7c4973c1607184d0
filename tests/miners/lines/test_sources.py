"""Source that git's diff shows badly or that no ending names: notebooks, UTF-16, scripts and a public test.py."""

import pytest

from bugrank.extractors.endings import dialect_of
from bugrank.miners.lines.traits import line_keys
from bugrank.study.study import open_study
from support.changing import lines_to_read, notebook, reviewed
from support.cli import run_json
from support.gating import gate, module, released, sign_off

LOAD, TRAIN = "rows = load(path)\nrows = clean(rows)", "model = fit(rows)\nsave(model)"
DEPLOY = "#!/usr/bin/env bash\n# Ships it\nrm -rf /srv/old\ncopy_files /srv/new\n"
POWERSHELL = "$total = 0\r\nWrite-Host 'Größe'\r\n"


def test_a_notebook_is_judged_by_its_code_cells_at_the_lines_of_the_file(repo):
    new = notebook("# Notes", LOAD, TRAIN.replace("rows", "rows[1:]"), output="more\n" * 30)
    document = reviewed(repo, {"train.ipynb": notebook(LOAD, TRAIN)}, {"train.ipynb": new})
    ((path, line),) = lines_to_read(document)
    assert (path, document["unread"]) == ("train.ipynb", []) and "rows[1:]" in new.splitlines()[line - 1]


def test_outputs_and_prose_are_no_change_however_large(repo):
    new = notebook("# Notes", LOAD, TRAIN, output="x" * 3 * 2**20)
    document = reviewed(repo, {"train.ipynb": notebook(LOAD, TRAIN)}, {"train.ipynb": new})
    assert (document["probability"], document["unread"]) == (0, [])


@pytest.mark.parametrize(
    ("old", "new", "language"),
    [
        ([LOAD, "!rm -rf out"], [LOAD, "!rm -rf data"], "python"),
        (["%%bash\nrm -rf out"], ["%%bash\nrm -rf data"], "python"),
        (["x <- 1"], ["x <- 2"], "R"),
    ],
    ids=["shell command", "cell in another language", "notebook in another language"],
)
def test_every_code_cell_counts(repo, old, new, language):
    files = ({"a.ipynb": notebook(*cells, language=language)} for cells in (old, new))
    assert reviewed(repo, *files)["size"]["added"] == 1


def test_a_damaged_notebook_is_not_taken_for_an_empty_one(repo):
    assert reviewed(repo, {"a.ipynb": notebook(LOAD)}, {"a.ipynb": "<<<<<<< " + notebook(TRAIN)})["unread"] == [
        "a.ipynb"
    ]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le"])
def test_a_byte_order_mark_tells_how_to_read_a_file(repo, encoding):
    old, new = (f"\ufeff{text}".encode(encoding) for text in (POWERSHELL, POWERSHELL.replace("ö", "ü")))
    assert lines_to_read(reviewed(repo, {"a.ps1": old}, {"a.ps1": new})) == [("a.ps1", 2)]


def test_another_encoding_is_no_change(repo):
    document = reviewed(repo, {"a.ps1": POWERSHELL}, {"a.ps1": POWERSHELL.encode("utf-16")})
    assert (document["probability"], document["unread"]) == (0, [])


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("src/train.ipynb", notebook(module("train"))),
        ("src/wide.py", module("wide").encode("utf-16")),
        ("bin/deploy", "#!/usr/bin/python3\n" + module("deploy")),
    ],
    ids=["notebook", "UTF-16", "script"],
)
def test_such_a_file_blocks_until_it_is_signed_off_and_has_the_keys_that_backports_look_for(repo, path, content):
    released(repo).commit("Add code", {path: content})
    assert not gate(repo)["passed"]
    sign_off(repo, "v1.0.0")
    assert gate(repo)["passed"]
    with open_study(repo.path) as study:
        in_ledger = study.authorship.lines.key[study.authorship.live_lines(path)]
    assert line_keys((repo.path / path).read_bytes(), dialect_of(path)).tolist() == in_ledger.tolist()


def test_a_script_is_known_by_its_shebang(repo):
    others = {"bin/NOTES": "rm a\n", "configure": DEPLOY, "bin/run-tests": DEPLOY, "tests/helper": DEPLOY}
    new = {path: text.replace("rm ", "rm -v ").replace("Ships", "Sends") for path, text in others.items()}
    new["bin/deploy"] = new["configure"]
    assert lines_to_read(reviewed(repo, others | {"bin/deploy": DEPLOY}, new)) == [("bin/deploy", 3)]
    assert [row["path"] for row in run_json("files", repo.path)["files"] if row["ranked"]] == ["bin/deploy"]


def test_deleting_a_script_is_a_change(repo):
    assert reviewed(repo, {"bin/deploy": DEPLOY, "a.py": "a = 1\n"}, {"a.py": "a = 1\n"})["size"]["removed"] >= 2


def test_a_public_module_named_test_is_product_code_and_no_test_to_run(repo):
    client = '"""You should expect responses."""\nclass Client:\n    def get(self):\n        return TestResponse(1)\n'
    old = {"src/kit/test.py": client, "src/kit/wsgi.py": "a = 1\n", "src/app/test.py": "def test_a():\n    f(1)\n"}
    for _ in range(5):
        repo.edit("Work", "src/kit/test.py", "src/kit/wsgi.py")
    document = reviewed(repo, old, {path: text.replace("1", "2") for path, text in old.items()})
    assert lines_to_read(document) == [("src/kit/test.py", 4), ("src/kit/wsgi.py", 1)]
    assert "src/kit/test.py" not in [test["path"] for test in document["tests"]]
