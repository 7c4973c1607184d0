"""The commands and links that the manual shows are real."""

import re
from pathlib import Path

import click
import pytest

from bugrank.cli import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
CALL = re.compile(r"(?:^\s*(?:- |\$ |time |\w+=\S* )?|&& )bugrank +([^#|&>]+)")
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def calls(text):
    """The words after `bugrank` in each command of a page's code blocks and code spans."""
    blocks = [code for language, code in FENCE.findall(text) if language in ("", "sh", "console", "yaml")]
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    spans = [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", FENCE.sub("", text))]
    return [call.split() for line in lines + spans for call in CALL.findall(line) if call.strip()]


def faults(words):
    context = click.Context(cli, **cli.context_settings)  # a command keeps the help flags of its first context
    if words[0] == "COMMAND":
        return []
    command = cli if words[0].startswith("-") else cli.get_command(context, words[0])
    if command is None:
        return [f"no command {words[0]}"]
    options = {flag: option for option in command.get_params(context) for flag in option.opts + option.secondary_opts}
    found = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if not word.startswith("-"):
            continue
        flag, _, value = word.partition("=")
        value = value or following
        is_placeholder = not value or value.isupper()
        if flag not in options:
            found.append(f"{words[0]} has no {flag}")
        elif isinstance(kind := options[flag].type, click.Choice) and not is_placeholder and value not in kind.choices:
            found.append(f"{flag} cannot be {value}")
    return found


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCE.sub("", page.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_wrong_commands_would_be_noticed():
    text = "Try `bugrank scna`.\n\n```sh\ncd x && bugrank scan --tpo 3 \\\n  --level=line  # --fine\n```\n"
    found = [fault for words in calls(text) for fault in faults(words)]
    assert found == ["scan has no --tpo", "--level cannot be line", "no command scna"]


@each_page
def test_commands_and_flags_exist(page):
    assert [fault for words in calls(page.read_text(encoding="utf-8")) for fault in faults(words)] == []


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_architecture_names_real_files():
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`(\w+/[\w/.]*)`", text)
    folders = [ROOT, ROOT / "bugrank", ROOT / "tests"]
    assert paths
    assert [path for path in paths if not any((folder / path).exists() for folder in folders)] == []
