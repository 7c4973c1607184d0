"""Options from .bugrank.toml or [tool.bugrank]. They come from the repository under study, so none is trusted."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any, NamedTuple

from bugrank.common.errors import BugrankError
from bugrank.common.settings import (
    BASIC_FORMATS,
    CAUSE_METHODS,
    CHANGE_LEVEL,
    DATE_ORDERS,
    FORGES,
    LEVELS,
    MAX_HORIZON,
    MODELS,
    ORDERS,
    PAGE_FORMATS,
    POLICIES,
    REPORT_FORMATS,
    Settings,
)
from bugrank.extractors.text import decode

VERSION = 1
FILE = ".bugrank.toml"
MAX_BYTES = 512 << 10
# The memory that tomllib takes for a dotted key grows with the square of its parts.
MAX_KEY_PARTS = 32
_MOST_BROKEN_LINES = 4
_BACKSLASHES = "Put text that has backslashes in single quotes."
_OUR_TABLE = r"""^[ \t]*+(\[++[ \t]*+)?(["']?tool["']?[ \t]*(\.[ \t]*|=.*))?["']?bugrank["']?[ \t]*[].=]"""
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_DEEP_KEY = rf"(?:^|[\[{{,])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{{MAX_KEY_PARTS}}}"
BUG_RULES = ("bug_types", "bug_labels", "non_bug_types", "non_bug_labels", "ignored_resolutions", "fixed_resolutions")


class Kind(NamedTuple):
    accepts: Callable[[Any], Any]
    description: str
    ignores_case: bool = False


def whole_number(least: int, most: int) -> Kind:
    return Kind(lambda v: type(v) is int and least <= v <= most, f"a whole number from {least} to {most}")


def one_of(*choices: str) -> Kind:
    listed = ", ".join(f'"{choice}"' for choice in choices)
    return Kind(lambda v: isinstance(v, str) and v in choices, f"one of {listed}", ignores_case=True)


TEXT = Kind(lambda v: isinstance(v, str) and v and "\0" not in v, "text in quotes")
TEXTS = Kind(lambda v: isinstance(v, list | tuple) and all(map(TEXT.accepts, v)), 'a list of texts, such as ["a", "b"]')
FLAG = Kind(lambda v: isinstance(v, bool), "true or false")
SHARE = Kind(lambda v: type(v) in (int, float) and 0 <= v <= 1, "a number from 0 to 1")
COMMIT_IDS = Kind(
    lambda v: TEXTS.accepts(v) and all(re.fullmatch("[0-9a-fA-F]{7,64}", id_) for id_ in v),
    "a list of commit ids, each of at least 7 digits",
)
TOP = whole_number(1, 10**9)
BASIC_FORMAT, REPORT_FORMAT = one_of(*BASIC_FORMATS), one_of(*REPORT_FORMATS)

KEYS: dict[str, Kind] = {
    "version": whole_number(1, VERSION),
    "horizon": whole_number(1, MAX_HORIZON),
    "model": one_of(*MODELS),
    "include": TEXTS,
    "exclude": TEXTS,
    "issues": TEXTS,
    "date_order": one_of(*DATE_ORDERS),
    "forge": one_of(*FORGES),
    "fixes.pattern": TEXT,
    "fixes.fix": COMMIT_IDS,
    "fixes.not_fix": COMMIT_IDS,
    **{f"tracker.{name}": TEXTS for name in BUG_RULES},
    "scan.top": TOP,
    "scan.all": FLAG,
    "scan.level": one_of(*LEVELS),
    "scan.by": one_of(*ORDERS),
    "scan.model": one_of(*MODELS),
    "scan.format": REPORT_FORMAT,
    "backtest.top": TOP,
    "backtest.cutoffs": whole_number(1, 1000),
    "backtest.tags": TEXT,
    "backtest.level": one_of(*LEVELS, CHANGE_LEVEL),
    "backtest.by": one_of(*ORDERS),
    "backtest.model": one_of(*MODELS),
    "backtest.format": BASIC_FORMAT,
    "gate.policy": one_of(*POLICIES),
    "gate.percentile": Kind(lambda v: type(v) in (int, float) and 1 <= v <= 100, "a number from 1 to 100, such as 90"),
    "gate.top": TOP,
    "gate.tags": TEXTS,
    "gate.advisory": FLAG,
    "gate.min_coverage": SHARE,
    "gate.releases": whole_number(1, 10**6),
    "gate.format": REPORT_FORMAT,
    "metrics.level": one_of(*LEVELS),
    "metrics.top": TOP,
    "metrics.all": FLAG,
    "explain.all": FLAG,
    "review.budget": TOP,
    "review.all": FLAG,
    "review.format": REPORT_FORMAT,
    "backports.from": TEXT,
    "backports.top": TOP,
    "backports.all": FLAG,
    "backports.format": one_of(*PAGE_FORMATS),
    "causes.top": TOP,
    "causes.all": FLAG,
    "causes.method": one_of(*CAUSE_METHODS),
    **{
        f"{command}.format": BASIC_FORMAT for command in ("metrics", "explain", "causes", "commits", "files", "dataset")
    },
}
# Stored configs may hold these, and `policy = "files"`. They belong to the policy that judged files.
_RETIRED = ("gate.min_chance", "gate.min_lines", "gate.model")
_TABLES = {key.partition(".")[0] for key in KEYS if "." in key}
# These belong to one run, or would let a repository choose which of your files are read and written.
_FLAGS_ONLY = ("rev", "base", "since", "coverage", "replay", "output", "plot", "quiet", "no_cache")


@dataclass(frozen=True)
class Config:
    """Checked values, by dotted key."""

    values: Mapping[str, Any] = field(default_factory=dict)
    retired: tuple[str, ...] = ()  # keys under [gate] that were passed over
    faults: tuple[str, ...] = ()  # the mistakes that a lenient reading passed over

    def warnings(self) -> list[str]:
        if not self.retired:
            return []
        return [
            f"the config has {', '.join(self.retired)} under [gate], which the gate ignores: it judges changes, and no "
            f"longer files. Delete {'those lines' if len(self.retired) > 1 else 'that line'}."
        ]

    def get(self, key: str, given: Any = None, default: Any = None) -> Any:
        """A flag or argument, if one was given; else the file's value; else the default."""
        if given is None:
            return self.values.get(key, default)
        given = _normal(key, _plain(given))
        if not KEYS[key].accepts(given):
            raise BugrankError(f"{key.rpartition('.')[2]} is {given!r}. It must be {KEYS[key].description}.")
        return given

    def limit(self, key: str, given: int | None, no_limit: bool, default: int | None) -> int | None:
        """Give how much to list, by a flag such as --top, by --all, or by the config. None is everything."""
        table, _, flag = key.partition(".")
        if given is not None and no_limit:
            raise BugrankError(f"--{flag} and --all contradict each other. Give one of them.")
        if no_limit or (given is None and self.values.get(f"{table}.all")):
            return None
        return self.get(key, given, default)

    def settings(self, command: str, given: Mapping[str, Any]) -> Settings:
        model = self.values.get(f"{command}.model") or self.values.get("model", Settings.model)
        return Settings(
            horizon=self.get("horizon", given.get("horizon"), Settings.horizon),
            model=self.get("model", given.get("model") or model),
            include=tuple(self.get("include", given.get("include") or None, ())),
            exclude=tuple(self.get("exclude", given.get("exclude") or None, ())),
            fix_pattern=self.get("fixes.pattern", given.get("fix_pattern")),
            fix_commits=tuple(self.get("fixes.fix", default=())),
            not_fix_commits=tuple(self.get("fixes.not_fix", default=())),
            date_order=self.get("date_order", given.get("date_order")),
            bug_rules={n: tuple(self.values[f"tracker.{n}"]) for n in BUG_RULES if f"tracker.{n}" in self.values},
        )


def _plain(given: Any) -> Any:
    """A program's argument as TOML would hold it: programs also pass paths, NumPy's numbers and any collection."""
    if isinstance(given, os.PathLike):
        return PurePath(given).as_posix()
    if hasattr(given, "tolist"):
        given = given.tolist()
    if isinstance(given, set | frozenset):
        given = sorted(given, key=str)
    return [_plain(item) for item in given] if isinstance(given, list | tuple) else given


def _normal(key: str, value: Any) -> Any:
    if not isinstance(value, str):
        return value
    return [value] if KEYS[key] in (TEXTS, COMMIT_IDS) else value.lower() if KEYS[key].ignores_case else value


def load_config(read: Callable[[str], bytes | None], is_lenient: bool = False) -> Config:
    """`read` gives a file of the repository's root. .bugrank.toml, where it exists, is the only one read.

    A lenient reading keeps what is valid, and lists the mistakes in `faults`.
    """
    faults: list[str] = []
    try:
        config = _load(read, faults)
    except BugrankError as error:
        config = Config(faults=(*faults, str(error)))
    if config.faults and not is_lenient:
        raise BugrankError(config.faults[0])
    return config


def _load(read: Callable[[str], bytes | None], faults: list[str]) -> Config:
    if (content := read(FILE)) is not None:
        return _checked(_parse(content, FILE, faults), FILE, faults)
    content = read("pyproject.toml") or b""
    # A pyproject.toml that does not concern us may be as broken as it likes.
    mentions_us = b"bugrank" in content.replace(b"\0", b"")  # spares most scans the decoder's import
    if not (mentions_us and re.search(_OUR_TABLE, decode(content), re.M)):
        return Config()
    tool = _parse(content, "pyproject.toml", faults).get("tool")
    table = tool.get("bugrank", {}) if isinstance(tool, dict) else {}
    if not isinstance(table, dict):
        raise BugrankError("pyproject.toml: tool.bugrank is not a table. Start it with the line [tool.bugrank].")
    return _checked(table, "pyproject.toml [tool.bugrank]", faults)


def _parse(content: bytes, name: str, faults: list[str]) -> dict[str, Any]:
    """Read the TOML without its broken lines, each of which adds to the faults."""
    import tomllib  # a cached answer without a config is spared its import

    if len(content) > MAX_BYTES:
        remedy = "Shorten it." if name == FILE else f"Move bugrank's options to {FILE}."
        raise BugrankError(f"{name} is larger than the limit of {MAX_BYTES >> 10} KiB. {remedy}")
    text = re.sub("\r\n?", "\n", decode(content))
    if deep := re.search(_DEEP_KEY, text, re.M):
        line = text.count("\n", 0, deep.start()) + 1
        raise BugrankError(f"{name}, line {line}: a dotted key has more than {MAX_KEY_PARTS} parts. Shorten it.")
    lines = text.split("\n")
    for _ in range(_MOST_BROKEN_LINES):
        try:
            return tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            faults.append(f"{name} is not valid TOML: {error}. {_toml_remedy(text, str(error))}")
            place = re.search(r"at line (\d+),", str(error))
            lines[int(place[1]) - 1 if place else text.rstrip().count("\n")] = ""
            text = "\n".join(lines)
    return {}


def _toml_remedy(text: str, error: str) -> str:
    """Names the causes that an editor hides."""
    place = re.search(r"at line (\d+), column (\d+)", error)
    if place and not (found := text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]).isascii():
        return f"Type a plain space or quote in place of the {unicodedata.name(found, ascii(found)).lower()}."
    return _BACKSLASHES if "\\" in error or "hex value" in error else "Mend it there."


def _checked(table: dict[str, Any], name: str, faults: list[str]) -> Config:
    version = table.get("version")
    if type(version) is int and version > VERSION:
        raise BugrankError(f"{name} has version {version}, and this bugrank reads up to {VERSION}. Upgrade bugrank.")
    values, retired = {}, []
    for key, value in _flattened(table):
        if key in _RETIRED or (key, str(value).lower()) == ("gate.policy", "files"):
            retired.append(key.removeprefix("gate.") if key in _RETIRED else 'policy = "files"')
        elif key in KEYS and not _fault_of(key, value):
            values[key] = _normal(key, value)
        elif not faults:  # only the first is shown, and a remedy takes time to find
            faults.append(f"{name}: {_fault_of(key, value)}")
    return Config(values, tuple(retired), tuple(faults))


def _fault_of(key: str, value: Any) -> str | None:
    if key not in KEYS:
        return f"unknown key {key[:100]!r}. {_remedy(key)}"
    if not KEYS[key].accepts(_normal(key, value)):
        return f"{key} is {repr(value)[:80]}. It must be {KEYS[key].description}."
    # TOML reads "\bfix\b" as two backspaces. Only a pattern can mean a tab or a line break.
    stray = "[\b]" if key == "fixes.pattern" else "[\b\t\n\f\r]"
    if any(re.search(stray, str(item)) for item in (value if isinstance(value, list) else [value])):
        return f"{key} holds a control character, from an escape such as \\b. {_BACKSLASHES}"
    return None


def _flattened(table: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict) and (key in _TABLES or (value and key not in KEYS)):
            yield from ((f"{key}.{inner}".replace("-", "_"), inner_value) for inner, inner_value in value.items())
        else:
            yield key.replace("-", "_"), value


def _remedy(key: str) -> str:
    import difflib

    if key == "tool.bugrank":
        return f"That heading is for pyproject.toml: in {FILE}, leave tool.bugrank out of every heading."
    if key in _TABLES:
        return f"It is a table: start it with the line [{key}]."
    if (last := key.rpartition(".")[2]) in _FLAGS_ONLY:
        return f"It can only be a flag: pass --{last.replace('_', '-')}."
    known = [*KEYS, *sorted(_TABLES)]
    # A right name under the wrong heading is the commonest slip.
    same_name = [name for name in known if name.rpartition(".")[2] == last.lower()]
    return f"Did you mean {difflib.get_close_matches(key[:100].lower(), same_name or known, 1, 0)[0]!r}?"
