"""action.yml's own scripts, run as GitHub's runner runs them."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from support.gating import ENGINE, PARSER, module, released
from support.maintaining import Maintained
from support.repos import Repo, git

ROOT = Path(__file__).parents[1]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step.get("id"): step for step in ACTION["runs"]["steps"]}


def run_step(name, workspace, temp, context, **variables):
    """Returns the finished process and the step's outputs."""
    defaults = {f"inputs.{name}": field["default"] for name, field in ACTION["inputs"].items()}
    known = defaults | {"runner.temp": str(temp)} | context

    def value(found):
        return next(filter(None, (known.get(name.strip()) for name in found[1].split("||"))), "")

    (temp / "output").write_text("")
    (temp / "step.sh").write_text(STEPS[name]["run"])
    runner = {
        "GITHUB_ACTIONS": "true",
        "GITHUB_WORKSPACE": str(workspace),
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
        "RUNNER_TEMP": str(temp),
        "RUNNER_OS": "Linux",
    }
    own = {key: re.sub(r"\$\{\{(.*?)}}", value, text) for key, text in STEPS[name].get("env", {}).items()}
    shell = ["bash", "--noprofile", "--norc", "-eo", "pipefail", temp / "step.sh"]
    done = subprocess.run(
        shell, cwd=workspace, env=os.environ | runner | own | variables, capture_output=True, text=True
    )
    return done, dict(line.split("=", 1) for line in (temp / "output").read_text().splitlines())


def run_action(workspace, temp, context=None, **inputs):
    given = {"steps.install.outputs.python": sys.executable} | {f"inputs.{name}": text for name, text in inputs.items()}
    return run_step("bugrank", workspace, temp, given | (context or {}))


@pytest.fixture
def repo(repo):
    trap = "open('ran', 'w')\n"
    released(repo, {"venv.py": trap, "pip.py": trap, "bugrank.py": trap})
    repo.commit("Rewrite the engine", {ENGINE: module("engine")})
    return repo


def test_no_expression_reaches_a_script():
    assert not [name for name, step in STEPS.items() if "${{" in step.get("run", "")]


def test_it_installs_from_its_own_folder_gates_and_fills_the_saved_cache(repo, tmp_path):
    action = tmp_path / "the action"
    for folder in ("bugrank", "extractors"):
        shutil.copytree(ROOT / folder, action / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, action)
    # Dependencies are lent from this environment, so that the test needs no index. pip reads "0" as "yes" here.
    lent = tmp_path / "lent"
    lent.mkdir()
    for package in Path(yaml.__file__).parents[1].iterdir():
        if not package.name.startswith(("bugrank", "pip")):
            (lent / package.name).symlink_to(package)
    offline = {"PIP_NO_INDEX": "1", "PIP_NO_DEPS": "1", "PIP_NO_BUILD_ISOLATION": "0", "PYTHONPATH": str(lent)}
    python = {"steps.python.outputs.python-path": sys.executable}
    done, installed = run_step("install", repo.path, tmp_path, python, GITHUB_ACTION_PATH=str(action), **offline)
    assert done.returncode == 0, done.stderr
    assert installed["libraries"].startswith(f"{Path(sys.executable).parents[1]}/lib")
    context = {f"steps.install.outputs.{name}": value for name, value in installed.items()}
    done, outputs = run_step("bugrank", repo.path, tmp_path, context, PYTHONPATH=str(lent))
    assert (done.returncode, outputs) == (1, {"exit-code": "1"}), done.stderr
    assert re.search(rf"^::error .*file={ENGINE}", done.stderr, re.M)
    assert ENGINE in (tmp_path / "summary").read_text()
    assert repo.git("status", "--porcelain") == ""
    assert STEPS["restore"]["with"]["path"] == STEPS[None]["with"]["path"] == "${{ runner.temp }}/bugrank-cache"
    assert list((tmp_path / "bugrank-cache/data/history").iterdir())


def test_a_pull_request_is_compared_with_its_target_and_inputs_stay_text(repo, tmp_path):
    repo.switch("topic")
    repo.commit("Rewrite the parser", {PARSER: module("parser")})
    git(tmp_path, "clone", "-q", "--branch", "topic", str(repo.path), "clone")
    name, event = '$(touch ran) "a".json', {"github.event.pull_request.base.ref": "main"}
    inputs = {"advisory": "true", "top": "3", "format": "json", "output": name, "args": "--horizon=90\n\n--quiet\n"}
    done, outputs = run_action(tmp_path / "clone", tmp_path, event, **inputs)
    assert (done.returncode, outputs) == (0, {"exit-code": "0"}), done.stderr
    document = json.loads((tmp_path / "clone" / name).read_text())
    assert (document["base_name"], document["k"], document["horizon_days"]) == ("origin/main", 3, 90)
    assert [row["path"] for row in document["blocking"]] == [PARSER]
    assert not (tmp_path / "clone/ran").exists()


def test_scan_and_wrong_inputs(repo, tmp_path):
    done, _ = run_action(repo.path, tmp_path, command="scan", top="3")
    assert done.returncode == 0 and PARSER in done.stdout
    for wrong in ({"command": "accept"}, {"advisory": "maybe"}, {"comment": "yes"}, {"command": "review", "top": "3"}):
        done, outputs = run_action(repo.path, tmp_path, **wrong)
        assert (done.returncode, outputs, done.stdout[:9]) == (2, {"exit-code": "2"}, "::error::")


def test_backports_are_listed_for_a_checkout_that_has_upstream_only_at_its_remote(tmp_path):
    shop = Maintained(Repo(tmp_path / "shop"))
    fix = shop.fix(1)
    shop.git("branch", "other", "stable")
    git(tmp_path, "clone", "-q", "--branch", "stable", str(shop.path), "clone")
    for upstream, is_listed in (("", True), ("other", False)):
        (tmp_path / "summary").write_text("")
        done, outputs = run_action(tmp_path / "clone", tmp_path, command="backports", **{"from": upstream})
        assert outputs == {"exit-code": "0"}, done.stderr
        assert (fix[:10] in (tmp_path / "summary").read_text()) == is_listed


def test_a_pull_request_is_reviewed_and_gated_as_a_change(repo, tmp_path):
    repo.switch("topic")
    repo.commit("Add", {"src/large.py": module("large")})
    git(tmp_path, "clone", "-q", "--branch", "topic", str(repo.path), "clone")
    event = {"github.event.pull_request.base.ref": "main"}
    for inputs, code in (({"command": "review"}, "0"), ({}, "1")):
        (tmp_path / "summary").write_text("")
        done, outputs = run_action(tmp_path / "clone", tmp_path, event, comment="true", **inputs)
        assert outputs == {"exit-code": code} and "src/large.py" in done.stdout, done.stderr
        assert (tmp_path / "bugrank-report.md").read_text() == (tmp_path / "summary").read_text()
    assert "src/large.py" in (tmp_path / "bugrank-report.md").read_text()


@pytest.mark.parametrize("command", ["gate", "review"])
def test_under_pull_request_target_the_pull_request_must_be_checked_out(repo, tmp_path, command):
    repo.switch("topic")
    head = repo.sha(repo.commit("Add", {"src/large.py": module("large")}))
    git(tmp_path, "clone", "-q", str(repo.path), "clone")
    event = {"github.event_name": "pull_request_target"}
    event |= {"github.event.pull_request.base.ref": "main", "github.event.pull_request.head.sha": head}
    done, outputs = run_action(tmp_path / "clone", tmp_path, event, command=command)
    assert (done.returncode, outputs) == (2, {"exit-code": "2"}) and "pull_request.head.sha" in done.stdout
    for checkout in (["merge", "--no-ff", head], ["checkout", head]):
        git(tmp_path / "clone", *checkout)
        done, outputs = run_action(tmp_path / "clone", tmp_path, event, command=command)
        assert outputs == {"exit-code": str(int(command == "gate"))} and "src/large.py" in done.stdout


@pytest.mark.parametrize(("functions", "code"), [(1, "0"), (40, "1")])
def test_in_a_merge_queue_an_entry_is_compared_with_the_one_ahead(repo, tmp_path, functions, code):
    repo.switch("queue")
    ahead = repo.sha(repo.commit("Add (#1)", {"src/ahead.py": module("ahead")}))
    repo.commit("Add (#2)", {"src/own.py": module("own", functions)})
    git(tmp_path, "clone", "-q", "--branch", "queue", str(repo.path), "clone")
    event = {"github.event.merge_group.base_ref": "refs/heads/main", "github.event.merge_group.base_sha": ahead}
    done, outputs = run_action(tmp_path / "clone", tmp_path, event)
    assert outputs == {"exit-code": code} and "ahead.py" not in done.stdout


def test_the_policy_comes_from_its_input_or_else_from_the_config(repo, tmp_path):
    assert run_action(repo.path, tmp_path, policy="notes")[1] == {"exit-code": "0"}
    assert run_action(repo.path, tmp_path, policy="files")[1] == {"exit-code": "2"}
    repo.commit("Choose a policy", {".bugrank.toml": '[gate]\npolicy = "notes"\n'})
    repo.commit("Add", {"src/large.py": module("large")})
    assert run_action(repo.path, tmp_path, base="HEAD^")[1] == {"exit-code": "0"}
    assert run_action(repo.path, tmp_path, base="HEAD^", policy="changes")[1] == {"exit-code": "1"}


# What actions/github-script hands a script, with the comments in a list.
GITHUB_SCRIPT = """
const { comments, fork, script } = JSON.parse(require("fs").readFileSync(0, "utf8"));
const notices = [];
const write = (action) => async (asked) => { if (fork) throw { status: 403 }; action(asked); };
const issues = {
  listComments: async () => comments,
  createComment: write(({ body }) => comments.push({ id: comments.length, body, user: { type: "Bot" } })),
  updateComment: write(({ comment_id, body }) => { comments[comment_id].body = body; }),
};
const github = { rest: { issues }, paginate: (list) => list() };
const context = { repo: { owner: "o", repo: "r" }, issue: { number: 1 } };
new (async () => {}).constructor("github", "context", "core", "require", script)(
  github, context, { notice: (text) => notices.push(text) }, require
).then(() => console.log(JSON.stringify([comments, notices])));
"""


@pytest.mark.skipif(not shutil.which("node"), reason="the comment is written by JavaScript")
def test_one_comment_is_kept_up_to_date_and_a_fork_is_pointed_to_the_summary(tmp_path):
    def comment(comments, report, command="review", fork=False, mode="true"):
        (tmp_path / "report").write_text(report)
        given = json.dumps({"comments": comments, "fork": fork, "script": STEPS["comment"]["with"]["script"]})
        variables = os.environ | {"REPORT": str(tmp_path / "report"), "COMMAND": command, "REPO": ".", "COMMENT": mode}
        return json.loads(subprocess.check_output(["node", "-e", GITHUB_SCRIPT], input=given.encode(), env=variables))

    (first,), _ = comment([], "First")
    quoting = {"id": 0, "body": first["body"], "user": {"type": "User"}}
    (theirs, own), _ = comment([dict(quoting), first | {"id": 1}], "Line\n" * 20_000)
    assert theirs == quoting and own["body"].endswith("has the rest._") and len(own["body"]) < 2**16
    assert "could not judge" in comment([first], "")[0][0]["body"]
    assert len(comment([first], "Verdict", "gate")[0]) == 2
    quiet = "**bugrank review:** the gate would pass.\n"
    assert (
        comment([], quiet, mode="unless-quiet")[0] == [] and len(comment([], "## Risky\n", mode="unless-quiet")[0]) == 1
    )
    assert comment([first], quiet, mode="unless-quiet")[0][0]["body"].endswith(quiet)
    comments, (notice,) = comment([], "First", fork=True)
    assert not comments and "job summary" in notice


def test_the_default_checkout_gets_the_line_to_add(repo, tmp_path):
    git(tmp_path, "clone", "-q", "--depth=1", "--no-tags", repo.path.as_uri(), "clone")
    done, _ = run_action(tmp_path / "clone", tmp_path)
    assert done.returncode == 2 and "`fetch-depth: 0`" in done.stderr


def test_a_trackers_issues_stay_out_of_the_saved_cache(repo, tmp_path):
    bugs = tmp_path / "bugs.csv"
    bugs.write_text("key,type,status,title\nSHOP-1,Bug,Open,Secret crash in src/engine.py\n")
    done, _ = run_action(repo.path, tmp_path, command="scan", format="json", args=f"--issues={bugs}")
    assert done.returncode == 0, done.stderr
    data = tmp_path / "bugrank-cache/data"
    (data / "issues").mkdir(exist_ok=True)
    (data / "issues/saved").write_text("Secret")
    assert run_step("tidy", repo.path, tmp_path, {})[0].returncode == 0
    assert {folder.name for folder in data.iterdir()} == {"history", "blobs"}
    assert "steps.tidy.outcome == 'success'" in STEPS[None]["if"]


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
@pytest.mark.parametrize("path", [".", "repo/src"])
def test_in_a_container_another_user_owns_the_checkout(repo, tmp_path, path):
    workspace = repo.path if path == "." else tmp_path
    os.chown(repo.path, 1001, 1001)
    done, outputs = run_action(workspace, tmp_path, path=path)
    assert outputs == {"exit-code": "1"}, done.stderr


def recipes():
    return list(map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(), re.S)))


def test_the_workflows_of_the_docs_get_the_history_a_cache_and_their_permissions():
    plain, with_sarif = (recipe for recipe in recipes() if "jobs" in recipe)
    for workflow in (plain, with_sarif):
        checkout, *steps = workflow["jobs"]["bugrank"]["steps"]
        assert checkout["with"]["fetch-depth"] == 0
        own = [step.get("with", {}) for step in steps if step.get("uses", "").startswith("OWNER/")]
        assert all(inputs.keys() <= ACTION["inputs"].keys() for inputs in own)
        assert own[-1].get("command", ACTION["inputs"]["command"]["default"]) == "gate"
    assert plain[True]["push"]["branches"] == ["main"]  # YAML reads `on` as true
    assert with_sarif["permissions"] == {"contents": "read", "security-events": "write", "actions": "read"}


@pytest.mark.parametrize("pipeline", ["tag", "merge request", "merged results", "default branch"])
def test_the_gitlab_job_of_the_docs(repo, pipeline):
    (recipe,) = (recipe for recipe in recipes() if "bugrank" in recipe)
    job, fork = recipe["bugrank"], repo.sha(repo.commit("Add", {"src/first.py": module("first")}))
    repo.switch("topic")
    repo.commit("Add", {"src/second.py": module("second")})
    repo.switch("main")
    if pipeline == "merged results":
        repo.commit("Add on the target", {"src/third.py": module("third", 300)})
    target = repo.sha()
    repo.merge("topic")
    request = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": fork}
    variables, expected = {
        "tag": ({"CI_COMMIT_TAG": "v1.1.0"}, [ENGINE, "src/first.py", "src/second.py"]),
        "merge request": (request | {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": ""}, ["src/second.py"]),
        "merged results": (request | {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}, ["src/second.py"]),
        "default branch": ({}, []),
    }[pipeline]
    script = "\n".join([f'bugrank() {{ "{sys.executable}" -P -m bugrank "$@"; }}', *job["script"]])
    environment = {name: value for name, value in os.environ.items() if not name.startswith("CI_")} | variables
    done = subprocess.run(["bash", "-ec", script], cwd=repo.path, env=environment, capture_output=True, text=True)
    assert done.returncode == bool(expected), done.stderr
    report = json.loads((repo.path / job["artifacts"]["reports"]["codequality"]).read_text())
    assert sorted(finding["location"]["path"] for finding in report) == expected
    assert (job["variables"]["GIT_DEPTH"], job["artifacts"]["when"]) == (0, "always")
    # Without this rule, jobs that have none of their own stay out of a merge request's pipeline.
    assert recipe["workflow"]["rules"][0] == {"if": '$CI_PIPELINE_SOURCE == "merge_request_event"'}
