"""A query's text: checked to be one statement that reads, and made ready for its one parameter."""

import re

from modelreview.core.errors import InputError, Key

AS_MOMENTS = "modelreview_moments"  # a collation of SQLite's

# Quoted text and comments, as each database finds their ends. Where one is unsure, it sees less, and so refuses more.
_STANDARD = r"""'[^']*'|"[^"]*"|--[^\n\r]*|/\*(?![!M])(?:(?!/\*).)*?\*/"""
_QUOTED = {
    "postgresql": rf"(?<![\w$])(?:[eE]'(?:[^'\\]|\\.|'')*'|\$(?P<tag>(?:[^\W\d]\w*)?)\$.*?\$(?P=tag)\$)|{_STANDARD}",
    "sqlite": rf"`[^`]*`|\[[^\]]*\]|{_STANDARD}",
}
# With a connection that is known to refuse them, these words may be columns' names.
_WRITING = re.compile(
    r"(?i)(?<![\w.@])(?:(?:insert|truncate)\b(?!\s*\()|"
    r"(?:update|delete|merge|into|create|alter|drop|grant|revoke|commit|exec|execute|call)\b)"
)
_MIDNIGHT = re.compile(r" 00:00(:00(\.0+)?)?(Z|\+00(:00)?)?$")


def read_only_statement(query: str, dialect: str, key: Key) -> str:
    """For SQLAlchemy's `text`, which would take any colon for a parameter."""
    quoted = re.compile(_QUOTED.get(dialect, _STANDARD), re.DOTALL)
    # Only the code, with every character in its place.
    code = quoted.sub(lambda found: (" " if found[0][0] in "-/" else "~") * len(found[0]), query)
    code = code.rstrip().removesuffix(";")
    # A backslash or a nested comment ends quoted text at another place in another database or under another setting.
    is_unsure = "/*" in code or "\\'" in query or (dialect not in _QUOTED and re.search(r"[#`\[$]|\\\"", code))
    if ";" in (query[: len(code)] if is_unsure else code):
        raise InputError.at(key, "this holds several statements, and a review runs only one. Keep the one that reads.")
    if not re.match(r"(?i)[\s(]*(select|with|values|table)\b", code):
        raise InputError.at(key, "a review only reads, so the query must start with 'select' or 'with'.")
    if dialect not in _QUOTED and (word := _WRITING.search(query if is_unsure else code)):
        raise InputError.at(key, f"a review only reads, and '{word[0]}' could write. If it is a name, use a view.")
    as_of = f"(:as_of COLLATE {AS_MOMENTS})" if dialect == "sqlite" else "(:as_of)"

    def colon(found: re.Match[str]) -> str:
        if code[found.start()] != ":":
            return "\\" + found[0]
        return as_of if found[0] == ":as_of" else found[0]

    return re.sub(r"(?<![:\w\\]):\w+(?![\w$])(?!:)|(?<![:\w\\]):as_of(?=::)", colon, query[: len(code)])


def compare_moments(one: str, other: str) -> int:
    """SQLite keeps dates as text, in which a day's midnight would come after the day."""
    one, other = (_MIDNIGHT.sub("", text.replace("T", " ")) for text in (one, other))
    return (one > other) - (one < other)
