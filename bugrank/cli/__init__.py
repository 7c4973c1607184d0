"""The command line. Each command is a module with a click `command`; only this package prints or exits."""

import gc
import os
import signal
import sys
from importlib import import_module
from typing import Any, NoReturn

import click

from bugrank._version import __version__
from bugrank.cli.memory_cap import force_exit_code, is_capped
from bugrank.cli.signals import end_on_signals
from bugrank.cli.streams import guard_streams
from bugrank.common.allocator import tune_allocator
from bugrank.common.errors import BugrankError
from bugrank.common.wording import one_line

COMMANDS = (
    "scan",
    "review",
    "backtest",
    "explain",
    "causes",
    "backports",
    "gate",
    "accept",
    "mcp",
    "commits",
    "files",
    "metrics",
    "dataset",
    "table",
    "fleet",
    "cache",
)
BAD_INPUT, FAULT = 2, 3


class _PipeClosed(Exception):
    """Click would turn a BrokenPipeError into exit code 1, which belongs to the gate."""


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__name__}.{cmd_name}").command if cmd_name in COMMANDS else None

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError as error:
            raise _PipeClosed from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="bugrank")
def cli() -> None:
    """Which files will need a bug fix next, why, and how far to trust that.

    Start with `bugrank scan` inside a git repository.
    """


def main() -> NoReturn:
    # Our matrices are small: threads only slow them, and would make sums depend on the number of cores.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Mining makes millions of tuples and no cycles, and its threads must get to git's pipes before these fill.
    gc.set_threshold(200_000)
    sys.setswitchinterval(0.001)
    guard_streams()
    end_on_signals()
    code, capped = FAULT, False
    try:
        if capped := is_capped():
            force_exit_code(FAULT)
        else:
            tune_allocator()
        code = _run(capped)
    except SystemExit as stop:
        code = stop.code if isinstance(stop.code, int) and stop.code != 1 else FAULT
    finally:
        # Even reporting a fault can fail, and Python would then exit with 1.
        if capped:
            force_exit_code(code)
        gc.freeze()  # or Python spends a tenth of a second on looking for garbage as it ends
        sys.exit(code)


def _run(capped: bool) -> int:
    try:
        code = cli.main(prog_name="bugrank", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        code = BAD_INPUT
    except BugrankError as error:
        code = _fail(str(error), BAD_INPUT)
    except (click.Abort, KeyboardInterrupt):
        code = _fail("interrupted", 128 + signal.SIGINT)
    except (_PipeClosed, BrokenPipeError):
        # Python would complain again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        code = 141
    except Exception as error:
        if os.environ.get("BUGRANK_DEBUG"):
            sys.excepthook(type(error), error, error.__traceback__)
        cause = f"{type(error).__name__}: {error}"
        # A cap also shows as a library that cannot be loaded, or a thread or process that cannot start.
        is_starved = capped and isinstance(error, ImportError | OSError | RuntimeError | SystemError)
        if is_starved or isinstance(error, MemoryError):
            last_line = cause.strip().splitlines()[-1]
            return _fail(f"out of memory ({last_line}). Raise the limit, such as `ulimit -v`, and try again.", FAULT)
        code = _fail(f"a fault in bugrank ({cause}). Please report it, with the output of BUGRANK_DEBUG=1.", FAULT)
    return code or 0


def _fail(message: str, code: int) -> int:
    click.echo(f"bugrank: {one_line(message)}", err=True)
    return code
