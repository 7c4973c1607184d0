import functools
import os
import re
import ssl

import pytest

_shared_context = functools.cache(ssl.create_default_context)


@pytest.fixture(autouse=True)
def no_real_tokens(monkeypatch):
    for name in os.environ:
        if re.match(r"(GH|GITHUB|GL|GITLAB|JIRA|CI_SERVER)_", name):
            monkeypatch.delenv(name)


@pytest.fixture(autouse=True)
def certificates_loaded_once(monkeypatch):
    """To load them takes longer than a test's requests."""
    monkeypatch.setattr(ssl, "create_default_context", _shared_context)


@pytest.fixture
def set_variables(monkeypatch):
    def set_all(variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return set_all
