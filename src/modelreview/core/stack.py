"""Room on the interpreter's own stack, for deep imports and page layout.

CPython keeps its frames in blocks of 16 KB, and maps and frees a block whenever a call crosses the end of one. A hot
loop that happens to lie there makes two system calls a turn, which can add a fifth to a small review.
"""

from collections.abc import Callable
from typing import Any, TypeVar

T = TypeVar("T")


def with_room(function: Callable[..., T], *arguments: Any) -> T:
    """This frame claims just over half of a 1 MB block, and every frame below it fits in the rest."""
    return function(*arguments)


with_room.__code__ = with_room.__code__.replace(co_stacksize=2**16)
