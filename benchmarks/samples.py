"""Write the samples in the README and the docs again, and take the README's picture.

    python -m benchmarks.samples CLONES

A sample is the code block under a line such as `<!-- sample OWNER/NAME: scan --top 3 -->`. The picture needs Chromium.
"""

import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bugrank
from benchmarks.corpus import CORPUS, clone_of
from benchmarks.speed_tools import git
from bugrank.mcp import answers

ROOT = Path(__file__).parents[1]
REVISIONS = CORPUS | {"pallets/werkzeug": "1b00618e787f40dfb21eba29caf8f8be7c8e1d93"}
SAMPLE = re.compile(r"(<!-- sample (\S+): (.+) -->\n```\w+\n)(?s:.*?)(?=^```$)", re.MULTILINE)
# The docs name no people.
REVIEWERS = re.compile(r"\nWho could review\n(?:  .*\n)+")


def output_of(clone: Path, revision: str, words: list[str]) -> str:
    at_revision = [] if "--rev" in words else ["--rev", revision]
    where = ["--repo", clone] if words[0] == "explain" else [clone]
    command = [sys.executable, "-m", "bugrank", *words, *where, *at_revision, "--quiet"]
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, env=os.environ | {"COLUMNS": "80"}).stdout


def tool_answer(clone: Path, revision: str, path: str) -> str:
    """Give what the server's `explain` answers, with a line for each key."""
    document = bugrank.explain(path, clone, rev=revision).document
    answer = answers.limited(answers.of_explain(document), document, answers.DEFAULT_LIMIT, {})
    return "{" + ",\n ".join(f"{json.dumps(key)}: {json.dumps(value)}" for key, value in answer.items()) + "}\n"


def written_again(clones: Path, sample: re.Match[str]) -> str:
    opening, name, words = sample[1], sample[2], shlex.split(sample[3])
    clone, revision = clone_of(clones, name), REVISIONS[name]
    text = tool_answer(clone, revision, words[2]) if words[0] == "tool" else output_of(clone, revision, words)
    if not text:
        sys.exit(f"`{sample[3]}` printed nothing for {name}.")
    return opening + REVIEWERS.sub("", text)


def take_picture(clones: Path, name: str = "pytest-dev/pytest") -> None:
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        # A clone of its own has a remote, which gives the page its name and its links.
        clone, report = Path(folder, "clone"), Path(folder, "report.html")
        subprocess.run(["git", "clone", "-q", "--bare", "--shared", clone_of(clones, name), clone], check=True)
        git(clone, "remote", "set-url", "origin", f"https://github.com/{name}")
        git(clone, "update-ref", "refs/remotes/origin/main", REVISIONS[name])
        output_of(clone, REVISIONS[name], ["scan", "--top", "5", "--format", "html", "--output", str(report)])
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1180, "height": 2400}, offline=True)
        page.goto(report.as_uri())
        page.wait_for_selector("#treemap .slice")
        page.locator("#rows tr.unit button").nth(1).click()
        end_of_map = page.evaluate(
            "document.querySelector('#treemap').closest('section').getBoundingClientRect().bottom"
        )
        page.screenshot(
            path=ROOT / "docs/images/report.png", clip={"x": 0, "y": 0, "width": 1180, "height": end_of_map + 16}
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clones", type=Path)
    clones = parser.parse_args().clones
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]:
        page.write_text(SAMPLE.sub(partial(written_again, clones), page.read_text(encoding="utf-8")), encoding="utf-8")
    take_picture(clones)


if __name__ == "__main__":
    main()
