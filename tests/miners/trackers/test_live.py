import gzip
import json
import subprocess
import sys
import time

import httpx
import pytest

from bugrank.common.errors import BugrankError
from bugrank.miners.trackers import BugRules, client, link_commits, load_issues
from support.tracker_server import DAY, KINDS, START, TOKEN, Answer, Ticket, TrackerServer, tickets

LATER = START + 100 * DAY
FAULTS = {
    "500": Answer(500),
    "502": Answer(502, "<html>Bad gateway</html>"),
    "dropped": Answer(drop=True),
    "cut off": Answer(body='[{"number": 1', cut=True),
    "empty": Answer(),
    "sign-in page": Answer(body="<html>Sign in</html>"),
    "wrong shape": Answer(body="{}"),
}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(client, "sleep", waited.append)
    return waited


@pytest.fixture(params=KINDS)
def server(request, set_variables):
    with TrackerServer(request.param, tickets(8), private=True) as running:
        set_variables(running.environment)
        yield running


def keys(issues):
    return [issue.key for issue in issues.issues]


def all_keys(server):
    return [server.key(item.number) for item in server.items]


def test_every_page_arrives_without_page_numbers_or_totals(server):
    server.gives_total = False
    server.items[4] = Ticket(5, "Crash", "in parser.py", created=START, updated=LATER, closed=LATER)
    said = []
    issues = load_issues([server.source], progress=said.append)
    assert keys(issues) == all_keys(server)
    assert issues.warnings == ()
    fifth = issues.issues[4]
    assert (fifth.title, fifth.body, fifth.created, fifth.resolved) == ("Crash", "in parser.py", START, LATER)
    assert link_commits([f"{server.key(5)} tweak"], ["a"], issues).verdicts(LATER, BugRules())[0].fix
    assert "Fetched 8 issues" in said[-1]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_passing_fault_is_retried(server, fault, waits):
    server.script = [None, FAULTS[fault], FAULTS[fault]]
    assert keys(load_issues([server.source])) == all_keys(server)
    assert waits == [0.5, 1.0]


@pytest.mark.parametrize("fault", FAULTS)
def test_half_a_list_is_never_passed_off_as_whole(server, fault, tmp_path):
    server.script, server.always = [None], FAULTS[fault]
    for _ in range(2):
        with pytest.raises(BugrankError, match=r"Cannot fetch the issues.*go on from the 3 saved"):
            load_issues([server.source], store=tmp_path)
    server.always = None
    assert keys(load_issues([server.source], store=tmp_path)) == all_keys(server)
    assert server.served == list(range(1, 9))


def test_a_slow_server_times_out_and_is_asked_again(server, monkeypatch, waits):
    monkeypatch.setattr(client, "TIMEOUT", httpx.Timeout(0.5))
    server.script = [Answer(delay=5, drop=True)]
    assert keys(load_issues([server.source])) == all_keys(server)
    assert waits[0] == 0.5


def test_rate_limits_are_obeyed(server, waits):
    def until_reset(_):
        return Answer(403, headers={"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + 300})

    server.script = [Answer(429, headers={"Retry-After": 7}), Answer(403, headers={"Retry-After": 2}), None]
    server.script += [Answer(403, '{"message": "secondary rate limit"}'), Answer(429), None, until_reset]
    assert keys(load_issues([server.source])) == all_keys(server)
    assert waits == [7, 2, 60, 120, pytest.approx(300, abs=5)]


def test_a_long_rate_limit_stops_at_once(server, waits):
    server.always = Answer(429, headers={"Retry-After": 3600})
    with pytest.raises(BugrankError, match="rate limit"):
        load_issues([server.source])
    assert waits == []


def test_a_plain_403_is_a_refusal_and_never_shows_the_token(server, waits):
    server.always = Answer(403, json.dumps({"message": f"{TOKEN} may not\n::error::read this"}))
    with pytest.raises(BugrankError, match=r"HTTP 403: REDACTED may not ::error.*_TOKEN is valid"):
        load_issues([server.source])
    assert waits == []


def test_a_second_sync_fetches_only_changes(server, tmp_path):
    load_issues([server.source], store=tmp_path)
    server.served.clear()
    server.items[1] = Ticket(2, "Renamed", updated=LATER, closed=LATER)
    server.items.append(Ticket(9, created=LATER, updated=LATER))
    issues = load_issues([server.source], store=tmp_path)
    assert {2, 9} <= set(server.served) <= {2, 7, 8, 9}
    assert issues.issues[1].resolved == LATER
    assert issues.digest == load_issues([server.source]).digest


def test_an_edit_during_a_sync_is_seen_by_the_next(server, tmp_path):
    now = int(time.time())

    def edit(_):
        server.items[0].title, server.items[0].updated = "Edited", now + 60
        server.items[7].updated = now + 3 * DAY
        return Answer(500)

    server.script = [None, edit]
    load_issues([server.source], store=tmp_path)
    assert load_issues([server.source], store=tmp_path).issues[0].title == "Edited"


def test_saved_issues_stand_in_for_a_tracker_that_is_down(server, tmp_path):
    first = load_issues([server.source], store=tmp_path)
    for item in server.items:
        item.title, item.updated = "Changed", LATER
    server.script, server.always = [None], Answer(503)
    broken = load_issues([server.source], store=tmp_path)
    assert broken.issues == first.issues
    assert "HTTP 503. Using the saved issues, whose last change is of 2023-11-22" in broken.warnings[0]


def test_an_expired_cursor_starts_again(server, tmp_path):
    server.script, server.always = [None], Answer(500)
    with pytest.raises(BugrankError):
        load_issues([server.source], store=tmp_path)
    server.script, server.always = [Answer(400)], None
    assert keys(load_issues([server.source], store=tmp_path)) == all_keys(server)


def test_an_interrupted_sync_goes_on(server, tmp_path):
    def interrupt(text):
        if "Fetched 6" in text:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load_issues([server.source], store=tmp_path, progress=interrupt)
    assert keys(load_issues([server.source], store=tmp_path)) == all_keys(server)
    assert server.served == list(range(1, 9))


def test_a_redirect_to_another_origin_gets_no_token(server):
    with TrackerServer(server.kind, tickets(8)) as other:
        server.always = lambda target: Answer(302, headers={"Location": other.url + target, "Set-Cookie": "id=1"})
        assert keys(load_issues([server.source])) == all_keys(server)
        assert server.saw_credentials
        assert other.requests
        assert not other.saw_credentials
        other.private = True
        with pytest.raises(BugrankError, match=r"moved to 127.* got no token"):
            load_issues([server.source])


def test_a_redirect_within_the_origin_keeps_the_token(server):
    server.script = [lambda target: Answer(301, headers={"Location": target + "&moved=1"})]
    assert keys(load_issues([server.source])) == all_keys(server)


def test_endless_redirects_end(server):
    server.always = lambda target: Answer(302, headers={"Location": target})
    with pytest.raises(BugrankError, match="circle"):
        load_issues([server.source])


def test_the_token_reaches_neither_the_store_nor_the_progress(server, tmp_path):
    server.items[0].body = f"My token is {TOKEN}"
    said = []
    issues = load_issues([server.source], store=tmp_path, progress=said.append)
    (saved,) = tmp_path.iterdir()
    content = gzip.decompress(saved.read_bytes()).decode()
    assert json.loads(content)["version"] == 1
    assert TOKEN not in content + str(said) + str(issues)
    assert saved.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "content", [b"junk", gzip.compress(b"[]", mtime=0), gzip.compress(b'{"version": 2, "issues": []}', mtime=0)]
)
def test_a_damaged_store_is_replaced(content, tmp_path):
    with TrackerServer("github", tickets(4)) as server:
        load_issues([server.source], store=tmp_path)
        next(tmp_path.iterdir()).write_bytes(content)
        issues = load_issues([server.source], store=tmp_path)
        assert keys(issues) == all_keys(server)
        assert "a new sync replaces them" in issues.warnings[0]
        assert not load_issues([server.source], store=tmp_path).warnings


def test_a_store_that_cannot_be_written_only_warns(tmp_path):
    (tmp_path / "file").touch()
    with TrackerServer("github", tickets(4)) as server:
        issues = load_issues([server.source], store=tmp_path / "file" / "issues")
    assert len(issues.issues) == 4
    assert "could not be saved" in issues.warnings[0]


def test_several_processes_share_a_store(tmp_path):
    code = "import sys, pathlib, bugrank.miners.trackers as t; "
    code += "print(t.load_issues([sys.argv[1]], store=pathlib.Path(sys.argv[2])).digest)"
    with TrackerServer("github", tickets(60)) as server:
        command = [sys.executable, "-c", code, server.source, tmp_path]
        runs = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
        assert {run.communicate()[0].strip() for run in runs} == {load_issues([server.source]).digest}
        server.always = Answer(drop=True)
        assert len(load_issues([server.source], store=tmp_path).issues) == 60


@pytest.mark.parametrize(
    ("kind", "variable"),
    [
        ("github", "GITHUB_TOKEN"),
        ("github", "GH_ENTERPRISE_TOKEN"),
        ("gitlab", "GITLAB_TOKEN"),
        ("jira-dc", "JIRA_API_TOKEN"),
    ],
)
def test_an_unnamed_server_gets_no_token_and_the_message_says_what_to_set(kind, variable, set_variables, tmp_path):
    with TrackerServer(kind, tickets(4)) as server:
        set_variables({variable: TOKEN})
        assert "Only the public issues" in load_issues([server.source], store=tmp_path).warnings[0]
        server.private = True
        with pytest.raises(BugrankError, match=r"_TOKEN was not sent") as refusal:
            load_issues([server.source], store=tmp_path)
        assert not server.saw_credentials
        name, value = str(refusal.value).rstrip(".").rpartition(" ")[2].split("=")
        set_variables({name: value})
        server.items.append(Ticket(5, "Old and confidential", created=START, updated=START))
        assert keys(load_issues([server.source], store=tmp_path)) == all_keys(server)


@pytest.mark.parametrize(("kind", "message"), [("github", "Tidy (#25)"), ("gitlab", "Tidy\n\nSee merge request !25")])
def test_a_squash_merge_links_through_its_live_pull_request(kind, message):
    items = [Ticket(12, closed=START), Ticket(25, "Tidy", "Closes #12", is_bug=False, is_pull=True, closed=START)]
    with TrackerServer(kind, items) as server:
        links = link_commits([message], ["a"], load_issues([server.source]))
    assert links.verdicts(LATER, BugRules())[0].reason.startswith("#12 is a fixed issue labelled")


def test_gitlab_without_merge_requests_still_syncs():
    with TrackerServer("gitlab", tickets(2)) as server:
        server.script = [None, Answer(403)]
        issues = load_issues([server.source])
    assert keys(issues) == ["#1", "#2"]
    assert "merge requests" in issues.warnings[0]


def test_pages_that_go_round_are_no_whole_list():
    with TrackerServer("github") as server:
        server.always = lambda target: Answer(body='[{"number": 1}]', headers={"Link": f'<{target}>; rel="next"'})
        with pytest.raises(BugrankError, match="circle"):
            load_issues([server.source])


def test_jira_cloud_ends_at_a_repeated_token():
    with TrackerServer("jira-cloud", tickets(8)) as server:
        server.repeats_last_token = True
        assert keys(load_issues([server.source])) == all_keys(server)


@pytest.mark.parametrize("kind", ["jira-cloud", "jira-dc"])
def test_jira_that_tells_its_kind_only_after_signing_in(kind, set_variables):
    with TrackerServer(kind, tickets(4), private=True) as server:
        server.hides_its_kind = True
        set_variables(server.environment)
        assert keys(load_issues([server.source])) == all_keys(server)


def test_a_renamed_project_stays_one_project(tmp_path):
    with TrackerServer("github", tickets(2)) as server:
        load_issues([server.source], store=tmp_path)
        server.always = Answer(body=json.dumps([{"number": 3, "html_url": f"{server.url}/acme/store/issues/3"}]))
        issues = load_issues([server.source], store=tmp_path)
    assert [issue.project + issue.key for issue in issues.issues] == [f"acme/store#{n}" for n in (1, 2, 3)]


def test_jira_cloud_needs_an_address_with_its_token(set_variables):
    with TrackerServer("jira-cloud") as server:
        set_variables({"JIRA_API_TOKEN": TOKEN, "JIRA_URL": server.url})
        with pytest.raises(BugrankError, match="Set JIRA_EMAIL"):
            load_issues([server.source])


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        (Answer(body='{"issues": [], "total": 8}'), "empty or unexpected"),
        (Answer(body='{"issues": []}', headers={"X-Seraph-LoginReason": "AUTHENTICATED_FAILED"}), "HTTP 401"),
    ],
)
def test_jira_cannot_end_a_list_early(answer, message):
    with TrackerServer("jira-dc", tickets(8)) as server:
        server.script, server.always = [None], answer
        with pytest.raises(BugrankError, match=message):
            load_issues([server.source])
