import os
import tempfile
from pathlib import Path

import pytest

from support.repos import Repo, grow

pytest_plugins = ["support.caching", "support.properties"]

# Tests run side by side, and numeric libraries crawl when their threads have to share cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True)
def cache_dir(monkeypatch):
    """No test sees the user's cache, another test's, or the variables of the CI system that runs it."""
    for name in [name for name in os.environ if name.startswith(("GITHUB_", "GITLAB_", "BUGRANK_CACHE"))]:
        monkeypatch.delenv(name)
    with tempfile.TemporaryDirectory(prefix="cache-") as folder:
        monkeypatch.setenv("BUGRANK_CACHE_DIR", folder)
        yield Path(folder)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """900 days of history, shared between tests: do not change it."""
    return grow(Repo(tmp_path_factory.mktemp("project"))).path
