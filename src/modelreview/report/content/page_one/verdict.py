"""The banner, and what to do next."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date

from modelreview.core.names import BASELINE, Light
from modelreview.core.wording import date_text, difference_text, listing, stated_text, value_text
from modelreview.report.content.context import Context, in_plain_words
from modelreview.report.content.gate_words import decimals_of, gate_text, history_notes, observed_text, verdict_text
from modelreview.report.content.page_one.opening import separation
from modelreview.report.content.sections.drift import cause_of_lean, shifted_far
from modelreview.report.content.words import capital, sentence, shorten
from modelreview.result.findings import Finding
from modelreview.result.verdict import GateResult
from modelreview.spec.gates import BacktestGate, BeatsGate, DeclineGate, DriftGate, GapGate, LimitGate, NotWorseGate


@dataclass(frozen=True)
class Banner:
    light: Light
    headline: str
    detail: str
    tells_shift: bool = False

    @property
    def tone(self) -> str:
        """The name of its style, which house templates rely on."""
        return {"red": "fail", "amber": "warning", "green": "pass", "grey": "none"}[self.light]


def open_findings(context: Context, severity: str) -> list[Finding]:
    return [item for item in context.result.findings if item.severity == severity and item.waived is None]


def banner(context: Context) -> Banner:
    result = context.result
    headline, detail, tells_shift = _reasons(context)
    return Banner(result.light, headline, " ".join([detail, *history_notes(result)[:1]]), tells_shift)


def _reasons(context: Context) -> tuple[str, str, bool]:
    result = context.result
    stated = verdict_text(result)
    failed = [gate for gate in result.gates if gate.status == "fail"]
    critical = "".join(f"{finding.headline} " for finding in open_findings(context, "critical")[:1])
    if critical and not failed:
        if result.verdict == "fail":
            return stated, critical.strip(), False
        return "There is a critical finding", f"{critical}{stated}.", False
    if failed:
        # The first fault in the figures, then the drift that may explain it; last what could not be measured.
        failed.sort(key=lambda gate: (gate.observed is None, isinstance(gate.rule, DriftGate)))
        failed[1:] = sorted(failed[1:], key=lambda gate: not isinstance(gate.rule, DriftGate))
        reasons = dict.fromkeys(_why(context, gate) for gate in failed)
        if failed[0].rule.metric and failed[0].observed is not None and (cause := cause_of_lean(context)):
            return stated, f"{critical}{_why(context, failed[0])} {cause}", True
        return stated, critical + " ".join(list(reasons)[: 1 if critical else 2]), False
    doubts = " ".join(list(dict.fromkeys(_doubts(context)))[:2])
    if not result.gates:
        return _standing(context)[1], f"{doubts} {stated}, so this review gives no pass or fail.".strip(), False
    waived = " This rests on a waived critical finding." * any(item.severity == "critical" for item in result.findings)
    holds = "Its figures stay within their limits even when chance is allowed for."
    if all(isinstance(gate.rule, DriftGate) for gate in result.gates):
        holds = "The data has not shifted further than is allowed. No requirement tests how well the model performs."
    return stated, (doubts or holds) + waived, False


def _doubts(context: Context) -> Iterator[str]:
    """What keeps the light from green, the weightiest first."""
    result, metrics = context.result, context.result.metrics
    unsettled = [gate for gate in result.gates if gate.needs_attention]
    if result.data.waiting and not context.measured:
        yield f"The outcomes of {context.many(result.data.waiting)} take {result.data.outcome_days} days to be known."
    yield from (finding.headline for finding in open_findings(context, "warning")[:1])
    for gate in sorted(unsettled, key=lambda gate: not gate.warned):
        topic = capital(topic_of(context, gate))
        if gate.status == "skipped":
            yield sentence(f"A requirement on {topic_of(context, gate)} was not tested: {gate.reason}")
        elif gate.warned:
            yield f"{topic} is past its warning limit ({observed_text(gate, metrics, most=48)})."
        elif gate.untested and not gate.doubtful:
            yield f"The test of {topic_of(context, gate)} leaves out {listing(gate.untested)}."
        else:
            yield f"It is a close call on {topic_of(context, gate)}{_places(gate)}: chance could change it."


def _places(gate: GateResult) -> str:
    names = [shorten(name, 60) for name in gate.doubtful]
    if names and isinstance(gate.rule, LimitGate) and gate.rule.each:
        return f" where {shorten(gate.rule.slicing, 30)} is {listing(names, 3, 'or')}"
    return f" {'between' if isinstance(gate.rule, GapGate) else 'in'} {listing(names, 3)}" * bool(names)


def topic_of(context: Context, gate: GateResult) -> str:
    if gate.rule.metric is None:
        return "drift" if isinstance(gate.rule, DriftGate) else "the back-test"
    kind = "the change in " if isinstance(gate.rule, DeclineGate) else "the gap in " * isinstance(gate.rule, GapGate)
    return kind + context.result.metrics[gate.rule.metric].phrase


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


def _why(context: Context, gate: GateResult) -> str:
    rule, metrics = gate.rule, context.result.metrics
    where = shorten(gate.where or "", 170 if isinstance(rule, GapGate) else 48)
    if gate.observed is None:
        if rule.metric and not context.measured:
            return "Requirements on performance cannot pass until the outcomes are known."
        about = f" for {where}" if where and not gate.earlier_run else ""
        return sentence(f"{topic_of(context, gate)} cannot be tested{about}: {gate.reason}")
    if isinstance(rule, DriftGate):
        moved = listing((shorten(name, 30) for name in gate.failing), 3)
        return f"The data has shifted further than is allowed in {moved}."
    if isinstance(rule, BacktestGate):
        grades = listing((shorten(name, 20) for name in gate.failing), 4)
        return f"There were more events than the model expected{f' in {grades}' * bool(grades)}, beyond chance."
    info = metrics[rule.metric]
    measure = capital("the size of the " * (info.better == "zero") + in_plain_words(info))
    if isinstance(rule, BeatsGate | NotWorseGate):
        claim = "beat" if isinstance(rule, BeatsGate) else "keep up with"
        return f"The model is not shown to {claim} {shorten(rule.rival_text, 40)} in {in_plain_words(info)}."
    if isinstance(rule, DeclineGate):
        mark = f"in the review of {date_text(date.fromisoformat(where))}" if gate.earlier_run else "on the reference"
        if rule.confident:
            return f"{measure} is not shown to have held up: it is {observed_text(gate, metrics)} against that {mark}."
        return f"{measure} is {observed_text(gate, metrics)} than {mark}."
    if isinstance(rule, GapGate):
        verb = "could differ" if rule.confident else "differs"
        return f"{measure} {verb} too much between {where}, by {difference_text(gate.observed, info)}."
    if not isinstance(rule, LimitGate):
        return f"Not met: {gate_text(gate, metrics)}."
    seen = value_text(gate.observed, info, decimals_of(gate, info))
    too_low = rule.min is not None and gate.observed < rule.min
    limit = stated_text(rule.limits.low if too_low else rule.limits.high, info)
    if rule.metric == "bias" and not (where or rule.confident) and rule.min is None:
        side = "high" if (context.figure("bias").value or 0) > 0 else "low"
        return f"It predicts too {side} by {seen} on average, and at most {limit} is allowed."
    place = f" where {shorten(rule.slicing, 40)} is {where}" if where else ""
    verb = f"could be as {'low' if too_low else 'high'} as" if rule.confident else "is"
    return f"{measure} {verb} {seen}{place}, and must be at {'least' if too_low else 'most'} {limit}."


def next_step(context: Context) -> str:
    """Empty where the signer has decided, since we never advise against that."""
    result, noun = context.result, context.noun
    if result.about.decision:
        return ""
    failed = [gate for gate in result.gates if gate.status == "fail"]
    missed = [gate for gate in failed if gate.observed is not None]
    drifted = any(isinstance(gate.rule, DriftGate) for gate in missed) or bool(missed and shifted_far(context))
    warnings = len(open_findings(context, "warning"))
    warned = f"Read the warning{'s' * (warnings > 1)}, then " if warnings else ""
    if open_findings(context, "critical"):
        return "Do not act on these figures. Have the critical finding explained or mended, then review again."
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
        if (decline := context.model.decline) and decline.relationship.columns:
            action = f"Do not approve the model as it stands. Retrain it on recent {noun}, then review it again."
        if len(places) == len(missed) and len({gate.rule.slicing for gate in places}) == 1:
            failing = dict.fromkeys(shorten(name, 30) for gate in places for name in gate.failing)
            place = f"where {shorten(places[0].rule.slicing, 30)} is {listing(failing, 3, 'or')}"
            action = f"Do not rely on the model {place}. Have it improved there, then review it again."
        if not any(gate.firm for gate in missed):
            action += f" The miss is within the reach of chance, so more test {noun} could also settle it."
        return action
    if failed:
        return "Supply what the untested requirements need, then review again. Until then the model is not approved."
    if result.light == "green":
        return _signing(context)
    if result.verdict == "pass":
        return _settling(context, warnings)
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


def _signing(context: Context) -> str:
    """For a green light, which knows nothing of who moved a limit or of the reviewer's own issues."""
    result = context.result
    pressing = [i for i in result.about.issues if i.severity == "high" or (i.due and i.due < result.as_of)]
    steps = [
        "confirm that the looser requirements are agreed" * bool(result.history.loosened),
        f"settle the pressing issue{'s' * (len(pressing) > 1)}" * bool(pressing),
    ]
    first = listing(filter(None, steps))
    return capital(f"{first}, then " * any(steps) + "put the model forward for sign-off.")


def _settling(context: Context, warnings: int) -> str:
    """For a pass in amber."""
    gates = context.result.gates
    close = [gate for gate in gates if gate.status == "pass" and not gate.firm]
    rows = [gate.rows_to_settle or 0 for gate in close]
    more = f"about {max(rows):,}" if rows and all(rows) else "more"
    steps = [
        f"look into the warning{'s' * (warnings > 1)}" * bool(warnings),
        "find out why a figure is near its limit" * any(gate.warned for gate in gates),
        f"test on {more} {context.noun}" * any(gate.rows_to_settle or not gate.untested for gate in close),
        "test what was left out" * any(gate.untested and not gate.rows_to_settle for gate in close),
        "review again once every requirement can be tested" * any(gate.status == "skipped" for gate in gates),
    ]
    return f"Before deciding on the model, {listing(filter(None, steps))}."
