"""Rules about which keys of a mapping are stated."""

from collections.abc import Iterable, Iterator

from modelreview.core.errors import Key, Problem, quoted
from modelreview.spec.base import Keys


def stated(keys: Keys, name: str) -> bool:
    """The key has a value other than its default."""
    default = type(keys).model_fields[name].get_default(call_default_factory=True)
    return bool(getattr(keys, name) != default)


def one_of(keys: Keys, key: Key, *names: str, optional: bool = False) -> Iterator[Problem]:
    given = [name for name in names if name in keys.model_fields_set and getattr(keys, name) != []]
    if len(given) > 1:
        yield Problem(f"{quoted(given)} exclude each other. Keep one of them.", (*key, given[1]))
    elif not given and not optional:
        yield Problem(f"one of {quoted(names)} is required. Add it.", key)


def needless(keys: Keys, key: Key, names: Iterable[str], why: str) -> Iterator[Problem]:
    for name in names:
        if stated(keys, name):
            yield Problem(f"this would have no effect, as {why}. Remove it.", (*key, name))
