"""A user's estimator that leaves a mark for each fit, and that hangs or dies when files in `folder` say so."""

import os
import signal
import time
import uuid
from pathlib import Path

import numpy as np


class Watched:
    def __init__(self, folder, shrink=1.0):
        self.folder, self.shrink = Path(folder), shrink

    def fit(self, rows, y):
        print("an estimator may print")
        rows[:] = rows  # and write to its input
        if (self.folder / "hang").exists() and len(list(self.folder.glob("fit.*"))) >= 4:
            (self.folder / f"hanging.{os.getpid()}").touch()
            while (self.folder / "hang").exists():
                time.sleep(0.05)
        for order in self.folder.glob("die*"):
            try:
                if order.name == "die once":
                    order.unlink()
            except FileNotFoundError:  # another worker took it
                continue
            os.kill(os.getpid(), signal.SIGKILL)
        self.slopes = self.shrink * np.linalg.lstsq(rows, y)[0]
        (self.folder / f"fit.{uuid.uuid4().hex}").touch()
        return self

    def predict(self, rows):
        return rows @ self.slopes
