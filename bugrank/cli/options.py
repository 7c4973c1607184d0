"""Options that several commands share."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from bugrank.common.settings import BASIC_FORMATS, DATE_ORDERS, LEVELS, MAX_HORIZON, MODELS, ORDERS

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*decorators: Decorator) -> Decorator:
    def apply(function: Callable[..., Any]) -> Callable[..., Any]:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _check_file(ctx: click.Context, param: click.Parameter, path: Path | None) -> Path | None:
    """Refuse before the work, not after it."""
    if path and not os.path.isdir(path.parent):
        raise click.BadParameter(f"the folder {str(path.parent)!r} does not exist. Create it first.")
    if path == Path():
        raise click.BadParameter("the name is empty. Give a file's name.")
    return None if path == Path("-") and param.name == "output" else path


def file_option(*names: str, help: str) -> Decorator:
    kind = click.Path(dir_okay=False, readable=False, allow_dash=True, path_type=Path)
    return click.option(*names, type=kind, callback=_check_file, help=help)


def top_option(help: str) -> Decorator:
    return click.option("--top", type=click.IntRange(1), metavar="K", help=help)


def output_options(formats: tuple[str, ...] = BASIC_FORMATS) -> Decorator:
    """Passed as `format`, which is None unless given, `output` and `quiet`."""
    return together(
        click.option("--format", type=click.Choice(formats), help="[default: table]"),
        file_option("--output", "-o", help="Write here, not to standard output."),
        click.option("--quiet", "-q", is_flag=True, help="No progress or notes. Warnings stay."),
    )


repo_argument = click.argument("repo", default=".")
repo_option = click.option("--repo", metavar="REPO", help="The repository.  [default: .]")
base_option = click.option(
    "--base", metavar="REF", help="What to compare with.  [default: the branch that this one left, or the last release]"
)
from_option = click.option(
    "--from", "upstream", metavar="REF", help="The branch that fixes come from.  [default: the default branch]"
)
only_option = click.option("--only", metavar="REV", help="One of the landings since the base, by the gate's id for it.")
tags_option = click.option("--tags", multiple=True, metavar="GLOB", help="What release tags look like. Repeatable.")
level_option = click.option("--level", type=click.Choice(LEVELS), help="The unit.  [default: file]")
model_option = click.option("--model", type=click.Choice(MODELS), help="[default: liisp]")
by_option = click.option("--by", type=click.Choice(ORDERS), help="density is chance per line.  [default: risk]")
horizon_option = click.option(
    "--horizon", type=click.IntRange(1, MAX_HORIZON), metavar="DAYS", help="How far ahead.  [default: 180]"
)
cache_option = click.option("--no-cache", is_flag=True, help="Neither read nor write the cache.")
role_options = together(
    click.option("--include", multiple=True, metavar="GLOB", help="Also rank these files. Repeatable."),
    click.option("--exclude", multiple=True, metavar="GLOB", help="Do not rank these files. Repeatable."),
)
study_options = together(
    click.option("--rev", metavar="REV", help="The commit to study.  [default: HEAD]"),
    horizon_option,
    click.option("--issues", multiple=True, metavar="SOURCE", help="A tracker, or its export. Repeatable."),
    click.option("--date-order", type=click.Choice(DATE_ORDERS), help="How an export writes 01/02/2024."),
    click.option("--fix-pattern", metavar="REGEX", help="A message that matches is a fix."),
    role_options,
    cache_option,
)


def repo_for(path: str, repo: str | None) -> str:
    """--repo; else the current folder; else, outside any work tree, the one that holds the file."""

    def root_of(place: str) -> Path | None:
        try:
            start = Path(os.path.abspath(place))
        except OSError:  # the current folder is gone
            return None
        return next((folder for folder in (start, *start.parents) if os.path.exists(folder / ".git")), None)

    if repo is not None:
        return repo
    return str(root_of(path) or ".") if os.path.isfile(path) and not root_of(".") else "."
