"""Progress on standard error: bars on a terminal, plain lines elsewhere."""

import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

from modelreview.cli.terminal import is_terminal, note, printable
from modelreview.core.progress import Progress

_LINES_A_STAGE = 4
_FEWEST_STEPS_COUNTED = 20


class Quiet(Progress):
    def warn(self, message: str) -> None:
        note(message, label="Warning:", colour="yellow")

    def close(self) -> None:
        """Nothing more will be reported."""


class Lines(Quiet):
    """A line for each stage and for each quarter of a long one, as suits a log."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._name, self._steps, self._done = "", 0, 0

    def stage(self, name: str, steps: int | None = None) -> None:
        with self._lock:
            self._name, self._steps, self._done = name, steps or 0, 0
            note(name)

    def advance(self, steps: int = 1) -> None:
        with self._lock:
            before, self._done = self._done, self._done + steps
            if self._steps < _FEWEST_STEPS_COUNTED or self._done >= self._steps:
                return
            if self._done * _LINES_A_STAGE // self._steps > before * _LINES_A_STAGE // self._steps:
                note(f"{self._name}: {self._done:,} of {self._steps:,}")


class Bars(Quiet):
    def __init__(self) -> None:
        from rich import progress
        from rich.console import Console

        self._bars = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeElapsedColumn(),
            console=Console(file=sys.stderr, markup=False, emoji=False, highlight=False),
            transient=True,
            redirect_stdout=False,
        )
        self._bars.start()

    def stage(self, name: str, steps: int | None = None) -> None:
        for task in self._bars.task_ids:
            self._bars.remove_task(task)
        self._bars.add_task(printable(name), total=steps or None)

    def advance(self, steps: int = 1) -> None:
        for task in self._bars.task_ids:
            self._bars.advance(task, steps)

    def close(self) -> None:
        self._bars.stop()


@contextmanager
def reporting(*, quiet: bool) -> Iterator[Progress]:
    """Meanwhile, what a user's code prints goes to standard error, and a library's warning is one line, given once."""
    progress = Quiet() if quiet else Bars() if is_terminal(sys.stderr) else Lines()
    seen: set[str] = set()

    def show(message: Warning | str, *_origin: object, **_details: object) -> None:
        if (text := " ".join(str(message).split())) not in seen:
            seen.add(text)
            progress.warn(text)

    usual, warnings.showwarning = warnings.showwarning, show
    try:
        with redirect_stdout(sys.stderr):
            yield progress
    finally:
        warnings.showwarning = usual
        progress.close()
