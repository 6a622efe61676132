"""How a stage says what it is doing."""

import warnings


class Progress:
    """Says nothing. The command line overrides it with bars or plain lines."""

    def stage(self, name: str, steps: int | None = None) -> None:
        """A stage begins, and the one before it is over."""

    def advance(self, steps: int = 1) -> None:
        """Some steps of the current stage are done."""

    def warn(self, message: str) -> None:
        """Something the user must hear, though the run goes on."""


class Warnings(Progress):
    """For the Python API: silent, but for what the user must hear."""

    def warn(self, message: str) -> None:
        warnings.warn(message, stacklevel=2)
