"""Most of a small review's time goes on imports. These savings suit only a process that is the command's own."""

import gc
import os
import sys
from typing import Any

# scikit-learn looks for these as it loads, and does as well without. Anything that needs one later still gets it.
_OPTIONAL = {"pandas": "sklearn.utils.fixes", "rich": "sklearn.callback._progressbar"}


class _WithoutOptionalImports:
    def find_spec(self, name: str, *_: Any) -> None:
        asker = sys.modules.get(_OPTIONAL.get(name, ""))
        if getattr(getattr(asker, "__spec__", None), "_initializing", False):
            raise ModuleNotFoundError(name=name)


def start_quickly() -> None:
    gc.set_threshold(200_000, 20, 20)  # imports make many objects, and hardly any garbage
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # every fit is held to one, and idle ones spin
    sys.meta_path.insert(0, _WithoutOptionalImports())
