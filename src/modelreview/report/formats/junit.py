"""junit.xml: each gate and each check as a test case. It has a failure exactly when the verdict is fail."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from modelreview.report.content.gate_words import gate_text, rule_text
from modelreview.report.content.words import printable
from modelreview.report.job import Job


def write(job: Job, path: Path) -> None:
    result, front = job.result, job.report.front
    root = Element("testsuites", name=result.title)
    suite = SubElement(root, "testsuite", name=result.title, timestamp=f"{result.record.created:%Y-%m-%dT%H:%M:%S}")
    properties = SubElement(suite, "properties")
    for name, value in (("verdict", result.verdict), ("light", front.light)):
        SubElement(properties, "property", name=name, value=value)
    for gate in result.gates:
        case = SubElement(suite, "testcase", classname="gates", name=rule_text(gate, result.metrics))
        tag = {"fail": "failure", "skipped": "skipped", "pass": "system-out"}[gate.status]
        _tell(case, tag, gate_text(gate, result.metrics))
    for check in result.checks:
        case = SubElement(suite, "testcase", classname="checks", name=check.code)
        found = [finding for finding in result.findings if finding.code == check.code]
        fails = result.verdict == "fail" and any(f.severity == "critical" and f.waived is None for f in found)
        if found:
            told = (f"{'waived' if f.waived else f.severity}: {f.headline} {f.message}" for f in found)
            _tell(case, "failure" if fails else "system-out", "\n".join(told))
        elif check.status == "incomplete":
            _tell(case, "skipped", " ".join(check.untested))
        elif check.status == "not_applicable":
            _tell(case, "skipped", check.reason or "it does not apply")
    _tell(suite, "system-out", f"{front.light.title()}: {front.banner.headline}. {front.banner.detail}")
    totals = {"tests": ".//testcase", "failures": ".//failure", "errors": ".//error", "skipped": ".//skipped"}
    for element in (root, suite):
        element.attrib.update({name: str(len(suite.findall(where))) for name, where in totals.items()})
    indent(root)
    text = f'<?xml version="1.0" encoding="UTF-8"?>\n{printable(tostring(root, encoding="unicode"))}\n'
    path.write_bytes(text.encode())


def _tell(case: Element, tag: str, text: str) -> None:
    SubElement(case, tag, {} if tag == "system-out" else {"message": text}).text = text
