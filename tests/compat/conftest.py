from pathlib import Path

import pytest
from compat.scenario import build_shop

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/bugrank.toml"))


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    """The folder of a pinned release."""
    return request.param


@pytest.fixture
def shop(tmp_path):
    return build_shop(tmp_path / "shop")
