"""A first spec: drafted from the user's table, or copied from the examples. No file is ever overwritten."""

import json
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from modelreview.core.errors import InputError, Problem, did_you_mean
from modelreview.core.system.resources import bundled
from modelreview.spec.data import Reading
from modelreview.spec.loader import apply_override, load_spec
from modelreview.spec.schema import json_schema
from modelreview.spec.validation import validate

SCHEMA_FILE = "modelreview.schema.json"
_ABOUT_VALUES = ("positive", "classes", "recode", "categorical", "numeric", "text", "exclude")
_TASKS = ("classification", "regression", "clustering")


def schema_text() -> str:
    return json.dumps(json_schema(), indent=2, ensure_ascii=False) + "\n"


def examples() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("specs").glob("*.yaml"))}


def draft(
    data: Path,
    target: str | None,
    place: str | None,
    *,
    positive: str | None,
    task: str | None,
    overrides: Sequence[str],
    outputs: Mapping[str, Sequence[str]] | None = None,
) -> list[Path]:
    """`outputs` are the columns named for probability, score and prediction. Returns what it wrote, the spec first."""
    if task is not None and task not in _TASKS:
        raise InputError(Problem(f"there is no task '{task}'. {did_you_mean(task, _TASKS)}", place="--task"))
    stem = re.sub(r"[*?\[\]]", "", Path(re.sub(r"\.(gz|zip)$", "", data.name)).stem).strip("-_. ") or "review"
    output = _spec_path(place, f"{stem}.yaml")
    _refuse_existing([output])
    reading = _reading(overrides)
    positive = positive if positive is not None else reading.pop("positive", None)

    from modelreview.data import draft_spec  # after the call is checked, since it loads Polars

    text = draft_spec(data, target, output, positive=positive, task=task, reading=reading, outputs=outputs)
    return _write({output: _with_schema_line(text)})


def _spec_path(place: str | None, name: str) -> Path:
    """In a folder, the spec gets its usual name."""
    path = Path(place or ".")
    return path / name if path.is_dir() or (place or "").endswith(("/", os.sep)) else path


def _with_schema_line(text: str) -> bytes:
    text = re.sub(r"\A# yaml-language-server:.*\n", "", text)
    return f"# yaml-language-server: $schema={SCHEMA_FILE}\n{text}".encode()


def copy_example(name: str, place: str | None) -> list[Path]:
    """With the files that it names, and the folder of its own name. Returns what was written, the spec first."""
    known = examples()
    source = known.get(name.removesuffix(".yaml"))
    if source is None:
        raise InputError(Problem(f"there is no example '{name}'. {did_you_mean(name, known)}", place="--example"))
    output = _spec_path(place, source.name)
    spec = load_spec(source).spec
    code = [spec.folder / metric.python.rpartition(":")[0] for metric in spec.custom_metrics if metric.python]
    files = [*_files_in(spec), *code, *_files_in(source.with_suffix(""))]
    named = {output.parent / path.relative_to(spec.folder): path.read_bytes() for path in files}
    # Examples may share a table.
    needed = {path: content for path, content in named.items() if not (path.is_file() and path.read_bytes() == content)}
    _refuse_existing([output, *needed])
    return _write({output: _with_schema_line(source.read_text(encoding="utf-8")), **needed})


def _reading(overrides: Sequence[str]) -> dict[str, Any]:
    """The keys that say how to read the table, checked as a spec's are."""
    allowed = [f"data.{name}" for name in (*Reading.model_fields, *_ABOUT_VALUES)]
    tree: dict[str, Any] = {"task": "regression", "data": {}, "models": {"unused": {}}}
    for override in overrides:
        if (key := override.partition("=")[0].strip()) not in allowed:
            message = (
                f"init takes only the keys that say how to read the table, not '{key}'. {did_you_mean(key, allowed)}"
            )
            raise InputError(Problem(message, place="--set"))
        apply_override(tree, override)
    checked = validate(tree, Path.cwd())
    if checked.problems or checked.spec is None:
        raise InputError(*(Problem(problem.message, problem.key, "--set") for problem in checked.problems))
    return checked.spec.data.model_dump(exclude_unset=True)


def _files_in(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        found = value.rglob("*") if value.is_dir() else value.parent.glob(value.name)
        yield from (path for path in sorted(found) if path.is_file() and path.suffix != ".pyc")
    elif isinstance(value, BaseModel | dict):
        for item in dict(value).values():
            yield from _files_in(item)


def _refuse_existing(paths: Sequence[Path]) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise InputError(Problem(f"{path} exists, and init never overwrites. Name another place with --output."))


def _write(files: Mapping[Path, bytes]) -> list[Path]:
    schema = next(iter(files)).parent / SCHEMA_FILE
    if not os.path.lexists(schema):
        files = {**files, schema: schema_text().encode()}
    written: list[Path] = []
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                written.append(path)
                file.write(content)
    except OSError as error:
        for partial in written:
            partial.unlink()
        if isinstance(error, FileExistsError | NotADirectoryError | PermissionError):
            raise InputError(
                Problem(f"cannot write {path}: {error.strerror}. Name another place with --output.")
            ) from error
        raise
    return written
