"""Loopback servers that page, filter and fail the way GitHub, GitLab and Jira do."""

import base64
import json
import re
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

KINDS = ("github", "gitlab", "jira-cloud", "jira-dc")
TOKEN = "s3cret-token-0123456789"
EMAIL = "dev@example.com"
START = 1_700_000_000
DAY = 86_400


@dataclass
class Ticket:
    number: int
    title: str = "Something is wrong"
    body: str = ""
    is_bug: bool = True
    is_pull: bool = False
    created: int = START
    updated: int = START
    closed: int | None = None


@dataclass
class Answer:
    """What the server sends in place of a page."""

    status: int = 200
    body: str = ""
    headers: dict = field(default_factory=dict)
    drop: bool = False
    cut: bool = False
    delay: float = 0


def tickets(count):
    return [Ticket(n, created=START + n * DAY, updated=START + n * DAY) for n in range(1, count + 1)]


def _stamp(seconds, layout="%Y-%m-%dT%H:%M:%SZ"):
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC).strftime(layout)


def _seconds(text):
    return datetime.fromisoformat(text).replace(tzinfo=UTC).timestamp() if text else 0


class TrackerServer:
    """Serves acme/shop, or SHOP. `script` answers the next requests for pages; None lets one through."""

    def __init__(self, kind, items=(), page_size=3, private=False):
        self.kind, self.items, self.page_size, self.private = kind, list(items), page_size, private
        self.script = []
        self.always = None
        self.requests = []
        self.served = []
        self.repeats_last_token = False
        self.gives_total = True
        self.hides_its_kind = False
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.tracker = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    def stop(self):
        self._http.shutdown()
        self._http.server_close()

    @property
    def source(self):
        return f"jira:{self.url}/SHOP" if "jira" in self.kind else f"{self.kind}:{self.url}/acme/shop"

    @property
    def environment(self):
        """The variables with which a user signs in here."""
        return {
            "github": {"GITHUB_TOKEN": TOKEN, "GH_HOST": self.url.removeprefix("http://")},
            "gitlab": {"GITLAB_TOKEN": TOKEN, "GITLAB_HOST": self.url},
            "jira-cloud": {"JIRA_API_TOKEN": TOKEN, "JIRA_EMAIL": EMAIL, "JIRA_URL": self.url},
            "jira-dc": {"JIRA_API_TOKEN": TOKEN, "JIRA_URL": self.url},
        }[self.kind]

    @property
    def saw_credentials(self):
        return any({"authorization", "private-token", "cookie"} & set(headers) for _, headers in self.requests)

    def key(self, number):
        return f"SHOP-{number}" if "jira" in self.kind else f"#{number}"

    def answer(self, target, headers):
        self.requests.append((target, headers))
        path, query = urlsplit(target).path, dict(parse_qsl(urlsplit(target).query))
        if path == "/rest/api/2/serverInfo" and "jira" in self.kind:
            if self.hides_its_kind and not self._is_signed_in(headers):
                return Answer(401)
            return Answer(body=json.dumps({"deploymentType": "Cloud" if self.kind == "jira-cloud" else "Server"}))
        if scripted := self.script.pop(0) if self.script else self.always:
            return scripted(target) if callable(scripted) else scripted
        if self.private and not self._is_signed_in(headers):
            return Answer(401 if "jira" in self.kind else 404, '{"message": "Not Found"}')
        routes = {
            ("github", "/api/v3/repos/acme/shop/issues"): self._github,
            ("gitlab", "/api/v4/projects/acme%2Fshop/issues"): self._gitlab,
            ("gitlab", "/api/v4/projects/acme%2Fshop/merge_requests"): self._gitlab,
            ("jira-cloud", "/rest/api/3/search/jql"): self._jira,
            ("jira-cloud", "/rest/api/2/search"): lambda *_: Answer(410),
            ("jira-dc", "/rest/api/2/search"): self._jira,
        }
        return routes.get((self.kind, path), lambda *_: Answer(404))(path, query)

    def _is_signed_in(self, headers):
        if self.kind == "gitlab":
            return headers.get("private-token") == TOKEN
        basic = "Basic " + base64.b64encode(f"{EMAIL}:{TOKEN}".encode()).decode()
        return headers.get("authorization") == (basic if self.kind == "jira-cloud" else f"Bearer {TOKEN}")

    def _slice(self, items, since, start):
        items = [item for item in items if item.updated >= _seconds(since)]
        page = items[start : start + self.page_size]
        self.served += [item.number for item in page]
        return page, start + len(page) if start + len(page) < len(items) else None, len(items)

    def _linked(self, path, query, items, since, render):
        if "page" in query:
            return Answer(422, '{"message": "Pagination with the page parameter is not supported"}')
        page, following, _ = self._slice(items, since, int(query.get("after", 0)))
        link = {"Link": f'<{self.url}{path}?{urlencode(query | {"after": following})}>; rel="next"'}
        return Answer(body=json.dumps([render(item) for item in page]), headers=link if following else {})

    def _github(self, path, query):
        def render(item):
            return {
                "id": 5000 + item.number,
                "number": item.number,
                "html_url": f"{self.url}/acme/shop/{'pull' if item.is_pull else 'issues'}/{item.number}",
                "title": item.title,
                "body": item.body or None,
                "user": None,
                "labels": [{"name": "bug"} if item.number % 2 else "bug"] * item.is_bug,
                "state": "closed" if item.closed else "open",
                "created_at": _stamp(item.created),
                "updated_at": _stamp(item.updated),
                "closed_at": _stamp(item.closed),
            } | ({"pull_request": {"merged_at": _stamp(item.closed)}} if item.is_pull else {})

        items = [item for item in self.items if query.get("state") == "all" or not item.closed]
        return self._linked(path, query, items, query.get("since"), render)

    def _gitlab(self, path, query):
        listing = path.rpartition("/")[2]

        def render(item):
            return {
                "id": 5000 + item.number,
                "iid": item.number,
                "web_url": f"{self.url}/acme/shop/-/{listing}/{item.number}",
                "title": item.title,
                "description": item.body or None,
                "labels": ["type::bug"] * item.is_bug,
                "state": "closed" if item.closed else "opened",
                "created_at": _stamp(item.created),
                "updated_at": _stamp(item.updated),
                "closed_at": _stamp(item.closed),
            }

        items = [item for item in self.items if item.is_pull == (listing == "merge_requests")]
        return self._linked(path, query, items, query.get("updated_after"), render)

    def _jira(self, _, query):
        def render(item):
            layout = "%Y-%m-%dT%H:%M:%S.000+0000"
            paragraph = {"type": "paragraph", "content": [{"type": "text", "text": item.body}]}
            fields = {
                "summary": item.title,
                "description": {"type": "doc", "content": [paragraph]} if self.kind == "jira-cloud" else item.body,
                "issuetype": {"name": "Bug" if item.is_bug else "Story"},
                "status": {"name": "Done" if item.closed else "To Do"},
                "resolution": {"name": "Done"} if item.closed else None,
                "created": _stamp(item.created, layout),
                "updated": _stamp(item.updated, layout),
                "resolutiondate": _stamp(item.closed, layout),
            }
            asked = {name: fields[name] for name in query.get("fields", "").split(",") if name in fields}
            return {"id": str(5000 + item.number)} | ({"key": self.key(item.number), "fields": asked} if asked else {})

        since = re.search(r'updated >= "(.*?)"', query["jql"])
        token = query.get("nextPageToken")
        start = int(token.removeprefix("t")) if token else int(query.get("startAt", 0))
        page, following, total = self._slice(self.items, since and since[1], start)
        body = {"issues": [render(item) for item in page]}
        if self.kind == "jira-dc":
            body |= {"startAt": start, "maxResults": self.page_size} | ({"total": total} if self.gives_total else {})
        elif following or self.repeats_last_token:
            body["nextPageToken"] = f"t{following}" if following else token
        return Answer(body=json.dumps(body))


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        answer = self.server.tracker.answer(self.path, {name.lower(): text for name, text in self.headers.items()})
        time.sleep(answer.delay)
        if answer.drop:
            return
        body = answer.body.encode()
        self.send_response(answer.status)
        for name, text in {"Content-Length": len(body) + 100 * answer.cut, **answer.headers}.items():
            self.send_header(name, str(text))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
