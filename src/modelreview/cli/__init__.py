"""The command line: arguments, progress and exit status. Heavy imports stay inside the commands."""

import gc
import os
import sys
import traceback
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from modelreview.cli import process
from modelreview.cli.terminal import note
from modelreview.core.errors import InputError, Problem, ReviewError

DONE, FAILED, WRONG_INPUT, OTHER = 0, 1, 2, 3


def main() -> NoReturn:
    gc.set_threshold(200_000, 20, 20)  # imports make many objects, and hardly any garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # every fit is held to one, and idle ones spin
    process.guard_output()
    process.stop_on_signals(OTHER)
    status = execute(sys.argv[1:])
    process.finish(OTHER if process.stopped_by() else status)
    gc.freeze()  # spares the interpreter a last sweep of every library's objects
    sys.exit(status)


def execute(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status. Only a verdict or a changed file gives 1."""
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except BaseException as error:  # also a SystemExit from a user's code, and a panic in a compiled library
        if "--debug" in arguments:
            for line in "".join(traceback.format_exception(error)).splitlines():
                note(line)
        return _explain(error)
    return status


def _dispatch(arguments: Sequence[str]) -> int:
    import typer

    from modelreview.cli.app import app

    command = typer.main.get_command(app)
    try:
        # Not command.main(), which turns a closed pipe or an abort into status 1.
        with command.make_context("modelreview", list(arguments) or ["--help"]) as context:
            return command.invoke(context) or DONE
    except typer.Exit as leaving:
        return leaving.exit_code
    except typer.TyperException as error:
        path = getattr(getattr(error, "ctx", None), "command_path", "modelreview")
        message = " ".join(error.format_message().split())
        raise InputError(Problem(f"{message}\nFor help, run: {path} --help")) from error


def _explain(error: BaseException) -> int:
    if process.stopped_by() or isinstance(error, KeyboardInterrupt):
        note(process.stop_message())
        return OTHER
    if isinstance(error, InputError):
        for problem in error.problems:
            _error(str(problem))
        return WRONG_INPUT
    if isinstance(error, BrokenPipeError):
        return OTHER
    if isinstance(error, ReviewError | OSError):
        _error(str(error))
    elif isinstance(error, MemoryError):
        _error("out of memory. Try --jobs 1, fewer candidates or fewer rows.")
    else:
        with suppress(Exception):
            _error(f"unexpected {type(error).__name__}: {str(error)[:2000]}")
        note("To see where it happened, run the same command with --debug.")
    return OTHER


def _error(message: str) -> None:
    first, *rest = message.split("\n")
    note(first, label="Error:", colour="red")
    for line in rest:
        note(f"  {line}")
