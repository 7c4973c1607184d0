"""What the last release offered is still offered, but for the breaks that the changelog names."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from compat import scenario, surface

import bugrank
from bugrank import learn
from support.cli import run

LAST_RELEASE = Path(__file__).parent / "0116bdd"
# Each function's tables, and its other attributes, as docs/usage.md lists them.
RESULTS = {
    "review": ("places commits notes tests reviewers", "base probability percentile reasons expected_bugs check"),
    "causes": ("fixes causes", "summary"),
    "scan": ("files", "model check"),
    "backtest": ("summary", "cutoffs lead"),
    "gate": ("blocking cleared", "passed base"),
    "explain": ("factors fixes open_bugs functions changes_with tests experts", "path rank probability reasons"),
    "files": ("files", ""),
    "commits": ("commits", ""),
    "metrics": ("files", ""),
    "dataset": ("samples", ""),
}
# The breaks, which all went with the policy that judged files.
GONE_FLAGS = {"gate": {"--min-lines", "--min-chance", "--model"}}
GONE_CHOICES = {("gate", "--policy"): {"files"}}
GONE_ARGUMENTS = {"accept": ["PATH..."]}


def pinned(name):
    return json.loads((LAST_RELEASE / f"{name}.json").read_bytes()).items()


def test_documents_keep_their_keys_columns_and_exit_codes(shop):
    today = surface.outputs(scenario.add_checkout(shop).path)
    for command, old in pinned("outputs"):
        new = today[command]
        assert new["exit"] == old["exit"], command
        # Every release prints these figures as whole only where they happen to be.
        figures = [line for line in new["json"] if re.search(r"\.(chance|rankers\.|check\.expected)", line)]
        numbers = {line.rpartition(": ")[0] for line in figures if line.endswith((": int", ": float"))}
        means = {f"{key}: {kind}" for key in numbers for kind in ("int", "float")}
        assert set(old["json"]) - new["json"] - means == set(), command
        assert new["csv"][: len(old["csv"])] == old["csv"], command


def test_commands_keep_their_flags():
    for command, old in pinned("flags"):
        new = surface.flags(command)
        kept = [argument for argument in old["arguments"] if argument not in GONE_ARGUMENTS.get(command, ())]
        assert len(new["arguments"]) >= len(kept), command
        for was, now in zip(kept, new["arguments"], strict=False):
            assert set(was.split("|")) <= set(now.split("|")), command
        assert old["options"].keys() - new["options"].keys() == GONE_FLAGS.get(command, set()), command
        for flag in old["options"].keys() & new["options"].keys():
            was, now = old["options"][flag], new["options"][flag]
            assert now["takes_value"] == was["takes_value"], (command, flag)
            assert set(was["names"]) <= set(now["names"]), (command, flag)
            assert set(was["choices"]) - set(now["choices"]) == GONE_CHOICES.get((command, flag), set()), (
                command,
                flag,
            )


@pytest.mark.parametrize(
    ("command", "code"), [("gate --advisory", 0), ("scan --no-such-flag", 2), ("scan --rev no-such-revision", 2)]
)
def test_exit_codes(shop, command, code):
    assert run(*command.split(), cwd=shop.path).returncode == code


def assert_old_calls_work(old, new, name):
    positional = old[: old.index("*")] if "*" in old else old
    assert new[: len(positional)] == positional, name
    assert set(old) - {"*"} <= set(new), name
    assert all("=" in added or added.startswith("*") for added in set(new) - set(old)), name


def test_python_names_keep_their_signatures():
    for name, old in pinned("python"):
        new = surface.python_name(name)
        assert new.get("type") == old.get("type"), name
        assert_old_calls_work(old.get("parameters", []), new.get("parameters", []), name)
        for part in ("bases", "members"):
            assert set(old.get(part, [])) <= set(new.get(part, [])), name
        for method, parameters in old.get("methods", {}).items():
            assert_old_calls_work(parameters, new["methods"][method], f"{name}.{method}")


@pytest.mark.parametrize("name", RESULTS)
def test_functions_take_their_options_and_results_keep_their_attributes(shop, name):
    shared = {"rev": "HEAD", "horizon": 90, "include": ["examples/"], "exclude": ["src/mail.py"], "cache": False}
    shared |= {"issues": [shop.path / "bugs.csv"], "date_order": "dmy", "fix_pattern": "^fix:"}
    arguments = ["src/parser.py", shop.path] if name == "explain" else [shop.path]
    result = getattr(bugrank, name)(*arguments, **shared)
    tables, attributes = (names.split() for names in RESULTS[name])
    assert all(isinstance(getattr(result, table), pd.DataFrame) for table in tables)
    assert set(dir(result)) >= {*attributes, "revision", "as_of", "warnings"}
    assert json.loads(result.render("json")) == result.document


def test_results_keep_their_tables(shop):
    scan = bugrank.scan(shop.path, horizon=90)
    assert isinstance(scan, bugrank.ScanResult)
    assert scan.files.to_dict("list")["path"] == [row["path"] for row in scan.document["files"]]
    assert set(scan.files.columns) == set(scan.document["files"][0])
    backtest = bugrank.backtest(shop.path, cutoffs=2)
    assert isinstance(backtest, bugrank.BacktestResult)
    assert list(backtest.summary.index) == list(backtest.document["summary"]["rankers"])


def test_estimators_keep_their_fitted_attributes():
    rows = np.arange(120)
    X = np.random.default_rng(0).normal(size=(120, 2)) + 2 * (rows % 2)[:, None]
    one_sided = learn.LIISPOneSided(prior=0.5, cv=2).fit(X, np.where(rows < 60, rows % 2, -1))
    two_sets = np.where((rows % 2 == 1) ^ (rows % 5 == 0), -1, -2)
    priors = learn.LIISPClassPriors(prior=0.5, set_priors=(0.8, 0.2), cv=2)
    priors.fit(X, np.where(rows < 60, rows % 2, two_sets))
    for model in (one_sided, priors):
        assert set(dir(model)) >= {"coef_", "intercept_", "prior_", "gamma_", "cv_risks_", "density_ratio_", "sigma_"}
    assert learn.ComplementaryClassifier(alpha=0.1).fit(X, rows % 3).transition_.shape == (3, 3)
