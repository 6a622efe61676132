"""The kinds of gate, as a tagged union. A mapping's keys say which kind it is."""

from typing import TYPE_CHECKING, Annotated, Any, Union, get_args

from pydantic import Discriminator, Tag

from modelreview.core.errors import quoted
from modelreview.spec.gates.base import GateKeys
from modelreview.spec.gates.comparisons import BeatsGate, DeclineGate, NotWorseGate
from modelreview.spec.gates.limits import GapGate, LimitGate
from modelreview.spec.gates.population import BacktestGate, DriftGate

__all__ = ["BacktestGate", "BeatsGate", "DeclineGate", "DriftGate", "GapGate", "LimitGate", "NotWorseGate"]

# The first kind that has a mark in a mapping reads it.
Gate = DriftGate | BacktestGate | DeclineGate | GapGate | NotWorseGate | BeatsGate | LimitGate
KINDS: tuple[type[Gate], ...] = get_args(Gate)


def _kind(gate: Any) -> str:
    if isinstance(gate, GateKeys):
        return type(gate).__name__
    stated = gate if isinstance(gate, dict) else {}
    marked = (kind for kind in KINDS if any(stated.get(mark) is not None for mark in kind.marks))
    return next(marked, LimitGate).__name__


if TYPE_CHECKING:
    StatedGate = Gate
else:
    StatedGate = Annotated[Union[*(Annotated[kind, Tag(kind.__name__)] for kind in KINDS)], Discriminator(_kind)]


def misplaced(name: str, kind: type[GateKeys]) -> str | None:
    """Why a key of other gates cannot stand in one of this kind."""
    takers = [other for other in KINDS if name in other.model_fields]
    if any(name in other.marks for other in takers):
        return f"{quoted([kind.marks[0], name])} exclude each other. Keep one of them, or write two gates."
    marks = " or ".join(f"'{mark}'" for other in takers for mark in other.marks)
    return f"this would have no effect, as it goes with {marks}. Remove it." if takers else None
