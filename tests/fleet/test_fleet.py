"""The command, on its own local cluster."""

import json
import shutil
import socket
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

import bugrank
from bugrank.fleet.cluster import connect
from bugrank.fleet.job import ScanOptions
from bugrank.fleet.run import Execution, run_fleet
from support.browser import PHONE, Visit, chromium, fits, serious_faults
from support.cli import refusal, spawn
from support.git_server import PASSWORD, git_server
from support.processes import wrapped_git
from support.repos import git

NAMES = ["web/app", "old/app", "young"]


def fleet(folder, lines, *options, env=None):
    (folder / "list").write_text("\n".join(map(str, lines)))
    done = spawn("fleet", folder / "list", "--output-dir", folder / "out", *options, env=env)
    assert "Traceback" not in done.stderr
    return done, json.loads((folder / "out" / "fleet.json").read_text())


def written(folder):
    return {path.name: path.stat().st_ino for path in (folder / "out" / "results").iterdir()}


@pytest.fixture(scope="module")
def first(shelf, tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    shutil.copytree(shelf, folder, dirs_exist_ok=True)
    return folder, *fleet(folder, ["absent", *NAMES, "./young/"], "--top", 5, "--no-cache")


def test_each_result_is_a_scan_under_the_same_horizon_whatever_its_config(first, shelf):
    folder, _, combined = first
    assert sorted(entry["repository"] for entry in combined["repositories"]) == sorted(NAMES)
    rows = []
    for entry in combined["repositories"]:
        result = json.loads((folder / "out" / entry["result"]).read_text())
        scan = bugrank.scan(shelf / entry["repository"], top=5, horizon=180, model="liisp", level="file").document
        assert result == {"repository": entry["repository"], "options": result["options"], **scan}
        assert entry["expected"] == pytest.approx(sum(row["probability"] for row in scan["files"]), abs=0.006)
        rows += [(row["probability"], entry["repository"], row["path"]) for row in scan["files"]]
    listed = [(row["probability"], row["repository"], row["path"]) for row in combined["files"]]
    assert sorted(listed) == sorted(rows)
    assert [row[0] for row in listed] == sorted((row[0] for row in rows), reverse=True)


def test_what_compares_less_well_is_marked(first):
    _, done, combined = first
    marks = {row["repository"]: (row["stale"], row["built_in"]) for row in combined["files"]}
    assert marks == {"web/app": (False, False), "old/app": (True, False), "young": (False, True)}
    assert "1 repository is stale" in done.stderr


def test_a_failure_is_reported_and_stops_nothing(first):
    folder, done, combined = first
    assert done.returncode == 2
    assert "absent failed: absent does not exist" in done.stderr and "1 of 4 repositories failed" in done.stderr
    assert [entry["repository"] for entry in combined["failed"]] == ["absent"]
    assert not [path for path in (folder / "out").rglob("*.*") if str(folder) in path.read_text()]


def test_the_terminal_has_a_line_for_each_repository(first):
    starts = [line.split()[0] for line in first[1].stdout.split("\n\n")[1].splitlines()]
    assert starts[1:5] == [*(entry["repository"] for entry in first[2]["repositories"]), "absent"]


def test_the_pages_in_a_browser(first):
    folder, _, combined = first
    with chromium() as browser, Visit(browser, folder / "out" / "fleet.html", **PHONE) as page:
        for text in ("<img src=x", "absent does not exist", "built-in weights"):
            expect(page.locator("main")).to_contain_text(text)
        assert fits(page) and serious_faults(page) == []
        page.get_by_label("Search the files").fill("nowhere")
        page.reload()
        expect(page.locator("#files-status")).to_have_text("Nothing matches “nowhere”.")
        page.get_by_role("link", name="web/").click()
        (entry,) = (entry for entry in combined["repositories"] if entry["repository"] == "web/app")
        expect(page.locator("h1")).to_contain_text(f"web/app at {entry['revision'][:10]}")
        paths = [row["path"] for row in combined["files"] if row["repository"] == "web/app"]
        assert page.locator("#files .path").all_text_contents() == paths
        assert fits(page) and serious_faults(page) == []


def test_files_are_linked_where_the_forge_is_known(shelf, tmp_path):
    shutil.copytree(shelf / "young", tmp_path / "shop")
    git(tmp_path / "shop", "remote", "add", "origin", f"https://ada:{PASSWORD}@github.com/team/shop")
    _, combined = fleet(tmp_path, ["shop"])
    address = f"https://github.com/team/shop/blob/{combined['repositories'][0]['revision']}/main.py"
    assert [address in page.read_text() for page in (tmp_path / "out").rglob("*.html")] == [True, True]
    assert not [path for path in (tmp_path / "out").rglob("*.*") if PASSWORD in path.read_text()]


def test_a_repository_has_the_name_that_its_forge_gives_it(shelf, tmp_path):
    for folder, name in (("a", "team/shop"), ("b", "other/mail"), ("c", "other/mail")):
        shutil.copytree(shelf / "young", tmp_path / folder)
        git(tmp_path / folder, "remote", "add", "origin", f"git@github.com:{name}.git")
    done, combined = fleet(tmp_path, ["a", "b", "c"])
    names = {entry["repository"]: entry["name"] for entry in combined["repositories"]}
    assert names == {"a": "team/shop", "b": "other/mail (b)", "c": "other/mail (c)"}
    assert "team/shop" in done.stdout
    with chromium() as browser, Visit(browser, tmp_path / "out" / "fleet.html") as page:
        for table in ("repositories", "files"):
            page.get_by_label(f"Search the {table}").fill("team")
            expect(page.locator(f"#{table} tbody tr:visible").first).to_contain_text("team/shop")
            expect(page.locator(f"#{table} tbody tr:visible", has_text="mail")).to_have_count(0)


def test_a_rerun_scans_only_what_failed_was_damaged_or_was_asked_differently(shelf, tmp_path):
    lines = [shelf / "young", shelf / "old/app", "late"]
    assert fleet(tmp_path, lines)[0].returncode == 2
    before = written(tmp_path)
    shutil.copytree(shelf / "young", tmp_path / "late")
    (damaged,) = tmp_path.glob("out/results/app-*")
    damaged.write_text(damaged.read_text()[:500])
    done, combined = fleet(tmp_path, lines)
    assert (done.returncode, len(combined["repositories"])) == (0, 3)
    assert [name[:5] for name, _ in written(tmp_path).items() & before.items()] == ["young"]

    before = written(tmp_path)
    again, same = fleet(tmp_path, lines[::-1], "--format", "json")
    assert (written(tmp_path), same, json.loads(again.stdout)) == (before, combined, combined)
    assert "kept 3 results" in again.stderr
    for options in (["--refresh"], ["--horizon", 90]):
        before = written(tmp_path)
        assert len(fleet(tmp_path, lines[:1], *options)[1]["repositories"]) == 1
        assert len(written(tmp_path).items() - before.items()) == 1


def test_an_accent_in_an_ascii_locale(shelf, tmp_path):
    shutil.copytree(shelf / "young", tmp_path / "café")
    done, combined = fleet(tmp_path, ["café"], env={"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"})
    assert (done.returncode, [entry["repository"] for entry in combined["repositories"]]) == (0, ["café"])


def test_passwords_reach_no_output(shelf, tmp_path, cache_dir):
    with git_server(shelf) as server:
        lines = [server.url("young"), server.url("absent"), server.url("web/app", f"wrong-{PASSWORD}")]
        done, combined = fleet(tmp_path, [*lines, server.url("young").replace("http", "htps")])
    assert (len(combined["repositories"]), len(combined["failed"])) == (1, 3)
    assert PASSWORD not in done.stdout + done.stderr
    for path in [*(tmp_path / "out").rglob("*"), *cache_dir.rglob("*")]:
        assert PASSWORD not in path.name and (path.is_dir() or PASSWORD.encode() not in path.read_bytes())


def test_a_scan_that_hangs_and_one_that_is_killed(shelf, tmp_path):
    script = 'case "$PWD" in */old/app) exec sleep 100;; */web/app) kill -9 $PPID; exit;; esac'
    environment = wrapped_git(tmp_path / "bin", script)
    _, combined = fleet(tmp_path, [shelf / "old/app"], "--timeout", 1, env=environment)
    assert "more than 1 s" in combined["failed"][0]["error"]
    done, combined = fleet(tmp_path, [shelf / "web/app", shelf / "young"], "--workers", 1, env=environment)
    assert "ended early" in combined["failed"][0]["error"]
    assert (done.returncode, len(combined["repositories"])) == (2, 1)


def test_a_long_list_and_workers_of_another_version(tmp_path):
    names = [f"app{number:03}" for number in range(250)]
    (listing := tmp_path / "list").write_text("\n".join(names))
    combined, _ = run_fleet(listing, tmp_path, ScanOptions(version="99"), Execution(workers=2))
    assert [entry["repository"] for entry in combined["failed"] if "Install 99 there" in entry["error"]] == names


def test_the_local_cluster_listens_on_loopback_only():
    def listening():
        return {found.laddr for found in psutil.Process().net_connections() if found.status == psutil.CONN_LISTEN}

    before = listening()
    with connect(None, 2) as client:
        assert {address.ip for address in listening() - before} == {"127.0.0.1"}
        assert not any(
            application.wildcard_router.rules for application in client.cluster.scheduler.http_application.applications
        )


def test_refusals(shelf, tmp_path):
    (listing := tmp_path / "list").write_text(str(shelf / "young"))
    command = ["fleet", listing, "--output-dir", tmp_path]
    assert "is a folder" in refusal("fleet", shelf, "--output-dir", tmp_path)
    assert "cannot write in" in refusal("fleet", listing, "--output-dir", listing)
    assert "Give one of them" in refusal(*command, "--scheduler", "tcp://127.0.0.1:1", "--workers", 2)
    assert "pattern" in refusal(*command, "--fix-pattern", "(")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address, hasty = f"127.0.0.1:{closed.getsockname()[1]}", {"DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT": "0.2s"}
        assert "cannot reach a Dask scheduler" in refusal(*command, "--scheduler", address, env=hasty, via=spawn)
        assert "cannot reach a Dask scheduler" in refusal(
            *command, "--scheduler", f"http://{address}", env=hasty, via=spawn
        )


def test_without_dask_the_error_names_the_extra(tmp_path):
    program = "import sys; sys.modules['distributed'] = None; from bugrank.cli import main; main()"
    command = [sys.executable, "-P", "-c", program, "fleet", "list", "--output-dir", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 2 and "pip install 'bugrank[fleet]'" in done.stderr
