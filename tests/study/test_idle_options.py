import bugrank
from support.cli import refusal, run, run_json
from support.repos import grow


def test_a_glob_that_matches_nothing_is_named(project):
    globs = ["--exclude", "net/socket.py", "--exclude", "src/util", "--exclude", "!module_1.py", "--include", "tset/"]
    warnings = run_json("scan", *globs, cwd=project / "src")["warnings"]
    assert [text.partition(" matches no file")[0] for text in warnings] == [
        "--include 'tset/'",
        "--exclude 'net/socket.py'",
    ]
    assert bugrank.scan(project, exclude="net/socket.py").warnings == warnings[1:]


def test_a_correction_of_an_unknown_commit_is_named(repo):
    known = grow(repo, 5).sha()[:7]
    repo.commit("Correct", {".bugrank.toml": f"[fixes]\nfix = ['{known}']\nnot_fix = ['deadbeef']\n"})
    (warning,) = run_json("commits", repo.path)["warnings"]
    assert warning.startswith("fixes.not_fix lists deadbeef")


def test_from_outside_a_path_finds_its_repository(repo, tmp_path):
    repo.edit("Start", "src/a.py")
    assert run_json("explain", repo.path / "src/a.py", cwd=tmp_path)["path"] == "src/a.py"
    assert run_json("explain", "repo/src/a.py", cwd=tmp_path)["path"] == "src/a.py"


def test_a_file_option_that_names_no_file_is_refused(project):
    assert ".png" in refusal("backtest", project, "--plot", "-")
    done = run("scan", project, "--output", "")
    assert done.returncode == 2 and "the name is empty" in done.stderr
