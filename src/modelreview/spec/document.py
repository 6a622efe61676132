"""YAML text as plain values, with the line of every key."""

from dataclasses import dataclass, field
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.composer import MaxDepthExceededError
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from modelreview.core.errors import InputError, Key, Problem
from modelreview.core.limits import MAX_SPEC_DEPTH, MAX_SPEC_VALUES
from modelreview.spec.base import SourceFloat, SourceInt

_CORE_TAG = "tag:yaml.org,2002:"
_TOO_DEEP = f"the spec nests more than {MAX_SPEC_DEPTH} levels deep, or refers to itself. Flatten it."


@dataclass
class Document:
    name: str
    tree: Any = None
    lines: dict[Key, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)


def parse(text: str, name: str) -> Document:
    yaml = YAML(typ="safe", pure=True)
    yaml.max_depth = MAX_SPEC_DEPTH
    try:
        root = yaml.compose(text)
    except MaxDepthExceededError as error:
        raise InputError(Problem(_TOO_DEEP, place=name)) from error
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        begun = f" ({error.context}, from line {error.context_mark.line + 1})" if error.context_mark else ""
        message = (
            f"this is not valid YAML: {error.problem}{begun}. Indent with spaces, close every bracket, "
            "and put text that holds ': ' or '#' or starts with a symbol in quotes."
        )
        raise InputError(Problem(message, place=f"{name}:{mark.line + 1}")) from error
    except YAMLError as error:
        raise InputError(Problem(f"this is not valid YAML: {' '.join(str(error).split())}", place=name)) from error
    document = Document(name)
    if root is not None:
        document.tree = _Walk(document).value(root, ())
    return document


class _Walk:
    """Builds values from nodes. The library's own constructor would lose spellings and stop at the first repeat."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._values = 0

    def _refuse(self, node: Node, key: Key, message: str) -> Problem:
        return Problem(message, key, f"{self._document.name}:{node.start_mark.line + 1}")

    def value(self, node: Node, key: Key, depth: int = 0) -> Any:
        self._values += 1
        if self._values > MAX_SPEC_VALUES:
            message = f"the spec expands to more than {MAX_SPEC_VALUES:,} values. Use fewer aliases or shorter lists."
            raise InputError(self._refuse(node, key[:1], message))
        if depth > MAX_SPEC_DEPTH:
            raise InputError(self._refuse(node, key[:1], _TOO_DEEP))
        self._document.lines.setdefault(key, node.start_mark.line + 1)
        kind = str(node.tag).removeprefix(_CORE_TAG)
        if kind not in ("map", "seq", "str", "int", "float", "bool", "null", "timestamp", "value", "merge"):
            message = f"the tag {node.tag} is not supported. Remove it, or put the text in quotes."
            raise InputError(self._refuse(node, key, message))
        if isinstance(node, MappingNode):
            return self._mapping(node, key, depth + 1)
        if isinstance(node, SequenceNode):
            return [self.value(item, (*key, index), depth + 1) for index, item in enumerate(node.value)]
        return _scalar(kind, node.value)

    def _mapping(self, node: MappingNode, key: Key, depth: int) -> dict[str, Any]:
        stated: dict[str, Any] = {}
        merged: dict[str, Any] = {}
        for name_node, value_node in node.value:
            if not isinstance(name_node, ScalarNode):
                raise InputError(self._refuse(name_node, key, "a key must be text. Put text with braces in quotes."))
            name = name_node.value
            if str(name_node.tag) == f"{_CORE_TAG}merge":
                for source in value_node.value if isinstance(value_node, SequenceNode) else [value_node]:
                    if not isinstance(source, MappingNode):
                        raise InputError(self._refuse(name_node, key, "'<<' must be followed by a mapping's alias."))
                    merged = self.value(source, key, depth) | merged
            elif name in stated:
                message = f"this key is repeated from line {self._document.lines[*key, name]}. Keep one of them."
                self._document.problems.append(self._refuse(name_node, (*key, name), message))
            else:
                self._document.lines[*key, name] = name_node.start_mark.line + 1
                stated[name] = self.value(value_node, (*key, name), depth)
        return merged | stated


def _scalar(kind: str, text: str) -> Any:
    number: SourceInt | SourceFloat
    try:
        match kind:
            case "null":
                return None
            case "bool":
                return text.lower() == "true"
            case "int":
                number = SourceInt(text, 0 if any(mark in text for mark in "xob") else 10)
            case "float":
                number = SourceFloat(text.lower().replace(".inf", "inf").replace(".nan", "nan"))
            case _:
                return text
    except ValueError:
        return text
    number.text = text
    return number
