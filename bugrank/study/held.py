"""What a session keeps in memory from one study to the next."""

from collections.abc import Callable
from typing import Any, TypeVar

Part = TypeVar("Part")
# The checkout's, and one other: each may take hundreds of megabytes.
_MOST_HISTORIES = 2
_MOST_PARTS = 32  # of each. Most are the lines of a file that was asked about


class Held:
    def __init__(self) -> None:
        self._parts: dict[str, dict[str, Any]] = {}

    def part(self, history: str, name: str, read: Callable[[], Part]) -> Part:
        """Give a part of the history with this key, reading it only once. A history's parts are dropped together."""
        parts = self._parts[history] = self._parts.pop(history, {})
        while len(self._parts) > _MOST_HISTORIES:
            del self._parts[next(iter(self._parts))]
        part = parts[name] = parts.pop(name) if name in parts else read()
        while len(parts) > _MOST_PARTS:
            del parts[next(iter(parts))]
        return part
