"""What the result's records share."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, PlainSerializer

from modelreview.core.estimate import Estimate


class Record(BaseModel):
    """A field that is added after a release needs a default, so that older run folders still open."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)


def _stated_fields(estimate: Estimate) -> dict[str, Any]:
    return {name: value for name, value in vars(estimate).items() if value is not None or name == "value"}


Figure = Annotated[Estimate, PlainSerializer(_stated_fields)]
