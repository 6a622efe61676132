"""The user's own Python files that a model rests on, for the cache's key and the run's record."""

import ast
import os
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from modelreview.core.system.hashing import file_sha256

_INSTALLED = ("site-packages", "dist-packages")
_NOT_THE_USERS = (Path(sysconfig.get_path("stdlib")), Path(__file__).parents[1])


def module_files(names: Iterable[str]) -> list[Path]:
    """Of those that are loaded. The running script is no module that a model could be loaded from again."""
    modules = (sys.modules.get(name) for name in names if name != "__main__")
    return [Path(file) for module in modules if (file := getattr(module, "__file__", None))]


def code_hashes(files: Iterable[Path], folder: Path) -> dict[str, str]:
    """These files and all that they import, however late, but nothing that is installed. By path from `folder`."""
    found, waiting = set[Path](), list(files)
    while waiting:
        file = waiting.pop().absolute()
        installed = set(_INSTALLED) & set(file.parts) or any(map(file.is_relative_to, _NOT_THE_USERS))
        if file not in found and not installed and file.suffix == ".py" and file.is_file():
            found.add(file)
            waiting += _imported(file, folder)
    return {Path(os.path.relpath(file, folder)).as_posix(): file_sha256(file) for file in sorted(found)}


def _imported(file: Path, folder: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return
    for node in ast.walk(tree):
        if not isinstance(node, ast.Import | ast.ImportFrom):
            continue
        stem, level = getattr(node, "module", None), getattr(node, "level", 0)
        roots = file.parents[level - 1 : level] if level else [folder, file.parent]
        for alias in node.names:
            steps = f"{stem}.{alias.name}".split(".") if stem else alias.name.split(".")
            for depth in range(1, len(steps) + 1):
                yield from () if level else module_files([".".join(steps[:depth])])
                for place in (root.joinpath(*steps[:depth]) for root in roots):
                    yield from (place.with_name(f"{place.name}.py"), place / "__init__.py")
