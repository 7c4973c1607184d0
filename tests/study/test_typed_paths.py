import pytest

from bugrank.common.errors import BugrankError
from bugrank.study.study import open_study
from bugrank.study.typed_paths import resolve_path
from support.repos import Repo, source

FILES = ["main.py", "src/main.py", "src/parser.py", "src/net/socket.py", "odd\\name.py", "caf\udce9.py", "é.py"]


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("paths"))
    repo.commit("Start", {path: source(path) for path in [*FILES, "src/old.py", "src/gone.py"]})
    repo.rename("src/old.py", "src/middle.py")
    repo.rename("src/middle.py", "src/new.py")
    repo.commit("Drop a file", {"src/gone.py": None})
    (repo.path / "link.py").symlink_to("main.py")
    repo.git("add", "link.py")
    repo.git("commit", "-m", "Add a link")
    (repo.path / "src/draft.py").write_text("")
    return repo.path


def resolve(repo, text):
    with open_study(repo) as study:
        return resolve_path(study, text)


@pytest.mark.parametrize(
    ("cwd", "typed", "meant"),
    [
        (".", "main.py", "main.py"),
        ("src", "main.py", "src/main.py"),
        ("src", "../main.py", "main.py"),
        ("src", "src/parser.py", "src/parser.py"),
        ("src/net", "main.py", "main.py"),
        ("..", "./src//parser.py", "src/parser.py"),
        ("src", ".\\net\\socket.py", "src/net/socket.py"),
        ("..", "odd\\name.py", "odd\\name.py"),
        ("..", "{root}/src/parser.py", "src/parser.py"),
        ("..", "{root.name}/src/parser.py", "src/parser.py"),
        (".", "caf\\xe9.py", "caf\udce9.py"),
        (".", "e\u0301.py", "é.py"),
    ],
)
def test_a_path_is_tried_from_here_then_from_the_root(root, monkeypatch, cwd, typed, meant):
    monkeypatch.chdir(root / cwd)
    assert resolve(root, typed.format(root=root)) == meant


def test_an_absolute_path_may_go_through_a_link(root, tmp_path):
    (tmp_path / "alias").symlink_to(root)
    assert resolve(root, str(tmp_path / "alias/src/parser.py")) == "src/parser.py"


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("src/parsre.py", "Did you mean src/parser.py?"),
        ("socket.py", "Did you mean src/net/socket.py?"),
        ("SRC/Parser", "Did you mean src/parser.py?"),
        ("src/old.py", "is now src/new.py"),
        ("src/gone.py", "was deleted in"),
        ("src/net/", "is a folder. Give a file, such as src/net/socket.py"),
        ("{root}", "is a folder"),
        ("link.py", "is a symbolic link"),
        ("src/draft.py", "Commit it first"),
        ("../elsewhere.py", "outside the repository"),
        ("/elsewhere.py", "outside the repository"),
        ("", "is empty"),
        ("*", "bugrank scan --all"),
    ],
)
def test_a_wrong_path_is_told_why(root, typed, said):
    with pytest.raises(BugrankError) as refusal:
        resolve(root, typed.format(root=root))
    assert said in str(refusal.value)


def test_the_revision_offered_for_a_deleted_file_has_it(root):
    with pytest.raises(BugrankError) as refusal:
        resolve(root, "src/gone.py")
    with open_study(root, rev=str(refusal.value).split()[-1].rstrip(".")) as study:
        assert resolve_path(study, "src/gone.py") == "src/gone.py"


def test_live_files_are_the_tree(root):
    with open_study(root) as study:
        assert set(study.history.live_files) == {*FILES, "src/new.py"}
