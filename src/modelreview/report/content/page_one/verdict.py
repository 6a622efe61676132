"""The banner, and what to do next."""

from dataclasses import dataclass
from datetime import date

from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import date_text, difference_text, listing, stated_text, value_text
from modelreview.report.content.context import Context, in_plain_words
from modelreview.report.content.gate_words import decimals_of, gate_text, observed_text, verdict_text
from modelreview.report.content.page_one.story import separation
from modelreview.report.content.sections.drift import cause_of_lean, shifted_far
from modelreview.report.content.words import capital, sentence, shorten
from modelreview.result.findings import Finding
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BeatsGate, DeclineGate, DriftGate, GapGate, LimitGate


@dataclass(frozen=True)
class Banner:
    tone: str  # pass, fail, warning or none
    headline: str
    detail: str
    tells_shift: bool = False


def open_findings(context: Context, severity: str) -> list[Finding]:
    return [item for item in context.result.findings if item.severity == severity and item.waived is None]


def banner(context: Context) -> Banner:
    result = context.result
    stated = verdict_text(result)
    failed = [gate for gate in result.gates if gate.status == "fail"]
    if critical := open_findings(context, "critical"):
        doubt = f"The figures cannot be trusted as they stand. {critical[0].headline}"
        if result.verdict == "fail":
            return Banner("fail", stated, doubt)
        return Banner("fail", "These figures cannot be trusted yet", f"{critical[0].headline} {stated}.")
    if failed:
        # The first fault in the figures, then the drift that may explain it; last what could not be measured.
        failed.sort(key=lambda gate: (gate.observed is None, isinstance(gate.rule, DriftGate)))
        failed[1:] = sorted(failed[1:], key=lambda gate: not isinstance(gate.rule, DriftGate))
        reasons = dict.fromkeys(_why(context, gate) for gate in failed)
        if failed[0].rule.metric and failed[0].observed is not None and (cause := cause_of_lean(context)):
            return Banner("fail", stated, f"{_why(context, failed[0])} {cause}", tells_shift=True)
        return Banner("fail", stated, " ".join(list(reasons)[:2]))
    if result.verdict == "pass":
        waived = any(finding.severity == "critical" for finding in result.findings)
        return Banner("pass", stated, _how_firmly(context) + " This rests on a waived critical finding." * waived)
    return Banner(*_standing(context), f"{stated}, so this review gives no pass or fail.")


def _standing(context: Context) -> tuple[str, str]:
    """What the evidence says where nobody has said what is good enough."""
    if not context.measured:
        return "none", "Performance is not known yet"
    if context.result.task == "clustering":
        return "none", f"The groups are {separation(context.figure('silhouette'))}"
    if not (compared := context.comparison(BASELINE)):
        return "none", "Measured, but not judged"
    if compared.winner == context.result.selected:
        return "none", "Clearly better than guessing"
    return "warning", "Worse than guessing" if compared.winner else "Not shown to be better than guessing"


def _how_firmly(context: Context) -> str:
    gates = context.result.gates
    if close := close_calls(context, "pass"):
        return f"It is a close call on {listing(close, 3)}: with other {context.noun} the figure could miss its limit."
    # Neither a decline nor a drift has an interval to bear this out.
    if all(gate.rule.rival or _tested_figures(context, gate) for gate in gates if gate.status == "pass"):
        return "Its figures stay within their limits even when chance is allowed for."
    return "Every requirement that was tested holds on this data."


def close_calls(context: Context, status: str) -> list[str]:
    """The metrics whose gates have this status by less than chance could change."""
    close = []
    for gate in (gate for gate in context.result.gates if gate.status == status and gate.observed is not None):
        if not (figures := _tested_figures(context, gate)):
            continue
        info, limits = context.result.metrics[gate.rule.metric or ""], gate.rule.limits
        if info.better == "zero":
            limits += [-limit for limit in limits]
        unsure = [f.low is None or f.high is None or any(f.low < x < f.high for x in limits) for f in figures]
        if any(unsure) if status == "pass" else all(unsure):
            close.append(info.phrase)
    return list(dict.fromkeys(close))


def _tested_figures(context: Context, gate: GateResult) -> list[Estimate]:
    """Those that a gate set against a fixed limit; of a failed gate's slices, the ones that missed it."""
    rule, model = gate.rule, context.model
    if gate.observed is None or not isinstance(rule, GapGate | LimitGate):
        return []
    if isinstance(rule, GapGate):
        return [model.slice_summary[rule.slicing].gaps[rule.metric].figure]
    if rule.each:
        slices = model.slices[rule.slicing]
        return [slices[name].metrics[rule.metric] for name in gate.failing or slices]
    return [model.test[rule.metric]]


def _why(context: Context, gate: GateResult) -> str:
    rule, metrics = gate.rule, context.result.metrics
    where = shorten(gate.where or "", 170 if isinstance(rule, GapGate) else 48)
    if gate.observed is None:
        if rule.metric and not context.measured:
            return "Requirements on performance cannot pass until the outcomes are known."
        about = f" for {where}" if where and not gate.earlier_run else ""
        tested = metrics[rule.metric].label if rule.metric else "Drift"
        return sentence(f"{tested} cannot be tested{about}: {gate.reason}")
    if isinstance(rule, DriftGate):
        moved = listing((shorten(name, 30) for name in gate.failing), 3)
        return f"The data has shifted further than is allowed in {moved}."
    info = metrics[rule.metric]
    measure = capital("the size of the " * (info.better == "zero") + in_plain_words(info))
    if isinstance(rule, BeatsGate):
        rival = "the baseline" if rule.beats == BASELINE else shorten(rule.beats, 40)
        return f"The model is not shown to beat {rival} in {in_plain_words(info)}."
    if isinstance(rule, DeclineGate):
        since = date_text(date.fromisoformat(where))
        return f"{measure} has become {observed_text(gate, metrics)} since the review of {since}."
    if isinstance(rule, GapGate):
        return f"{measure} differs too much between {where}, by {difference_text(gate.observed, info)}."
    if not isinstance(rule, LimitGate):
        return f"Not met: {gate_text(gate, metrics)}."
    seen = value_text(gate.observed, info, decimals_of(gate, info))
    too_low = rule.min is not None and gate.observed < rule.min
    limit = stated_text(rule.limits[0 if too_low else -1], info)
    if rule.metric == "bias" and not (where or rule.confident) and rule.min is None:
        side = "high" if (context.figure("bias").value or 0) > 0 else "low"
        return f"It predicts too {side} by {seen} on average, and at most {limit} is allowed."
    place = f" where {shorten(rule.slicing, 40)} is {where}" if where else ""
    verb = f"could be as {'low' if too_low else 'high'} as" if rule.confident else "is"
    return f"{measure} {verb} {seen}{place}, and must be at {'least' if too_low else 'most'} {limit}."


def next_step(context: Context) -> str:
    result, noun = context.result, context.noun
    failed = [gate for gate in result.gates if gate.status == "fail"]
    missed = [gate for gate in failed if gate.observed is not None]
    drifted = any(isinstance(gate.rule, DriftGate) for gate in missed) or bool(missed and shifted_far(context))
    warnings = len(open_findings(context, "warning"))
    warned = f"Read the warning{'s' * (warnings > 1)} below, then " if warnings else ""
    if open_findings(context, "critical"):
        return "Do not act on these figures. Have the critical finding below explained or mended, then review again."
    if not context.measured:
        shifted = drifted or shifted_far(context)
        return "Find out why the data has shifted. " * shifted + "Review again once enough outcomes are known."
    if drifted:
        return (
            "Treat the model's answers with caution, and find out why the data has shifted. "
            f"If the change is real, retrain it on recent {noun} and review again."
        )
    if missed:
        places = [gate for gate in missed if isinstance(gate.rule, LimitGate) and gate.rule.each]
        action = "Do not approve the model as it stands. Have it improved, then review it again."
        if len(places) == len(missed) and len({gate.rule.slicing for gate in places}) == 1:
            failing = dict.fromkeys(shorten(name, 30) for gate in places for name in gate.failing)
            place = f"where {shorten(places[0].rule.slicing, 30)} is {listing(failing, 3, 'or')}"
            action = f"Do not rely on the model {place}. Have it improved there, then review it again."
        if len(close_calls(context, "fail")) == len(missed):
            action += f" The miss is within the reach of chance, so more test {noun} could also settle it."
        return action
    if failed:
        return "Supply what the untested requirements need, then review again. Until then the model is not approved."
    if result.verdict == "pass":
        more = f" More test {noun} would make the close call firm." if close_calls(context, "pass") else ""
        return capital(f"{warned}put the model forward for sign-off.{more}")
    if result.task == "clustering":
        return f"Have someone who knows the {noun} judge whether the groups make sense before they are used."
    if _standing(context)[0] == "warning":
        return f"Do not use the model on this evidence. Try better inputs or more {noun}, then review again."
    if cause_of_lean(context):
        return f"Find out why the outcome has shifted. If the change is real, retrain the model on recent {noun}."
    if result.gates:
        return capital(f"{warned}keep this review: later ones will be judged against it.")
    return capital(
        f"{warned}decide whether these figures are good enough for the model's use, and state that as "
        "requirements so that the next review can pass or fail it."
    )
