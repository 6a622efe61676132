"""The signer's decision, the open issues, and what a signature covers."""

from modelreview.core.wording import counted, date_text
from modelreview.report.content.blocks import Blocks, Cell, Column, Facts, SignOff, Table
from modelreview.report.content.context import Context
from modelreview.report.content.gate_words import verdict_text
from modelreview.report.content.rich import say, styled
from modelreview.report.content.words import capital, quote, shorten
from modelreview.result.root import Result

TITLE = "Sign-off"
_DECISIONS = {"approved": "Approved", "conditional": "Approved with conditions", "rejected": "Rejected"}
_SEVERITIES = ("high", "medium", "low", None)


def model_identity(result: Result) -> str:
    """Such as "PD-07, version 2.1"; empty where the spec gives neither."""
    about = result.about
    return ", ".join(
        shorten(part, 60) for part in (about.model_id, about.version and f"version {about.version}") if part
    )


def decision_text(result: Result) -> str:
    """It stands where our advice would; empty where the spec gives none."""
    if not (decision := result.about.decision):
        return ""
    issues = result.about.issues
    return f"{_DECISIONS[decision]}." + f" {counted(len(issues), 'issue is', 'issues are')} open." * bool(issues)


def overdue_text(result: Result) -> str:
    late = [issue for issue in result.about.issues if issue.is_overdue(result.as_of)]
    if not late:
        return ""
    first = "the first " * (len(late) > 1)
    since = date_text(min(issue.due or result.as_of for issue in late))
    return f"{counted(len(late), 'open issue is', 'open issues are')} overdue, {first}since {since}."


def blocks(context: Context) -> Blocks:
    result, about = context.result, context.result.about
    if about.issues:
        yield _issues(result)
    signed = say(
        "This review of {model} as of {day}, on the data {data} under the spec {spec}, with the result: {verdict}.",
        model=f"{identity} ({context.name})"
        if (identity := model_identity(result))
        else f"the model {quote(context.name)}",
        day=date_text(result.as_of),
        data=styled(result.data.sha256[:12], "code"),
        spec=styled(result.record.spec_sha256[:12], "code"),
        verdict=f"{verdict_text(result).lower()} ({result.light})",
    )
    yield Facts("Sign-off", [("What is signed", signed), *[("Decision", decision_text(result))] * bool(about.decision)])
    yield SignOff(about.reviewers or [f"Owner: {about.owner}" if about.owner else "Model owner", "Reviewer"])


def _issues(result: Result) -> Table:
    rows = []
    for issue in sorted(result.about.issues, key=lambda issue: _SEVERITIES.index(issue.severity)):
        due = Cell(date_text(issue.due) if issue.due else "")
        if issue.is_overdue(result.as_of):
            due = Cell("✗ Overdue", note=due.text, tone="fail")
        severity = Cell(capital(issue.severity or ""), tone="strong" * (issue.severity == "high"))
        rows.append([Cell(issue.text), severity, Cell(issue.owner or ""), due])
    columns = [Column("Issue"), Column("Severity", 11), Column("Owner", 19), Column("Due", 20)]
    return Table("Open issues, as the reviewer lists them", columns, rows, most=len(rows), anchor="issues")
