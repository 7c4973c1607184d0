"""`review`, `gate`, `accept` and the replay tell one story of each change."""

import json
import shlex

import pytest

import bugrank
from bugrank.commands.gate import replay_document
from bugrank.study.study import open_study
from support.cli import refusal, run, run_json
from support.gating import CART, START, STEPS, gate, module, outcome, released, review, sign_off_as_printed
from support.repos import CALM, grow

RUST = "pub fn total(items: &[u32]) -> u32 {\n    items.iter().sum()\n}\n"


@pytest.fixture
def shop(repo):
    return released(repo)


def pull_request(repo, name, *commits, days=1):
    """Merge a branch of commits, each a message and its files. Gives the merge's id."""
    target = repo.branch
    repo.switch(name)
    for message, files in commits:
        repo.commit(message, files)
    repo.switch(target)
    return repo.sha(repo.merge(name, f"Merge pull request from {name}", days=days))


@pytest.fixture
def release(shop):
    """Landings of every kind, far enough apart to have different models. Later ones shift the lines of earlier ones."""
    shop.commit("Add steps", {STEPS: module("step")})
    shop.commit("fix: a limit", {STEPS: shop.files[STEPS].replace("> 7:", ">= 7:")}, days=100)
    more = shop.files[STEPS].replace(">= 7:", ">= 8:") + module("more", 60)
    tidy = more.replace("return more(value, 3)", "return more(value, 33)")
    pull_request(shop, "more", ("Add more", {STEPS: more}), ("fix: a slip", {STEPS: tidy}), days=100)
    pull_request(shop, "one", ("Add one", {"src/one.py": module("one", 50)}))
    pull_request(shop, "lost", ("Add", {"src/lost.py": module("lost", 3)}), ("Add", {"src/kept.py": "a = b(1)\n"}))
    shop.commit("Drop a file, and shift", {"src/lost.py": None, STEPS: "import os\n" * 9 + shop.files[STEPS]}, days=100)
    return shop


def chance(row):
    return row["probability"], row["percentile"]


def test_a_change_has_one_chance_in_the_review_at_the_gate_and_alone(release):
    changes = {row["sha"]: row for row in review(release)["changes"]}
    assert len(changes) == gate(release)["changed"] == 6
    for row in gate(release, top=9, percentile=1)["blocking"]:
        assert chance(row) == chance(changes[row["sha"]])
        assert row["reasons"][1:] == changes[row["sha"]]["reasons"]
    for sha, row in changes.items():
        alone = review(release, f"{sha}^", rev=sha)
        assert (chance(alone), alone["reasons"]) == (chance(row), row["reasons"])


def test_a_review_lists_the_gates_changes_with_their_commits_and_marks_those_that_block(release):
    reviewed, gated = review(release), gate(release)
    assert [row["sha"] for row in reviewed["changes"] if row["blocks"]] == outcome(gated)[0] != []
    assert sorted(sha for row in reviewed["changes"] for sha in row["commits"]) == sorted(
        row["sha"] for row in reviewed["commits"]
    )
    commits = {row["sha"]: row for row in reviewed["commits"]}
    for change in reviewed["changes"]:
        if len(change["commits"]) == 1:
            assert chance(commits[change["commits"][0]]) == chance(change)
    table = run("review", release.path).stdout
    assert "Of 6 changes" in table and f"{gated['blocking'][0]['sha'][:10]}  Merge" in table and "[blocks]" in table

    sign_off_as_printed(release, gated["blocking"][0])
    first = review(release)["changes"][0]
    assert (first["blocks"], first["cleared_by"]) == (False, "sign-off")


def test_a_file_has_as_many_earlier_fixes_at_a_place_as_in_the_reasons_of_its_change(shop):
    for number in range(4):
        shop.edit(f"fix: a crash {number}", CART)
    shop.commit("Add", {CART: shop.files[CART] + module("more")})
    (row,) = gate(shop)["blocking"]
    assert "its file had 4 fixes in the 2 years before" in row["reasons"]
    assert "the file had 4 fixes in the 2 years before" in row["places"][0]["reasons"]


@pytest.mark.parametrize("flags", [[], ["--rev", "HEAD"], ["--horizon", "60", "--exclude", "src/one.py"]])
def test_the_printed_review_has_the_same_chance_and_places(release, flags):
    blocking = json.loads(run("gate", *flags, "--format=json", cwd=release.path).stdout)["blocking"]
    assert len(blocking) >= 2
    for row in blocking:
        alone = run_json(*shlex.split(row["review_command"])[1:], cwd=release.path)
        assert chance(alone) == chance(row) and [each["sha"] for each in alone["changes"]] == [row["sha"]]
        assert alone["size"]["places"] == row["place_count"]
        assert [{key: place[key] for key in row["places"][0]} for place in alone["places"][:5]] == row["places"]


def test_places_have_the_lines_of_the_revision(release):
    for row in gate(release)["blocking"]:
        for place in row["places"]:
            lines = release.files[place["path"]].splitlines()[place["line"] - 1 : place["end_line"]]
            word = {"Add steps": "step", "Merge pull request from more": "more"}.get(row["subject"], "one")
            assert all(word in line or "if value" in line for line in lines)


def test_only_must_name_a_change_of_the_range(release):
    part = release.git("rev-parse", "more")
    assert "is part of the change" in refusal("review", "--only", part, cwd=release.path)
    assert "is no change since v1.0.0" in refusal("review", "--only", "v1.0.0", cwd=release.path)


def test_time_and_sign_offs_lower_no_chance(release):
    def chances():
        document = review(release)
        return chance(document), document["expected_bugs"], list(map(chance, document["changes"] + document["commits"]))

    before = chances()
    sign_off_as_printed(release, gate(release)["blocking"][0])
    release.commit("Nothing", days=200)
    assert chances() == before


def test_a_branch_of_small_commits_is_one_change_against_the_branch_that_it_left(shop):
    fork = shop.sha(shop.commit("Add on main", {STEPS: module("step")}))
    shop.switch("topic")
    for number in range(25):
        shop.commit("A little", {f"src/little_{number}.py": module(f"little_{number}", 1)})
    reviewed, gated = review(shop, rev="topic"), gate(shop, rev="topic")
    assert reviewed["base"] == gated["base"] == fork
    assert outcome(gated) == ([shop.sha()], []) and chance(gated["blocking"][0]) == chance(reviewed)
    assert [(row["sha"], row["blocks"], len(row["commits"])) for row in reviewed["changes"]] == [(shop.sha(), True, 25)]


@pytest.mark.parametrize("how", ["merged", "squashed"])
def test_a_release_that_came_through_another_branch_is_judged_by_its_pull_requests(shop, how):
    shop.switch("next")
    requests = []
    for number in range(8):
        files = {f"src/new_{number}.py": module(f"new_{number}", 50 if number == 5 else 1)}
        if how == "merged":
            requests.append(pull_request(shop, f"topic-{number}", ("Add", files), days=40))
        else:
            requests.append(shop.sha(shop.commit(f"Add a part (#{number})", files, days=40)))
        if number == 3:
            shop.switch("main")
            requests.append(shop.sha(shop.edit("Work on main", CALM[0])))
            shop.switch("next")
            shop.merge("main")
    shop.switch("main")
    shop.merge("next", "Merge next")
    changes = review(shop)["changes"]
    assert sorted(row["sha"] for row in changes) == sorted(requests)
    for row in changes:
        assert chance(review(shop, f"{row['sha']}^", rev=row["sha"])) == chance(row)
    (row,) = gate(shop)["blocking"]
    assert (row["sha"], row["path"]) == (requests[6], "src/new_5.py")
    sign_off_as_printed(shop, row)
    assert outcome(gate(shop)) == ([], ["sign-off"])


@pytest.mark.parametrize("requests", [1, 3])
def test_what_a_merge_writes_itself_is_judged_with_it(shop, requests):
    shop.switch("next")
    for number in range(requests):
        shop.edit(f"Add an option (#{number})", CALM[0])
    files = {CALM[0]: shop.files[CALM[0]] + module("own")}
    shop.switch("main")
    merge = shop.sha(shop.merge("next", files=files))
    (row,) = gate(shop)["blocking"]
    assert (row["sha"], row["path"]) == (merge, CALM[0]) and row["places"]
    sign_off_as_printed(shop, row)
    assert gate(shop)["passed"]


def rust_tests(count):
    return "".join(
        f'    #[test]\n    fn t{n}() {{\n        if x({n}) {{ panic!("}}"); }}\n    }}\n' for n in range(count)
    )


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("src/lib.rs", RUST, f"{RUST}\n#[cfg(test)]\nmod tests {{\n{rust_tests(60)}}}\n"),
        ("src/lib.rs", *(f"{RUST}#[cfg(test)]\nmod tests {{\n{rust_tests(count)}}}\n{RUST}" for count in (1, 61))),
        ("src/lib.rs", f"{RUST}#[cfg(test)]\nmod tests {{\n{rust_tests(60)}}}\n", RUST),
        ("src/lib.rs", RUST, rust_tests(60) + RUST),
        ("src/a.zig", "const a = 1;\n", 'const a = 1;\ntest "a" {\n    try expect(a == 1);\n}\n'),
        (
            "src/a.ts",
            "export const a = 1\n",
            "export const a = 1\nif (import.meta.vitest) {\n  it('a', () => b(a))\n}\n",
        ),
    ],
    ids=["new module", "more tests", "deleted", "no module", "zig", "vitest"],
)
def test_tests_inside_a_product_file_are_no_product_code(repo, path, before, after):
    released(repo, {path: before}).commit("Test", {path: after})
    assert gate(repo)["changed"] == 0 and review(repo)["probability"] == 0 and not review(repo)["places"]
    assert "nothing to sign off" in refusal("accept", "--change", "--reason=Read", cwd=repo.path)


def test_product_code_beside_inline_tests_counts_and_so_does_marking_it_as_a_test(repo):
    tests = f"#[cfg(test)]\nmod tests {{\n{rust_tests(60)}}}\n"
    released(repo, {"src/lib.rs": RUST, "src/other.rs": RUST.replace("total", "other")})
    repo.commit("Add", {"src/lib.rs": RUST + tests + "pub const LIMIT: u32 = 5;\n"})
    assert review(repo)["size"]["added"] == 1
    repo.commit("Hide", {"src/other.rs": "#[cfg(test)]\n" + repo.files["src/other.rs"]})
    assert gate(repo)["changed"] == 2


@pytest.mark.parametrize(
    "exemption", [{".bugrank.toml": 'exclude = ["src/*"]\n'}, {".gitattributes": "src/** linguist-generated\n"}]
)
def test_what_blocks_can_be_signed_off_though_an_earlier_landing_exempts_it(shop, exemption):
    shop.commit("Exempt", exemption)
    shop.commit("Add", {STEPS: module("step")})
    sign_off_as_printed(shop, *gate(shop)["blocking"])
    assert outcome(gate(shop)) == ([], ["sign-off"])


def test_what_blocks_by_a_flag_can_be_signed_off(shop):
    shop.commit("Add", {"examples/it's.py": module("example")})
    flags = ["--include", "examples/it's.py", "--format=json"]
    sign_off_as_printed(shop, *json.loads(run("gate", *flags, cwd=shop.path).stdout)["blocking"])
    assert run("gate", *flags, cwd=shop.path).returncode == 0


@pytest.mark.parametrize("is_merged", [False, True])
def test_a_pull_requests_own_commits_are_not_its_files_earlier_fixes(shop, is_merged):
    shop.switch("topic")
    for number in range(6):
        shop.commit(
            f"fix: slip {number}", {CART: START.replace("add(items)", f"add(items, {number})") + module("a", number)}
        )
    if is_merged:
        shop.switch("main")
        shop.merge("topic")
    document = review(shop, rev=shop.branch)
    rows = [document, *document["changes"], *document["commits"], *document["places"]]
    assert len(document["commits"]) == 6
    assert [reason for row in rows for reason in row["reasons"] if "fix" in reason] == []


def test_a_project_that_was_quiet_for_a_year_has_a_track_record(repo):
    grow(repo, 120, days=5)
    for _ in range(30):
        repo.edit("Explain", "README.md", days=30)
    (repo.path / CALM[0]).write_text("edited = 1\n")
    assert review(repo, worktree=True)["check"]["changes"] >= 30


@pytest.mark.parametrize("is_merged_forward", [True, False])
def test_the_replay_judges_the_changes_of_a_release_on_another_branch(shop, is_merged_forward):
    shop.switch("stable")
    risky = pull_request(shop, "steps", ("Add", {STEPS: module("step")}), ("Add", {"src/b.py": module("b")}))
    shop.edit("fix: a crash", CALM[1])
    shop.tag("v1.0.1")
    shop.switch("main")
    shop.edit("Work", CALM[0])
    if is_merged_forward:
        shop.merge("stable")
    shop.edit("Work", CALM[0])
    shop.tag("v1.1.0")
    with open_study(shop.path, "gate") as study:
        patch, minor = replay_document(study)["releases"]
    assert (patch["tag"], patch["changes"], minor["changes"], minor["passed"]) == ("v1.0.1", 2, 2, True)
    (row,) = gate(shop, rev="v1.0.1")["blocking"]
    assert [(each["sha"], chance(each)) for each in patch["blocking"]] == [(risky, chance(row))]


def test_a_model_is_used_or_refused(repo):
    for number in range(150):
        repo.commit("Add", {f"src/m{number}.py": module(f"m{number}", 1 + number % 7)}, days=3)
        if number % 2:
            repo.commit(
                "fix: a limit", {f"src/m{number}.py": repo.files[f"src/m{number}.py"].replace(">", ">=")}, days=3
            )
    asked = ["backtest", repo.path, "--level=change", "--cutoffs=1"]
    for name in ("liisp", "logistic"):
        assert run_json(*asked, "--model", name)["cutoffs"][0]["model"]["name"] == name
    assert "cannot judge changes" in refusal(*asked, "--model=pu")
    for function in (bugrank.review, bugrank.gate):
        with pytest.raises(bugrank.BugrankError, match="no choice of model"):
            function(repo.path, base="HEAD^", model="pu")
