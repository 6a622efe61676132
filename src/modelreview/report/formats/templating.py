"""Our templates, and a user's overrides of them, in a sandbox that can read no file."""

import functools
import re
import traceback
from collections.abc import Mapping
from typing import Any, get_args

import jinja2
from jinja2 import meta, nodes
from jinja2.sandbox import ImmutableSandboxedEnvironment

from modelreview.core.documents import Section
from modelreview.core.errors import InputError, did_you_mean
from modelreview.core.system.resources import bundled

ROOT = "report.html.j2"
_OURS = "modelreview/"
_OTHER_PAGES = ("index.html.j2", "portfolio.html.j2", "pages.css.j2")
_ANY = "EACH_SECTION"
_KEY = ("report", "templates")
_OPTIONS: dict[str, Any] = {
    "autoescape": True,
    "trim_blocks": True,
    "lstrip_blocks": True,
    "optimized": False,  # a template is rendered once or twice, so compiling it is most of the work
    "undefined": jinja2.StrictUndefined,
}


@functools.cache
def our_templates() -> dict[str, str]:
    """The report's templates and stylesheets, by file name."""
    paths = sorted(bundled("templates").glob("*.*"))
    return {path.name: _expanded(path.read_text("utf-8")) for path in paths if path.name not in _OTHER_PAGES}


def _expanded(source: str) -> str:
    """A block's name cannot be a variable, so the line that stands for any section is written out for each."""
    names = get_args(Section)
    return re.sub(rf"(?m)^.*{_ANY}.*$", lambda line: "\n".join(line[0].replace(_ANY, name) for name in names), source)


def compile_ahead(overrides: Mapping[str, str]) -> None:
    """For while the charts are drawn. A house template's faults are told when it is filled."""
    for name in () if overrides else our_templates():
        if name.endswith(".j2"):
            _environment(()).get_template(name)


def fill(overrides: Mapping[str, str], context: Mapping[str, Any], name: str = ROOT) -> str:
    environment = _environment(tuple(overrides.items()))
    if not overrides:
        return environment.get_template(name).render(context)
    try:
        return environment.get_template(name).render(context)
    except jinja2.TemplateNotFound as error:
        raise InputError.at(_KEY, f"a template asks for '{error.name}', which is not in the folder.") from error
    except Exception as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "<template>"]
        where = f" at line {lines[-1]}" if lines else ""
        raise InputError.at(_KEY, f"a template failed{where}: {error}") from error


def check_overrides(overrides: Mapping[str, str]) -> None:
    """Refuse what would fail later, or would silently change nothing."""
    ours = our_templates()
    parsed = {name: _parse(name, source) for name, source in overrides.items()}
    used = set(ours)
    for name, tree in parsed.items():
        for other in filter(None, meta.find_referenced_templates(tree)):
            if other not in overrides and other.removeprefix(_OURS) not in ours:
                raise InputError.at(_KEY, f"'{name}' asks for '{other}', which is not a .j2 file in the folder.")
            used.add(other)
        if any(node.attr.startswith("_") for node in tree.find_all(nodes.Getattr)):
            raise InputError.at(_KEY, f"'{name}' uses an attribute that begins with _, which the sandbox forbids.")
        if name == ROOT and (stray := _stray_text(tree)):
            message = f"'{name}' has text outside its blocks ({stray[:30]!r}), so it would replace the whole report"
            raise InputError.at(_KEY, f"{message}. Move the text into a block, or write a comment as {{# ... #}}.")
        if name in ours and _only_blocks(tree):
            known = [block.name for block in _parse(name, ours[name]).find_all(nodes.Block)]
            for block in tree.body:
                if isinstance(block, nodes.Block) and block.name not in known:
                    message = f"'{name}', line {block.lineno}: there is no block '{block.name}'."
                    raise InputError.at(_KEY, f"{message} {did_you_mean(block.name, known)}")
    for name in overrides:
        if name not in used:
            choices = [known for known in ours if known.endswith(".j2")]
            raise InputError.at(_KEY, f"'{name}' overrides no template of ours. {did_you_mean(name, choices)}")


@functools.lru_cache(maxsize=2)
def _environment(overrides: tuple[tuple[str, str], ...]) -> jinja2.Environment:
    ours = our_templates()
    sources = {**ours, **{_OURS + name: source for name, source in ours.items()}}
    for name, source in overrides:
        tree = _parse(name, source)
        extends = name in ours and _only_blocks(tree) and not tree.find(nodes.Extends)
        source = _expanded(source).replace(f'extends "{name}"', f'extends "{_OURS}{name}"')
        source = source.replace(f"extends '{name}'", f"extends '{_OURS}{name}'")
        sources[name] = f'{{% extends "{_OURS}{name}" %}}{source}' if extends else source
    kind = ImmutableSandboxedEnvironment if overrides else jinja2.Environment
    return kind(loader=jinja2.DictLoader(sources), **_OPTIONS)


def _parse(name: str, source: str) -> nodes.Template:
    try:
        environment = jinja2.Environment(**_OPTIONS)
        environment.compile(source)
        return environment.parse(source)
    except jinja2.TemplateSyntaxError as error:
        raise InputError.at(_KEY, f"'{name}', line {error.lineno}: {error.message}") from error


def _printed(tree: nodes.Template) -> list[nodes.Expr]:
    """What a file prints outside its blocks."""
    return [part for node in tree.body if isinstance(node, nodes.Output) for part in node.nodes]


def _only_blocks(tree: nodes.Template) -> bool:
    """Whether a file fills blocks of ours, rather than standing in for the whole template."""
    blank = all(isinstance(part, nodes.TemplateData) and not part.data.strip() for part in _printed(tree))
    return blank and tree.find(nodes.Block) is not None


def _stray_text(tree: nodes.Template) -> str:
    """Plain text beside the blocks of a file that is no page of its own, and builds on none."""
    if not tree.find(nodes.Block) or any(tree.find_all((nodes.Extends, nodes.Include))):
        return ""
    is_page = any(re.search(r"(?i)<(html|body)\b", part.data) for part in tree.find_all(nodes.TemplateData))
    return (
        "" if is_page else "".join(part.data for part in _printed(tree) if isinstance(part, nodes.TemplateData)).strip()
    )
