"""A model that is asked in the environment where it was made."""

import os
import pickle
import subprocess
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from modelreview.core.errors import InputError, Key
from modelreview.modeling.predictors import serving
from modelreview.modeling.predictors.introspection import Levels, Profile
from modelreview.modeling.predictors.loaders import mlflow_folder

_OURS = ("PYTHONPATH", "PYTHONHOME", "VIRTUAL_ENV")  # they would bring this environment's packages into that one


class RemoteModel:
    """Its process ends with `close`. After that, each question starts and ends one of its own."""

    def __init__(self, python: Path, file: Path, folder: Path, key: Key) -> None:
        folders = [folder, *([file / "code"] if file.is_dir() else [])]
        file = mlflow_folder.wrapped_file(file) or file if file.is_dir() else file
        self._command = [str(part) for part in (python, serving.__file__, file, *folders)]
        self._key, self._closed = key, False
        self._process: Any = None
        try:
            self.versions, fields = self._ask("profile")
        except BaseException:
            self.close()
            raise
        found = Profile(*fields)
        self.profile = found._replace(levels={name: Levels(*levels) for name, levels in found.levels.items()})
        if found.classes is not None:
            self.classes_ = np.array(found.classes)
        for method in found.methods:
            setattr(self, method, partial(self._answer, method))

    def _answer(self, method: str, rows: Any) -> Any:
        if isinstance(rows, pl.DataFrame):
            rows = pd.DataFrame({column.name: column.to_numpy() for column in rows})
        try:
            return serving.unpacked(self._ask(method, serving.packed(rows)))
        finally:
            if self._closed:
                self.close()

    def _ask(self, *request: Any) -> Any:
        python = self._command[0]
        if self._process is None:
            self._said = tempfile.TemporaryFile()  # noqa: SIM115 - closed with the process
            environment = {name: value for name, value in os.environ.items() if name not in _OURS}
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": self._said}
            try:
                self._process = subprocess.Popen(self._command, env=environment | {"OMP_NUM_THREADS": "1"}, **pipes)
            except OSError as error:
                self._said.close()
                message = f"{python} cannot be run: {error.strerror}. Name an interpreter, such as old-env/bin/python."
                raise InputError.at((*self._key, "python"), message) from error
        try:
            serving.send(request, self._process.stdin)
            fault, reply = pickle.load(self._process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            self._said.seek(0)
            last = self._said.read().decode(errors="replace").strip().rpartition("\n")[2]
            message = f"{python} ended without an answer ({last or 'it said nothing'}). It needs Python 3.8 and pandas."
            raise InputError.at((*self._key, "python"), message) from error
        if fault and request[0] == "profile":
            message = f"{python} could not load it: {fault}. Name the environment in which the model was made."
            raise InputError.at((*self._key, "file"), message)
        if fault:
            raise ValueError(fault)
        return reply

    def close(self) -> None:
        process, self._process, self._closed = self._process, None, True
        if process is not None:
            process.kill()
            with self._said:
                process.communicate()
