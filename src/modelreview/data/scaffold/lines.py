"""Lines of YAML in which a user's text stays text."""

import re
from typing import Any

_BARE = re.compile(r"[^\W\d][\w./-]*( [\w./-]+)*|\.\./[\w./-]+")
_NOT_TEXT = {"true", "false", "null", "yes", "no", "on", "off", "y", "n"}


def scalar(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, list):
        return f"[{', '.join(map(scalar, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(key)}: {scalar(item)}" for key, item in value.items()) + "}"
    if not isinstance(value, str):
        return str(value)
    if _BARE.fullmatch(value) and value.lower() not in _NOT_TEXT:
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + "".join(sign if sign.isprintable() else f"\\U{ord(sign):08x}" for sign in escaped) + '"'


def remark(text: str) -> str:
    return "# " + "".join(sign if sign.isprintable() else " " for sign in text)


def line(key: str, value: Any, why: str = "", *, active: bool = True) -> str:
    """One that is not active is a suggestion, which the user takes up by removing its #."""
    return f"{'' if active else '# '}{scalar(key)}: {scalar(value)}{f'  {remark(why)}' if why else ''}"


def indented(lines: list[str]) -> list[str]:
    return [f"  {text}" for text in lines]
