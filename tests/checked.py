"""Helpers for the tests of checks."""

import numpy as np
from helpers import review
from synthetic import scored_table

ROWS = 600


def run_checked(spec, table, out, **options):
    """The result, in which every check accounts for itself."""
    quick = {"importance": False, "effects": False, "segments": False}
    result, _ = review(spec | {"diagnostics": quick}, table, out=out, cache=False, **options)
    found = {finding["code"] for finding in result["findings"]}
    for check in result["checks"]:
        assert (check["status"] == "found") == (check["code"] in found)
        assert check["status"] != "passed" or (check["observed"] and not check["untested"])
        assert check["status"] != "incomplete" or check["untested"]
    return result


def trained(task="classification", model=None, **data):
    model = model or {"type": "logistic_regression" if task == "classification" else "ridge"}
    return {
        "task": task,
        "data": {"target": "y", **data},
        "models": {"model": model},
        "cv": {"folds": 2},
    }


def inputs(rows=ROWS, seed=0):
    return {name: values for name, values in scored_table(rows, seed).items() if name != "p"}


def named(findings, code):
    return [finding for finding in findings if finding["code"] == code]


def leaking(findings):
    return {column for finding in named(findings, "target-leak") for column in finding["columns"]}


def critical(findings):
    return [finding["message"] for finding in findings if finding["severity"] == "critical"]


def outcome(result, code):
    return next(check for check in result["checks"] if check["code"] == code)


def joined(first, second, **more):
    """Training rows and then test rows, marked in `part`."""
    part = ["train"] * len(first["y"]) + ["test"] * len(second["y"])
    return {name: np.concatenate([first[name], second[name]]) for name in first} | {"part": part, **more}
