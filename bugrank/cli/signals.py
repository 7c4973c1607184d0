"""Ctrl-C and SIGTERM end a run quietly, wherever they find it."""

from __future__ import annotations

import signal
import sys
import threading

_SECONDS_BEFORE_REPEAT = 0.01


def end_on_signals() -> None:
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    sys.unraisablehook = _repeat_lost_signal


def _repeat_lost_signal(lost: sys.UnraisableHookArgs) -> None:
    """If a signal arrives while an object is being freed, Python prints the exception and carries on."""
    if not issubclass(lost.exc_type, KeyboardInterrupt | SystemExit):
        sys.__unraisablehook__(lost)
        return
    number = signal.SIGINT if lost.exc_type is KeyboardInterrupt else signal.SIGTERM
    # Sent from here, it would be lost again.
    later = threading.Timer(_SECONDS_BEFORE_REPEAT, _signal_main_thread, [number])
    later.daemon = True
    later.start()


def _signal_main_thread(number: int) -> None:
    if sys.platform == "win32":
        signal.raise_signal(number)
    else:
        signal.pthread_kill(threading.main_thread().ident or 0, number)
