"""Digital signatures on a PDF, through pyHanko. Nothing here uses the network."""

import io
import logging
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from asn1crypto.cms import ContentInfo
from pyhanko.keys import load_certs_from_pemder
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign import PdfSignatureMetadata, SimpleSigner, sign_pdf
from pyhanko.sign.diff_analysis import ModificationLevel
from pyhanko.sign.fields import SigSeedSubFilter
from pyhanko.sign.validation import SignatureCoverageLevel, validate_pdf_signature
from pyhanko.sign.validation.settings import KeyUsageConstraints
from pyhanko_certvalidator import ValidationContext

from modelreview.core.errors import InputError, Problem

# They log a traceback for each fault that is told here in a line.
for _library in ("pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).addHandler(logging.NullHandler())

_MAY_SIGN = KeyUsageConstraints(key_usage={"non_repudiation", "digital_signature"})


@dataclass(frozen=True)
class Signature:
    signer: str
    claimed_time: datetime | None  # by the signer's own clock
    damage: str | None  # why it no longer vouches for the document
    trusted: bool


def signed(pdf: bytes, key: Path, passphrase: str, reason: str | None) -> bytes:
    """The PDF with one more signature, appended so that earlier ones still hold."""
    signer = SimpleSigner.load_pkcs12(key, passphrase=passphrase.encode() or None)
    if signer is None:
        message = (
            f"{key} cannot be opened. Check the path and the passphrase, and that it is a PKCS#12 file with a key."
        )
        raise InputError(Problem(message, place="--key"))
    certificate = signer.signing_cert
    assert certificate is not None
    if not certificate.not_valid_before <= datetime.now().astimezone() <= certificate.not_valid_after:
        span = f"from {certificate.not_valid_before:%Y-%m-%d} to {certificate.not_valid_after:%Y-%m-%d}"
        raise InputError(Problem(f"its certificate is valid only {span}. Use a current one.", place="--key"))
    writer = IncrementalPdfFileWriter(io.BytesIO(pdf))
    field = f"Signature {len(writer.prev.embedded_signatures) + 1}"
    about = PdfSignatureMetadata(field, reason=reason, subfilter=SigSeedSubFilter.PADES, md_algorithm="sha256")
    return bytes(sign_pdf(writer, about, signer).getbuffer())


def read_roots(paths: list[Path]) -> list[Any]:
    try:
        roots = list(load_certs_from_pemder(paths))
        if all(root.subject.human_friendly for root in roots) and roots:
            return roots
    except (OSError, ValueError, TypeError):
        pass
    raise InputError(Problem("expected a certificate's file, in PEM or DER form. Check the path.", place="--root"))


def signatures(pdf: bytes, roots: list[Any]) -> list[Signature]:
    """Oldest first. Raises ValueError if the file is too damaged to tell."""
    try:
        embedded = PdfFileReader(io.BytesIO(pdf)).embedded_regular_signatures
        return [_checked(signature, roots, last=signature is embedded[-1]) for signature in embedded]
    except Exception as error:  # a changed byte can trip any part of the PDF and certificate parsers
        raise ValueError(f"it cannot be read as a signed PDF ({type(error).__name__})") from error


def _checked(signature: Any, roots: list[Any], *, last: bool) -> Signature:
    context = ValidationContext(trust_roots=roots, allow_fetching=False)
    status = validate_pdf_signature(signature, context, key_usage_settings=_MAY_SIGN)
    # The room that is left after a signature is the one part of the file that it does not cover.
    padding = signature.pkcs7_content[len(ContentInfo.load(signature.pkcs7_content).dump()) :]
    only_signed_since = (
        status.modification_level is not None and status.modification_level < ModificationLevel.ANNOTATIONS
    )
    damage = None
    if not status.intact or not status.valid or any(padding):
        damage = "the file was changed"
    elif not (status.coverage == SignatureCoverageLevel.ENTIRE_FILE if last else only_signed_since):
        damage = "something was added to the file afterwards"
    subject = status.signing_cert.subject
    name = subject.native.get("common_name") or subject.human_friendly
    return Signature(str(name), status.signer_reported_dt, damage, status.trusted)
