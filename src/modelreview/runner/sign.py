"""Signing a run's PDF, and checking the signatures on a copy. The run itself is never changed."""

import warnings
from collections.abc import Callable
from pathlib import Path

from modelreview.core.documents import FORMATS
from modelreview.core.errors import InputError, Problem, import_extra
from modelreview.core.wording import listing
from modelreview.runner.history import find_run
from modelreview.store.manifest import altered_files
from modelreview.store.runs import is_run

import_extra("pyhanko", "sign")

# pyHanko's imports set off notices of deprecation, about which a signer can do nothing.
with warnings.catch_warnings(action="ignore"):
    from modelreview.store.signatures import Signature, read_roots, signatures, signed


def sign_report(source: Path, key: Path, output: Path, passphrase: Callable[[], str], reason: str | None) -> None:
    """`source` is a run, or a PDF such as another signer's copy."""
    if output.exists():
        message = f"{output} exists, and is never overwritten. To add a signature to it, give it in place of the run."
        raise InputError(Problem(message, place="--output"))
    if any(map(is_run, output.resolve().parents)):
        raise InputError(
            Problem(f"{output} is inside a run, which is never changed. Choose another.", place="--output")
        )
    pdf = _intact_pdf(source)
    content = signed(pdf, key, passphrase(), reason)
    output.parent.mkdir(parents=True, exist_ok=True)
    with output.open("xb") as file:
        file.write(content)


def _intact_pdf(source: Path) -> bytes:
    is_pdf = source.suffix.lower() == ".pdf" and source.is_file()
    path = source if is_pdf else find_run(source) / FORMATS["pdf"].file
    if (not is_pdf or is_run(path.parent)) and (altered := altered_files(path.parent)):
        faults = listing(f"{name} {fault}" for name, fault in altered.items())
        raise InputError(Problem(f"the run {path.parent} is damaged: {faults}. Restore it, or run the review again."))
    if not path.is_file():
        raise InputError(Problem(f"{source} has no PDF. Make one with 'modelreview render', and sign that file."))
    pdf = path.read_bytes()
    try:
        damage = next((signature.damage for signature in signatures(pdf, []) if signature.damage), None)
    except ValueError as error:
        damage = str(error)
    if damage:
        raise InputError(Problem(f"{path} cannot be signed, as {damage}. Get an intact copy."))
    return pdf


def verify_signatures(path: Path, roots: list[Path]) -> tuple[list[Signature], list[str]]:
    """The signatures, and each reason why they do not hold."""
    if not path.is_file():
        raise InputError(Problem(f"there is no file {path}. Give the signed PDF."))
    if not roots:
        raise InputError(Problem("a signature says little until it is known whose it is. Add --root CERTIFICATE.pem."))
    trusted = read_roots(roots)
    try:
        found = signatures(path.read_bytes(), trusted)
    except ValueError as error:
        return [], [str(error)]
    untrusted = "the certificate does not chain to the root, or is not valid for signing today"
    faults = [f"{item.signer}: {item.damage or untrusted}" for item in found if item.damage or not item.trusted]
    return found, faults if found else ["it has no signature"]
