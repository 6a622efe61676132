"""Signing with keys that the test makes, under an authority of its own."""

import shutil
import subprocess
import sys
from datetime import UTC, datetime, timedelta

import pytest
from commands import call, contents, run, write_review
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12
from helpers import program

PASSPHRASE = "a long phrase, é"


def certify(name, issuer=None, days=30):
    key, subject = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string(f"CN={name}")
    signer, above = (issuer[0], issuer[1].subject) if issuer else (key, subject)
    now = datetime.now(UTC)
    usage = x509.KeyUsage(True, False, False, False, False, issuer is None, False, False, False)
    certificate = (
        x509.CertificateBuilder(above, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=9))
        .not_valid_after(now + timedelta(days=days))
        .add_extension(x509.BasicConstraints(issuer is None, None), critical=True)
        .add_extension(usage, critical=True)
    )
    return key, certificate.sign(signer, hashes.SHA256())


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    """A run, keys and roots, and the run's PDF as signed by one person and then by another."""
    folder = tmp_path_factory.mktemp("signing")
    root, locked = certify("Test authority"), serialization.BestAvailableEncryption(PASSPHRASE.encode())
    for name, authority in (("root", root), ("other", certify("Other authority"))):
        (folder / f"{name}.pem").write_bytes(authority[1].public_bytes(serialization.Encoding.PEM))
    for name, days in (("Validator", 30), ("Owner", 30), ("Expired", -1)):
        keys = pkcs12.serialize_key_and_certificates(None, *certify(name, root, days), None, locked)
        (folder / f"{name}.p12").write_bytes(keys)
    *_, made = run(write_review(folder, "report: {sections: [checks]}\n"), "--format", "pdf")
    before = contents(made)
    assert sign(folder, made, "Validator", "once.pdf").returncode == 0
    assert sign(folder, folder / "once.pdf", "Owner", "twice.pdf").returncode == 0
    assert contents(made) == before
    shutil.copytree(made, folder / "run")
    return folder


def sign(desk, source, who, output, passphrase=PASSPHRASE):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MODELREVIEW_PASSPHRASE", passphrase)
        done = call("sign", source, "--key", desk / f"{who}.p12", "--output", desk / output, "--debug")
    assert passphrase not in done.stdout + done.stderr
    return done


def verify(desk, name, root="root"):
    return call("verify", desk / name, "--root", desk / f"{root}.pem")


def test_both_signatures_hold_under_their_own_root_alone(desk):
    done = verify(desk, "twice.pdf")
    assert (done.returncode, "Signed by Validator" in done.stdout, "Signed by Owner" in done.stdout) == (0, True, True)
    assert verify(desk, "twice.pdf", "other").returncode == 1
    assert verify(desk, "run/report.pdf").returncode == 1
    assert PASSPHRASE.encode() not in (desk / "twice.pdf").read_bytes()


def test_the_signing_library_loads_without_a_warning():
    assert subprocess.run([sys.executable, "-c", "import modelreview.runner.sign"], capture_output=True).stderr == b""


def test_other_programs_accept_the_signed_file(desk):
    told = subprocess.run(
        [program("pdfsig"), "-nocert", desk / "twice.pdf"], capture_output=True, text=True, check=False
    )
    assert told.stdout.count("Signature is Valid") == 2
    told = subprocess.run(
        [program("verapdf"), "--format", "text", desk / "twice.pdf"], capture_output=True, check=False
    )
    assert told.stdout.startswith(b"PASS")


def test_one_changed_or_added_byte_fails(desk):
    pdf = (desk / "twice.pdf").read_bytes()
    in_padding = pdf.rindex(b"0000>")
    changed = [pdf[:at] + bytes([pdf[at] ^ 1]) + pdf[at + 1 :] for at in (7, len(pdf) // 2, in_padding, len(pdf) - 9)]
    for content in (*changed, pdf + b"\n"):
        (desk / "changed.pdf").write_bytes(content)
        assert verify(desk, "changed.pdf").returncode == 1
    assert sign(desk, desk / "changed.pdf", "Owner", "thrice.pdf").returncode == 2


def test_what_cannot_be_signed_is_refused(desk):
    damaged = shutil.copytree(desk / "run", desk / "damaged")
    (damaged / "spec.yaml").write_text("changed")
    refusals = {
        "spec.yaml was changed": sign(desk, damaged, "Owner", "new.pdf"),
        "passphrase": sign(desk, desk / "run", "Owner", "new.pdf", "another phrase"),
        "valid only": sign(desk, desk / "run", "Expired", "new.pdf"),
        "never overwritten": sign(desk, desk / "run", "Owner", "once.pdf"),
        "inside a run": sign(desk, desk / "run", "Owner", "run/new.pdf"),
    }
    assert {told: (done.returncode, told in done.stderr) for told, done in refusals.items()} == dict.fromkeys(
        refusals, (2, True)
    )
    assert not (desk / "new.pdf").exists()
