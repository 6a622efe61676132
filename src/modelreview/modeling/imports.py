"""Finding an estimator by its import path, and knowing when its code has changed."""

import hashlib
import importlib
import inspect
import pkgutil
import sys
import sysconfig
from functools import cache
from pathlib import Path
from typing import Any

from modelreview.core.errors import InputError, Key, did_you_mean
from modelreview.families.imported import KEYWORDS, TRUSTED_PACKAGES, family_of, package_of
from modelreview.families.table import FAMILIES
from modelreview.modeling.user_code import code_hashes, module_files


def is_trusted(path: str) -> bool:
    if family_of(path).name in FAMILIES:
        return True
    return package_of(path) in TRUSTED_PACKAGES and not {"__main__", "conftest", "tests"} & set(path.split("."))


def has_source(path: str) -> bool:
    """False for a class from a notebook or from the running script, which no other process can import."""
    module = sys.modules.get(path.rpartition(".")[0])
    return package_of(path) != "__main__" and hasattr(module, "__file__")


def look_in(folder: Path | str) -> None:
    """A user's module may lie beside the spec. The folder comes last, so that it hides no installed package."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        importlib.invalidate_caches()


def estimator_class(path: str, key: Key = ()) -> Any:
    module_name, _, name = path.rpartition(".")
    try:
        module = importlib.import_module(module_name)
    except ModuleNotFoundError as error:
        raise InputError.at(key, _not_found(error.name or module_name)) from error
    except (Exception, SystemExit) as error:
        raise InputError.at(key, f"'{module_name}' failed to load: {type(error).__name__}: {error}.") from error
    try:
        found = getattr(module, name)
    except (AttributeError, ImportError) as error:
        known = [other for other in dir(module) if other[:1].isupper()]
        hint = did_you_mean(name, known) if known else "Check the path."
        raise InputError.at(key, f"'{module_name}' has no estimator '{name}'. {hint}") from error
    # A trusted package also holds the names that it imports, and those could be anything.
    foreign = is_trusted(path) and package_of(getattr(found, "__module__", None) or "") != package_of(path)
    if foreign or not inspect.isclass(found) or not hasattr(found, "fit"):
        message = f"'{path}' is not an estimator. Name a class with a fit method, such as sklearn.svm.LinearSVC."
        raise InputError.at(key, message)
    return found


def class_path(estimator: Any) -> str:
    """By the shortest way that imports it, such as sklearn.tree.DecisionTreeClassifier."""
    kind = type(estimator)
    steps = kind.__module__.split(".")
    homes = (".".join(steps[:depth]) for depth in range(1, len(steps) + 1))
    home = next(
        (name for name in homes if vars(sys.modules.get(name, sys)).get(kind.__name__) is kind), ".".join(steps)
    )
    return f"{home}.{kind.__name__}"


def import_library(name: str) -> Any:
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError as error:
        raise InputError.at(
            (), f"this is a model of {name}, which is not installed. Run: pip install {name}"
        ) from error


def _not_found(module: str) -> str:
    parent, _, name = module.rpartition(".")
    if not parent:
        return f"the module '{module}' is not installed, and not beside the spec. Install it: pip install {module}"
    inside = [found.name for found in pkgutil.iter_modules(getattr(sys.modules.get(parent), "__path__", []))]
    public = [other for other in inside if not other.startswith("_")]
    return f"'{parent}' has no module '{name}'. {did_you_mean(name, public) if public else 'Check the path.'}"


@cache
def default_parameters(estimator: Any) -> dict[str, Any]:
    signature = inspect.signature(estimator).parameters.values()
    found = {p.name: p.default for p in signature if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
    if (package := package_of(estimator.__module__)) in KEYWORDS and hasattr(estimator, "get_params"):
        found |= dict.fromkeys(KEYWORDS[package].split()) | estimator().get_params()
    return found


def code_version(path: str, folder: str | None = None) -> str:
    """A trusted package's version. For any other, a hash of its Python files, those beside it and those it imports."""
    package = sys.modules[package_of(path)]
    digest = hashlib.sha256(str(getattr(package, "__version__", "")).encode())
    if is_trusted(path):
        return digest.hexdigest()
    imported = code_hashes(module_files([path.rpartition(".")[0]]), Path(folder or "."))
    digest.update(repr(sorted(imported.values())).encode())
    folders = [Path(place) for place in getattr(package, "__path__", [])]
    own = [Path(file)] if (file := getattr(package, "__file__", None)) else []
    files = {*own, *(file for place in folders for file in place.rglob("*.py"))}
    installed = Path(sysconfig.get_path("purelib"))
    for root in {place.parent for place in folders or own} - {installed}:
        files.update(root.glob("*.py"))
        files.update(file for marker in root.glob("*/__init__.py") for file in marker.parent.rglob("*.py"))
    for source in sorted(files):
        if source.is_file():
            digest.update(hashlib.sha256(source.read_bytes()).digest())
    return digest.hexdigest()
