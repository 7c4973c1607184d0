import os
import re

import pytest


@pytest.fixture(autouse=True)
def no_real_tokens(monkeypatch):
    for name in os.environ:
        if re.match(r"(GH|GITHUB|GL|GITLAB|JIRA|CI_SERVER)_", name):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def no_real_certificates(monkeypatch, tmp_path):
    """To load them takes longer than a test's requests, and no server here has one."""
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))


@pytest.fixture
def set_variables(monkeypatch):
    def set_all(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all
