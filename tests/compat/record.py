"""Pin a release. With it installed, run this in tests/: python -m compat.record NAME

First copy the last release's bugrank.toml into compat/NAME, and add the new keys. This writes the rest.
Only the last release keeps its outputs.json, flags.json and python.json: name it in test_surface.py.
A pinned release's files are never edited: they stand for those that its users have.
"""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from compat import scenario, surface

from support.cli import run, run_json
from support.tracker_server import Answer, TrackerServer, tickets

# No real record has all of these, but this one sets every field of a saved issue.
FULL_RECORD = {
    "number": 7,
    "html_url": "https://example.com/acme/shop/pull/7",
    "title": "Crash on “quotes”",
    "body": "In src/parser.py.\nZoë saw it too.",
    "type": {"name": "Bug"},
    "labels": [{"name": "bug"}, {"name": "parser"}],
    "state": "closed",
    "state_reason": "completed",
    "created_at": "2020-02-01T10:00:00Z",
    "closed_at": "2020-02-02T11:00:00Z",
    "updated_at": "2020-02-03T12:00:00Z",
    "pull_request": {},
    "head": {"ref": "7-quotes"},
    "merge_commit_sha": "0123456789abcdef0123456789abcdef01234567",
}
BARE_RECORD = {"number": 8, "title": "Slow", "state": "open", "created_at": "2020-03-01T00:00:00Z"}


def record_surface(folder, shop):
    names = [f"{module}.{name}" for module, names in surface.PYTHON_NAMES.items() for name in names.split()]
    descriptions = {
        "outputs": {command: surface.describe(output) for command, output in surface.outputs(shop).items()},
        "flags": {command: surface.flags(command) for command in ("", *surface.COMMANDS)},
        "python": {name: surface.python_name(name) for name in names},
    }
    for name, description in descriptions.items():
        (folder / f"{name}.json").write_text(json.dumps(description, indent=1, ensure_ascii=False) + "\n", "utf-8")


def record_fleet(folder, shop):
    assert scenario.run_fleet(shop.parent, shop.name).returncode == 0
    risk, name = shop.parent / "risk", scenario.fleet_result_name(shop)
    (folder / "fleet/results").mkdir(parents=True, exist_ok=True)
    shutil.copyfile(risk / "results" / name, folder / "fleet/results/shop.json")
    (folder / "fleet/fleet.json").write_bytes((risk / "fleet.json").read_bytes().replace(name.encode(), b"shop.json"))


def record_issues(folder, shop, saved):
    with TrackerServer("github") as server:
        server.script = [Answer(body=json.dumps([FULL_RECORD, BARE_RECORD]))]
        run_json("commits", shop, "--issues", server.source, env=server.environment)
        shutil.copyfile(saved / scenario.saved_issues_name(server, "whole"), folder / "issues.whole.json.gz")
    with TrackerServer("jira-dc", tickets(5)) as server:
        server.script = [None, Answer(403)]
        run("commits", shop, "--issues", server.source, env=server.environment)
        shutil.copyfile(saved / scenario.saved_issues_name(server, "part"), folder / "issues.part.json.gz")


def record_pyproject(folder):
    tables = re.sub(r"^\[", "[tool.bugrank.", (folder / "bugrank.toml").read_text(), flags=re.M)
    (folder / "in-pyproject.toml").write_text(f'[project]\nname = "shop"\n\n[tool.bugrank]\n{tables}')


def record_sign_off(folder, shop):
    assert run("accept", "--change", "--rev", "HEAD", "--reason", scenario.REASON, cwd=shop).returncode == 0
    shutil.copyfile(shop / ".bugrank-accepted", folder / "bugrank-accepted")


def main(release):
    folder = Path(__file__).parent / release
    record_pyproject(folder)
    with tempfile.TemporaryDirectory() as scratch:
        cache = Path(scratch, "cache")
        os.environ.update(GIT_AUTHOR_NAME="Ada", GIT_AUTHOR_EMAIL="ada@example.com")
        os.environ["BUGRANK_CACHE_DIR"] = str(cache)
        shop = scenario.build_shop(Path(scratch, "shop"))
        record_fleet(folder, shop.path)
        record_issues(folder, shop.path, cache / "issues")
        record_surface(folder, scenario.add_checkout(shop).path)
        record_sign_off(folder, shop.path)


if __name__ == "__main__":
    main(*sys.argv[1:])
