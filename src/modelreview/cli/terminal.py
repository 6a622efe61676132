"""Writing to the terminal. All text passes through `printable`, since names and labels come from users' files."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Collection, Sequence
from contextlib import suppress
from getpass import getpass
from typing import Literal, TextIO

Colour = Literal["red", "green", "yellow", "bold"]
_CODES: dict[Colour, str] = {"red": "1;31", "green": "1;32", "yellow": "1;33", "bold": "1"}
_NARROWEST_WRAP = 24
# Control characters, line separators and the marks that reverse the direction of text.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return _UNPRINTABLE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def say(text: str = "", *, label: str = "", colour: Colour = "bold", stream: TextIO | None = None) -> None:
    """One line, on standard output by default. Only the label is coloured."""
    stream = stream or sys.stdout
    label = printable(label)
    if label and is_terminal(stream) and not os.environ.get("NO_COLOR"):
        label = f"\x1b[{_CODES[colour]}m{label}\x1b[0m"
    stream.write(" ".join(part for part in (label, printable(text)) if part) + "\n")


def note(text: str, *, label: str = "", colour: Colour = "bold") -> None:
    """One line on standard error. A log that cannot be written does not stop a review."""
    with suppress(OSError):
        say(text, label=label, colour=colour, stream=sys.stderr)
        sys.stderr.flush()


def ask_passphrase() -> str:
    """Without a terminal there is nobody to ask, and a key may have no passphrase."""
    stated = os.environ.pop("MODELREVIEW_PASSPHRASE", None)
    return getpass("Passphrase: ") if stated is None and sys.stdin and sys.stdin.isatty() else stated or ""


def say_json(text: str) -> None:
    """JSON is UTF-8 whatever the terminal's encoding."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.removesuffix("\n").encode(errors="backslashreplace") + b"\n")


def table(header: Sequence[str], rows: Sequence[Sequence[str]], numbers: Collection[int] = ()) -> None:
    """Columns whose position is in `numbers` align right. Only a terminal's last column is ever wrapped."""
    from rich.cells import cell_len

    cells = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    room = shutil.get_terminal_size().columns - sum(widths[:-1]) - 2 * len(widths)
    if is_terminal(sys.stdout) and len(widths) - 1 not in numbers and _NARROWEST_WRAP <= room < widths[-1]:
        cells = [line for row in cells for line in _wrapped(row, room)]
    lines = []
    for row in cells:
        gaps = [" " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)]
        padded = [gaps[index] + cell if index in numbers else cell + gaps[index] for index, cell in enumerate(row)]
        lines.append("  ".join(padded).rstrip())
    say(label=lines[0])
    for line in lines[1:]:
        say(line)


def _wrapped(row: list[str], width: int) -> list[list[str]]:
    first, *further = textwrap.wrap(row[-1], width) or [""]
    return [[*row[:-1], first], *([*[""] * (len(row) - 1), line] for line in further)]
