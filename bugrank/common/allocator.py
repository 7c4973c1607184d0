"""Telling glibc which blocks of memory to keep for reuse, and which to give back. Elsewhere this does nothing."""

import contextlib
import sys

# The options of `mallopt`.
_TRIM_THRESHOLD, _MMAP_THRESHOLD, _ARENA_MAX = -1, -3, -8


def tune_allocator() -> None:
    """Keep small blocks, since mapping each anew is slow. Give back large ones, whose gaps would add to the peak."""
    for option, value in ((_MMAP_THRESHOLD, 4 * 2**20), (_TRIM_THRESHOLD, 32 * 2**20), (_ARENA_MAX, 1)):
        _call("mallopt", option, value)


def give_back_memory() -> None:
    """Call this after a step that freed many small blocks, as the next step's large ones cannot use their gaps."""
    _call("malloc_trim", 0)


def _call(function: str, *arguments: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(ImportError, OSError, AttributeError):  # another C library
            import ctypes

            getattr(ctypes.CDLL(None), function)(*arguments)
