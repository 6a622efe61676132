"""Opening a run's whole result."""

from pathlib import Path

from pydantic import ValidationError
from pydantic_core import from_json

from modelreview.core.errors import InputError, Problem
from modelreview.metrics.table import METRICS
from modelreview.result.root import Result
from modelreview.store.files import RESULT
from modelreview.store.manifest import fault_of
from modelreview.store.migration import gates_and_light
from modelreview.store.summary import Identity


def read_result(folder: Path) -> Result:
    path = folder / RESULT
    try:
        content = path.read_bytes()
        fields = from_json(content)
        if isinstance(fields, dict) and fields.get("format") == 1:
            fields["gates"], fields["light"] = gates_and_light(content)
            for name, info in fields["metrics"].items():
                info.setdefault("in_text", METRICS[name].in_text if name in METRICS and not info.get("custom") else "")
        result = Result.model_validate(fields)
    except OSError as error:
        raise InputError(Problem(f"{path} {fault_of(error)}.")) from error
    except ValidationError as error:
        first = error.errors()[0]
        if first["loc"] == ("format",) and first["type"] == "literal_error":
            cause = f"has format {first['input']}, which this version cannot read. Upgrade modelreview."
        else:
            cause = f"is damaged ({Problem(first['msg'], first['loc'])}). Restore it from a copy."
        raise InputError(Problem(f"{path} {cause}")) from error
    except ValueError as error:
        raise InputError(Problem(f"{path} is damaged ({error}). Restore it from a copy.")) from error
    return result.model_copy(update={"folder": folder})


def identity_of(result: Result) -> Identity:
    data = result.data
    return Identity(result.as_of, result.record.created, result.verdict, result.task, data.target, data.positive)
