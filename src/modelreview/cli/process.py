"""What the command does to its own process: standard output, signals and leaving."""

import os
import signal
import socket
import sys
import threading
import time
from typing import Any

from modelreview.cli.terminal import note

# How long a run has to clear up after a signal. A fit inside compiled code cannot be interrupted at all.
_GRACE_SECONDS = 5

_received: list[int] = []


def guard_output() -> None:
    """Keep standard output for our own words: what a compiled library or a worker prints goes to standard error."""
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        if getattr(sys, name) is None:  # closed by the caller
            os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            setattr(sys, name, os.fdopen(descriptor, "w", errors="backslashreplace"))
    sys.stdout = os.fdopen(os.dup(1), "w", encoding=sys.stdout.encoding, errors="backslashreplace")
    os.dup2(2, 1)


def stop_on_signals(status: int) -> None:
    """SIGTERM and a hang-up act as Ctrl-C. If the run has not ended soon after, its process leaves with `status`."""
    stopping = [signal.SIGINT, signal.SIGTERM]
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it
        stopping.append(signal.SIGHUP)
    raised, main_thread = threading.Event(), threading.get_ident()

    def interrupt(number: int, _frame: Any) -> None:
        _received.append(number)
        if not raised.is_set():  # a second signal must not cut the clearing up short
            raised.set()
            raise KeyboardInterrupt

    # The interpreter writes each signal here at once, even while the main thread is in compiled code.
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)

    def watch() -> None:
        with reader, writer:
            while (number := reader.recv(1)[0]) not in stopping:
                pass
            _received.append(number)
            if os.name == "posix":  # Polars makes a wait go on after SIGINT, but not after this
                signal.pthread_kill(main_thread, signal.SIGTERM)
            time.sleep(_GRACE_SECONDS)
            note(stop_message())
            os._exit(status)

    for number in stopping:
        signal.signal(number, interrupt)
    threading.Thread(target=watch, name="signal watch", daemon=True).start()


def stopped_by() -> str | None:
    return signal.Signals(_received[0]).name if _received else None


def stop_message() -> str:
    return f"Stopped by {stopped_by() or 'SIGINT'}. Earlier runs are intact."


def finish(status: int) -> None:
    """After a signal, do not wait for fits that are still running in threads or workers."""
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except OSError:  # the interpreter would try again, and leave with a status of its own
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    if stopped_by():
        os._exit(status)
    # The work is done, and a late signal has nothing to stop.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
