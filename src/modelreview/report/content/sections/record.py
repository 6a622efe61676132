"""How the review was made and can be repeated, and what its terms mean."""

from modelreview.core.names import BASELINE
from modelreview.core.wording import date_text
from modelreview.report.content.blocks import Blocks, Facts, Heading, Text
from modelreview.report.content.context import Context
from modelreview.report.content.rich import say, styled
from modelreview.report.content.sections import sign_off
from modelreview.report.content.sections.drift import shown_over_time
from modelreview.report.content.words import shorten
from modelreview.report.content.yaml_text import yaml_text

TITLE = "Record"
_SPEC_LINES = 70
_MANIFEST = (
    "The run's folder has a manifest with the SHA-256 of each of its files, and “modelreview verify” shows whether any "
    "has changed; with “--rerun” it also recomputes the figures. The manifest is not a signature: whoever can change "
    "a file can also write a new manifest. It does not prove who ran the review or when, that the data is true and "
    "complete, or that other reviews were not tried first. Keep a copy of it where the authors cannot change it."
)


def blocks(context: Context) -> Blocks:
    result = context.result
    if "sign_off" not in (result.report.sections or ["sign_off"]):  # a report that has a record can be signed
        yield Heading(sign_off.TITLE, "sign-off", listed=True)
        yield from sign_off.blocks(context)
        yield Heading("How it was made")
    yield Facts("Record", _provenance(context))
    yield Text(_MANIFEST, "note")
    yield Heading("The spec, as resolved")
    lines = yaml_text(_without_prose(result.record.spec)).splitlines()
    yield Text("\n".join(lines[:_SPEC_LINES]), "code")
    if len(lines) > _SPEC_LINES or "about" in result.record.spec:
        cut = "Its last lines are" if len(lines) > _SPEC_LINES else "The texts under “about” are"
        yield Text(f"{cut} left out here. The whole spec is attached to the PDF, and is in the run's folder.", "note")
    yield Heading("Glossary", "glossary", listed=True)
    terms = sorted(_glossary(context).items(), key=lambda entry: entry[0].casefold())
    yield Facts("Glossary", terms, compact=True, defines=True)


def _without_prose(spec: dict[str, object]) -> dict[str, object]:
    return {key: value for key, value in spec.items() if key != "about"}


def _provenance(context: Context) -> list[tuple[str, str]]:
    result, record = context.result, context.result.record
    hashes = {f"{source.name} ({source.role})": source.sha256 for source in result.data.sources[:12]}
    hashes = hashes or {"Data": result.data.sha256}
    hashes |= {"Spec": record.spec_sha256} | record.code
    hashes |= {f"Model {name}": model.origin.sha256 for name, model in result.models.items() if model.origin.sha256}
    return [
        ("Run", f"{date_text(record.created.date())}, {record.created:%H:%M:%S} UTC, with seed {record.seed}"),
        ("To repeat it", say("{command}, from the run's folder", command=styled(record.command, "code"))),
        ("Versions", ", ".join(f"{name} {version}" for name, version in record.versions.items())),
        ("Split fingerprint", styled(result.method.fingerprint, "code")),
        *((shorten(name, 60), say("SHA-256 {hash}", hash=styled(each, "code"))) for name, each in hashes.items()),
    ]


def _glossary(context: Context) -> dict[str, str]:
    result, model = context.result, context.model
    supervised = result.task != "clustering"
    terms = [
        (
            "Confidence interval",
            "The range in which the true figure is likely to lie. Such ranges hold it 95 times in 100. It "
            "allows for the luck of which rows were tested, not for a changing world.",
            context.measured,
        ),
        (
            "Baseline",
            "A model with no inputs, which always gives the class shares or the mean.",
            BASELINE in result.models,
        ),
        ("Calibration", "Whether things happen as often as their probabilities say.", context.charts.calibration),
        ("Cross-validation", "Scoring each part (fold) of the training data by a model fitted on the rest.", model.cv),
        ("Lift", "How many times more positives a group holds than a random one of its size.", context.charts.gains),
        ("Overfitting", "Learning the training data's accidents, which do not recur.", supervised and model.train),
        (
            "p-value",
            "How often chance alone would give a difference this large. Small is convincing.",
            result.comparisons,
        ),
        (
            "Positive",
            "The class that the model looks for. To flag a row is to predict that class.",
            result.data.positive,
        ),
        ("Slice", "The rows that share a value, such as one region.", model.slices),
        ("Spec", "The file that says what to review, how, and what is required.", True),
        (
            "Stability index",
            "PSI: how far a column's spread of values has moved from a reference.",
            shown_over_time(context),
        ),
        ("Test set", "The rows on which the final figures are measured.", supervised and model.test),
        ("Threshold", "The score at which the model's answer turns from no to yes.", context.charts.sweep),
    ]
    metrics = {info.label: info.description for info in result.metrics.values() if context.measured}
    return {term: meaning for term, meaning, used in terms if used} | metrics
