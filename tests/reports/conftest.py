import re

import pytest

from support import reported
from support.browser import Visit, chromium


@pytest.fixture(scope="session")
def released(tmp_path_factory):
    return reported.released(tmp_path_factory.mktemp("released")).path


@pytest.fixture(scope="session")
def scan(released):
    return reported.overview(released, top=5)


@pytest.fixture(scope="session")
def gate(released):
    """The parser's last fix blocks. It rewrote the earlier ones, which clears them."""
    return reported.gate(released)


@pytest.fixture(scope="session")
def hostile(tmp_path_factory):
    return reported.hostile(tmp_path_factory.mktemp("hostile"))


@pytest.fixture(scope="session")
def hostile_documents(hostile):
    path, issues = hostile
    return {
        "scan": reported.overview(path, top=50, issues=[issues]),
        "functions": reported.overview(path, top=50, level="function"),
        "gate": reported.gate(path, top=50, percentile=1),
    }


@pytest.fixture(scope="session")
def hostile_review(hostile):
    """A release in which whatever a repository can word is hostile."""
    review = reported.review(hostile[0], reported.HOSTILE_TAG, all_places=True)
    paths = [place["path"] for place in review["places"]]
    texts = [*reported.HOSTILE_SUBJECTS, reported.HOSTILE_NAME]
    change, commit = review["changes"][0], review["commits"][0]
    return review | {
        "folder": reported.HOSTILE_NAME,
        "changes": [change | {"sha": "0" * 40, "subject": subject} for subject in texts],
        "commits": [commit | {"subject": subject} for subject in texts],
        "notes": [{"kind": "undoes_fix", "path": path, "line": 1, "text": path} for path in paths],
        "tests": [{"path": path, "why": path, "changed": True} for path in paths],
        "reviewers": [{"name": name, "why": "1 commit"} for name in texts],
    }


@pytest.fixture(scope="module")
def browser():
    with chromium() as started:
        yield started


@pytest.fixture
def visit(browser, tmp_path):
    def open_report(document, site=None, *, charts=False, **options):
        page = reported.rendered(document, "html", site)
        if not charts:  # loading their library is most of a visit's time
            page = "".join(
                part for part in re.split(r"(<script>.*?</script>)", page, flags=re.S) if "Plotly" not in part
            )
        (tmp_path / "report.html").write_text(page, encoding="utf-8")
        return Visit(browser, tmp_path / "report.html", **options)

    return open_report
