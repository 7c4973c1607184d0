"""Which tests a review names, and the command that runs them."""

import subprocess
import sys

import pytest

from bugrank.miners.history.runners import Runners
from bugrank.study.study import open_study
from support.cli import run_json
from support.repos import source

TEST = "def test_it():\n    assert True\n"


def commands(repo, files, *tests):
    repo.commit("Start", files | dict.fromkeys(tests, TEST))
    with open_study(repo.path) as study:
        return Runners(study.repository, study.revision).commands(tests)


@pytest.mark.parametrize(
    ("files", "tests", "expected"),
    [
        ({"pytest.ini": "[pytest]\n"}, ["t/test_a.py", "t/test_b.py"], ["pytest t/test_a.py t/test_b.py"]),
        ({"t/conftest.py": ""}, ["t/test_a.py"], ["pytest t/test_a.py"]),
        ({"go.mod": "module a\n"}, ["a_test.go", "b/b_test.go", "b/c_test.go"], ["go test . ./b"]),
        ({"web/package.json": '{"vitest": "1"}'}, ["web/a.test.ts"], ["(cd web && npx vitest run a.test.ts)"]),
        ({"package.json": '{"jest": "1"}', "a/package.json": "{}"}, ["a/a.test.js"], ["npx jest a/a.test.js"]),
        ({"Cargo.toml": ""}, ["tests/a.rs", "tests/b.rs"], ["cargo test --test=a --test=b"]),
        ({"pom.xml": ""}, ["src/test/ATest.java", "src/test/BTest.java"], ["mvn test -Dtest=ATest,BTest"]),
        ({"gradlew": "", "a/build.gradle": ""}, ["a/src/test/ATest.kt"], ["./gradlew -p a test --tests ATest"]),
        ({"Gemfile": ""}, ["spec/a_spec.rb"], ["bundle exec rspec spec/a_spec.rb"]),
        ({"Makefile": "test:\n"}, ["tests/test_a.py", "tests/a_test.c"], []),
    ],
)
def test_a_command_is_given_where_the_runner_is_plain(repo, files, tests, expected):
    assert commands(repo, files, *tests) == expected


def test_the_command_runs_a_test_whose_path_looks_like_more(repo):
    (command,) = commands(repo, {"pytest.ini": "[pytest]\n"}, "-my tests; $x/test_a.py")
    done = subprocess.run(f"{sys.executable} -m {command}", shell=True, cwd=repo.path, capture_output=True, text=True)
    assert "1 passed" in done.stdout


@pytest.mark.parametrize(
    "config",
    [
        {"pyproject.toml": '[tool.pytest]\npython_files = ["test_*.py", "testing/python/*.py"]\n'},
        {"pyproject.toml": '\ufeff[tool.pytest.ini_options]\r\npython_files = "test_*.py testing/python/*.py"\r\n'},
        {"setup.cfg": "[tool:pytest]\npython_files =\n  test_*.py\n  testing/python/*.py\n"},
    ],
)
def test_only_files_that_pytest_collects_are_tests_to_run(repo, config):
    tests = ["testing/test_main.py", "testing/test_runner.py", "testing/python/collect.py"]
    scripts = [f"testing/example_scripts/{name}.py" for name in ("main", "runner", "pkg")]
    modules = [f"src/pkg/{name}.py" for name in ("main", "runner", "collect")]
    repo.commit("Start", config | dict.fromkeys([*tests, *scripts], TEST) | {path: source(path) for path in modules})
    for module, test in zip(modules, tests, strict=True):
        document = run_json("explain", module, "--repo", repo.path)
        assert ([row["path"] for row in document["tests"]], document["test_commands"]) == ([test], [f"pytest {test}"])


def test_a_script_that_only_starts_the_tests_is_none(repo):
    repo.commit("Start", {"src/main.c": "int main;\n", "tests/test_main.c": "int main(void) { assert(run_all()); }\n"})
    assert run_json("explain", "src/main.c", "--repo", repo.path)["tests"] == []
