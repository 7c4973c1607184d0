"""What the installed bugrank offers, seen from outside and described as plain data."""

import csv
import dataclasses
import inspect
import json
import pkgutil
import re

from compat.scenario import run_fleet, write_table

from support.cli import run

COMMANDS = (
    *("scan", "review", "backtest", "explain", "causes", "gate", "accept"),
    *("commits", "files", "metrics", "dataset", "table", "fleet", "cache"),
)
_ISSUES = "--issues bugs.csv --date-order dmy"
DOCUMENTS = (
    *(
        f"{command} --level {level} {_ISSUES}"
        for command in ("scan", "metrics", "backtest --cutoffs 2")
        for level in ("file", "class", "function")
    ),
    f"explain src/parser.py {_ISSUES}",
    "explain examples/demo.py",
    "gate --policy changes",
    "gate --policy changes --base HEAD^",
    "gate --policy changes --replay",
    "review",
    "review --base HEAD^",
    "causes",
    "files",
    f"commits {_ISSUES}",
    "dataset",
    "table ../table.csv --label bugs",
    "cache",
)
_BASES = ("Exception", "tuple", "BaseEstimator", "ClassifierMixin")
# Only names that the user docs show. test_surface.py calls the functions of `bugrank` as the docs do.
PYTHON_NAMES = {
    "bugrank": "BugrankError",
    "bugrank.learn": "LIISPOneSided LIISPClassPriors PUClassifier UUClassifier ComplementaryClassifier",
    "bugrank.extractors.code": "measure outline measure_many outline_many FileMetrics Outline Unit VERSION",
}


def shape(value, path="$"):
    """A line for each key and each type found under it, such as `$.files[].rank: int`. A null gives only its key."""
    lines = {path} if value is None else {path, f"{path}: {type(value).__name__}"}
    if isinstance(value, dict):
        lines.update(*(shape(inner, f"{path}.{key}") for key, inner in value.items()))
    elif isinstance(value, list):
        lines.update(*(shape(inner, f"{path}[]") for inner in value))
    return lines


def _brief(lines):
    """Without the bare keys that a typed line implies."""
    return sorted(lines - {line.partition(": ")[0] for line in lines if ": " in line})


def describe(output):
    """An entry of `outputs`, as it is stored."""
    return output | {"json": _brief(output["json"])}


def outputs(shop):
    """Each command's exit code, JSON shape and CSV header."""

    def observe(command):
        if command == "fleet":
            as_json = run_fleet(shop.parent, shop.name, "missing")
            as_csv = run_fleet(shop.parent, shop.name, format="csv")
        else:
            as_json, as_csv = (run(*command.split(), "--format", format, cwd=shop) for format in ("json", "csv"))
        assert as_json.stdout and as_csv.stdout, f"{command}: {as_json.stderr}{as_csv.stderr}"
        header = next(csv.reader(as_csv.stdout.splitlines()))
        return {"exit": as_json.returncode, "json": shape(json.loads(as_json.stdout)), "csv": header}

    write_table(shop.parent / "table.csv")
    found = {command: observe(command) for command in ("fleet", *DOCUMENTS)}
    result = shop.parent / "risk"
    combined = json.loads((result / "fleet.json").read_bytes())
    found["fleet"]["json"] |= shape(combined, "fleet.json")
    for path in (result / "results").iterdir():
        found["fleet"]["json"] |= shape(json.loads(path.read_bytes()), "results")
    return found


def flags(command):
    """From --help: the arguments in order, and for each flag its other spellings, its choices and if it has a value."""
    text = run(*command.split(), "--help").stdout
    usage = text.partition("\n\n")[0].partition("[OPTIONS]")[2]
    options = {}
    for heading in re.findall(r"^  (-\S+(?: \S+)*)", text.partition("\nOptions:\n")[2], re.M):
        names = re.findall(r"(?<!\S)--?[a-z][\w-]*", heading)
        value = heading.rpartition(names[-1])[2].strip()
        choices = value.strip("[]").split("|") if "|" in value else []
        long_name = next(name for name in names if name.startswith("--"))
        options[long_name] = {"names": names, "takes_value": bool(value), "choices": choices}
    return {"arguments": re.sub(r"[][{}]", "", usage).split(), "options": options}


def _parameters(function):
    """As `name`, `name=default`, `*` before the keyword-only ones, `*args` and `**kwargs`."""
    signature = inspect.signature(function)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    written = list(map(str, bare))
    keywords = [at for at, parameter in enumerate(bare) if parameter.kind is parameter.KEYWORD_ONLY]
    if keywords:
        written.insert(keywords[0], "*")
    return written


def python_name(dotted):
    """A name's parameters and, for a class, its bases, fields and public members."""
    thing = pkgutil.resolve_name(dotted)
    if not callable(thing):
        return {"type": type(thing).__name__}
    if not inspect.isclass(thing):
        return {"parameters": _parameters(thing)}
    ours = [base for base in thing.__mro__ if base.__module__.startswith("bugrank")]
    found = {"bases": [base.__name__ for base in thing.__mro__ if base.__name__ in _BASES]}
    if issubclass(thing, Exception):
        return found
    members = {name for base in ours for name in vars(base) if not name.startswith("_")}
    if dataclasses.is_dataclass(thing):
        members |= {field.name for field in dataclasses.fields(thing)}
    # scikit-learn adds the set_*_request methods.
    members = sorted(name for name in members if not name.endswith("_request"))
    methods = {name: getattr(thing, name, None) for name in members}
    methods = {name: _parameters(method) for name, method in methods.items() if callable(method)}
    return found | {"parameters": _parameters(thing), "members": members, "methods": methods}
