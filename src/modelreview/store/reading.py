"""Opening a run's whole result."""

from pathlib import Path

from pydantic import ValidationError

from modelreview.core.errors import InputError, Problem
from modelreview.result.root import Result
from modelreview.store.files import RESULT
from modelreview.store.manifest import fault_of
from modelreview.store.summary import Identity


def read_result(folder: Path) -> Result:
    path = folder / RESULT
    try:
        result = Result.model_validate_json(path.read_bytes())
    except OSError as error:
        raise InputError(Problem(f"{path} {fault_of(error)}.")) from error
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and first["type"] == "literal_error":
            cause = f"has format {first['input']}, which this version cannot read. Upgrade modelreview."
        else:
            cause = f"is damaged ({Problem(first['msg'], first['loc'])}). Restore it from a copy."
        raise InputError(Problem(f"{path} {cause}")) from error
    return result.model_copy(update={"folder": folder})


def identity_of(result: Result) -> Identity:
    data = result.data
    return Identity(result.as_of, result.record.created, result.verdict, result.task, data.target, data.positive)
