"""Where a repository is shown on the web. It differs between clones, so it travels beside a document, not in it."""

from typing import TypedDict


class Site(TypedDict):
    name: str
    forge: str | None  # one of FORGES, or "bitbucket-server"; None if no page is known
    address: str  # of the repository's front page, without credentials; empty if there is no forge
    unpushed: bool  # the clone knows the remote's branches, and none of them has the studied commit


def unlinked(name: str = "repository") -> Site:
    return {"name": name, "forge": None, "address": "", "unpushed": False}
