"""The banner, and what to do next."""

from dataclasses import dataclass
from datetime import date

from modelreview.core.estimate import Estimate
from modelreview.core.names import BASELINE
from modelreview.core.wording import date_text, difference_text, listing, stated_text
from modelreview.report.content.context import Subject, in_plain_words
from modelreview.report.content.gate_words import observed_text, sliced_by, verdict_text
from modelreview.report.content.page_one.story import separation
from modelreview.report.content.sections.drift import cause_of_lean, shifted_far
from modelreview.report.content.words import capital, in_sentence, sentence, shorten
from modelreview.result.findings import Finding
from modelreview.result.verdict import GateResult


@dataclass(frozen=True)
class Banner:
    tone: str  # pass, fail, warning or none
    headline: str
    detail: str
    tells_shift: bool = False


def open_findings(subject: Subject, severity: str) -> list[Finding]:
    return [item for item in subject.result.findings if item.severity == severity and item.waived is None]


def banner(subject: Subject) -> Banner:
    result = subject.result
    stated = verdict_text(result)
    failed = [gate for gate in result.gates if gate.status == "fail"]
    if critical := open_findings(subject, "critical"):
        doubt = f"The figures cannot be trusted as they stand. {critical[0].headline}"
        if result.verdict == "fail":
            return Banner("fail", stated, doubt)
        return Banner("fail", "These figures cannot be trusted yet", f"{critical[0].headline} {stated}.")
    if failed:
        # The first fault in the figures, then the drift that may explain it; last what could not be measured.
        failed.sort(key=lambda gate: (gate.observed is None, bool(gate.rule.get("drift"))))
        failed[1:] = sorted(failed[1:], key=lambda gate: not gate.rule.get("drift"))
        reasons = dict.fromkeys(_why(subject, gate) for gate in failed)
        if failed[0].rule.get("metric") and failed[0].observed is not None and (cause := cause_of_lean(subject)):
            return Banner("fail", stated, f"{_why(subject, failed[0])} {cause}", tells_shift=True)
        return Banner("fail", stated, " ".join(list(reasons)[:2]))
    if result.verdict == "pass":
        waived = any(finding.severity == "critical" for finding in result.findings)
        return Banner("pass", stated, _how_firmly(subject) + " This rests on a waived critical finding." * waived)
    return Banner(*_standing(subject), f"{stated}, so this review gives no pass or fail.")


def _standing(subject: Subject) -> tuple[str, str]:
    """What the evidence says where nobody has said what is good enough."""
    if not subject.measured:
        return "none", "Performance is not known yet"
    if subject.result.task == "clustering":
        return "none", f"The groups are {separation(subject.figure('silhouette'))}"
    if not (compared := subject.comparison(BASELINE)):
        return "none", "Measured, but not judged"
    if compared.winner == subject.result.selected:
        return "none", "Clearly better than guessing"
    return "warning", "Worse than guessing" if compared.winner else "Not shown to be better than guessing"


def _how_firmly(subject: Subject) -> str:
    gates = subject.result.gates
    if close := close_calls(subject, "pass"):
        return f"It is a close call on {listing(close, 3)}: with other {subject.noun} the figure could miss its limit."
    # Neither a decline nor a drift has an interval to bear this out.
    if all(gate.rule.get("beats") or _tested_figures(subject, gate) for gate in gates if gate.status == "pass"):
        return "Its figures stay within their limits even when chance is allowed for."
    return "Every requirement that was tested holds on this data."


def close_calls(subject: Subject, status: str) -> list[str]:
    """The metrics whose gates have this status by less than chance could change."""
    close = []
    for gate in (gate for gate in subject.result.gates if gate.status == status and gate.observed is not None):
        limits = [gate.rule[key] for key in ("min", "max", "max_gap") if gate.rule.get(key) is not None]
        figures = _tested_figures(subject, gate)
        if figures and subject.result.metrics[gate.rule["metric"]].better == "zero":
            limits += [-limit for limit in limits]
        unsure = [f.low is None or f.high is None or any(f.low < x < f.high for x in limits) for f in figures]
        if unsure and (any(unsure) if status == "pass" else all(unsure)):
            close.append(in_sentence(subject.result.metrics[gate.rule["metric"]].label))
    return list(dict.fromkeys(close))


def _tested_figures(subject: Subject, gate: GateResult) -> list[Estimate]:
    """Those that a gate set against a fixed limit; of a failed gate's slices, the ones that missed it."""
    rule, model = gate.rule, subject.model
    metric = rule.get("metric")
    if metric is None or gate.observed is None or rule.get("beats") or rule.get("max_decline") is not None:
        return []
    if rule.get("between"):
        return [model.slice_summary[sliced_by(gate)].gaps[metric].figure]
    if rule.get("each"):
        slices = model.slices[sliced_by(gate)]
        return [slices[name].metrics[metric] for name in gate.failing or slices]
    return [model.test[metric]]


def _why(subject: Subject, gate: GateResult) -> str:
    rule, metrics, where = (
        gate.rule,
        subject.result.metrics,
        shorten(gate.where or "", 170 if gate.rule.get("between") else 48),
    )
    if gate.observed is None:
        if rule.get("metric") and not subject.measured:
            return "Requirements on performance cannot pass until the outcomes are known."
        about = f" for {where}" if where and not gate.earlier_run else ""
        tested = "Drift" if rule.get("drift") else metrics[rule["metric"]].label
        return sentence(f"{tested} cannot be tested{about}: {gate.reason}")
    if rule.get("drift"):
        moved = listing((shorten(name, 30) for name in gate.failing), 3)
        return f"The data has shifted further than is allowed in {moved}."
    info = metrics[rule["metric"]]
    measure = capital("the size of the " * (info.better == "zero") + in_plain_words(info))
    if rule.get("beats"):
        rival = "the baseline" if rule["beats"] == BASELINE else shorten(rule["beats"], 40)
        return f"The model is not shown to beat {rival} in {in_plain_words(info)}."
    if rule.get("max_decline") is not None:
        since = date_text(date.fromisoformat(where))
        return f"{measure} has become {observed_text(gate, metrics)} since the review of {since}."
    if rule.get("max_gap") is not None:
        return f"{measure} differs too much between {where}, by {difference_text(gate.observed, info)}."
    if rule["metric"] == "bias" and not (where or rule.get("confident")) and rule.get("min") is None:
        side = "high" if (subject.figure("bias").value or 0) > 0 else "low"
        allowed = stated_text(rule["max"], info)
        return f"It predicts too {side} by {observed_text(gate, metrics)} on average, and at most {allowed} is allowed."
    too_low = rule.get("min") is not None and gate.observed < rule["min"]
    needed = f"at least {stated_text(rule['min'], info)}" if too_low else f"at most {stated_text(rule['max'], info)}"
    seen = observed_text(gate.model_copy(update={"where": None}), metrics)
    place = f" where {shorten(sliced_by(gate), 40)} is {where}" if where else ""
    verb = f"could be as {'low' if too_low else 'high'} as" if rule.get("confident") else "is"
    return f"{measure} {verb} {seen.removesuffix(' at worst')}{place}, and must be {needed}."


def next_step(subject: Subject) -> str:
    result, noun = subject.result, subject.noun
    failed = [gate for gate in result.gates if gate.status == "fail"]
    missed = [gate for gate in failed if gate.observed is not None]
    drifted = any(gate.rule.get("drift") for gate in missed) or bool(missed and shifted_far(subject))
    warnings = len(open_findings(subject, "warning"))
    warned = f"Read the warning{'s' * (warnings > 1)} below, then " if warnings else ""
    if open_findings(subject, "critical"):
        return "Do not act on these figures. Have the critical finding below explained or mended, then review again."
    if not subject.measured:
        shifted = drifted or shifted_far(subject)
        return "Find out why the data has shifted. " * shifted + "Review again once enough outcomes are known."
    if drifted:
        return (
            "Treat the model's answers with caution, and find out why the data has shifted. "
            f"If the change is real, retrain it on recent {noun} and review again."
        )
    if missed:
        places = [gate for gate in missed if gate.rule.get("each")]
        action = "Do not approve the model as it stands. Have it improved, then review it again."
        if len(places) == len(missed) and len({sliced_by(gate) for gate in places}) == 1:
            failing = dict.fromkeys(shorten(name, 30) for gate in places for name in gate.failing)
            place = f"where {shorten(sliced_by(places[0]), 30)} is {listing(failing, 3, 'or')}"
            action = f"Do not rely on the model {place}. Have it improved there, then review it again."
        if len(close_calls(subject, "fail")) == len(missed):
            action += f" The miss is within the reach of chance, so more test {noun} could also settle it."
        return action
    if failed:
        return "Supply what the untested requirements need, then review again. Until then the model is not approved."
    if result.verdict == "pass":
        more = f" More test {noun} would make the close call firm." if close_calls(subject, "pass") else ""
        return capital(f"{warned}put the model forward for sign-off.{more}")
    if result.task == "clustering":
        return f"Have someone who knows the {noun} judge whether the groups make sense before they are used."
    if _standing(subject)[0] == "warning":
        return f"Do not use the model on this evidence. Try better inputs or more {noun}, then review again."
    if cause_of_lean(subject):
        return f"Find out why the outcome has shifted. If the change is real, retrain the model on recent {noun}."
    if result.gates:
        return capital(f"{warned}keep this review: later ones will be judged against it.")
    return capital(
        f"{warned}decide whether these figures are good enough for the model's use, and state that as "
        "requirements so that the next review can pass or fail it."
    )
