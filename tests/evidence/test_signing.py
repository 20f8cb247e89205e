from pathlib import Path

import pytest
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.sign.validation import validate_pdf_signature
from pyhanko_certvalidator import ValidationContext

from tests.certificates import write_certificate


def test_a_signed_copy_holds_the_pack_unchanged(pack, run, monkeypatch):
    write_certificate(Path("firm.p12"), b"secret")
    monkeypatch.setenv("REPORTGEN_PASSWORD", "wrong")
    assert "Check the file and the password" in run("sign pack --certificate firm.p12 --out signed.pdf", 2)
    monkeypatch.setenv("REPORTGEN_PASSWORD", "secret")
    run("sign pack --certificate firm.p12 --out signed.pdf")
    run("verify pack")
    assert Path("signed.pdf").read_bytes().startswith((pack / "pack.pdf").read_bytes())
    with Path("signed.pdf").open("rb") as file:
        (signature,) = PdfFileReader(file).embedded_signatures
        assert validate_pdf_signature(signature, ValidationContext([signature.signer_cert])).bottom_line


@pytest.mark.parametrize(("days_ago", "message"), [(3, "expired on"), (-3, "is not valid until")])
def test_a_certificate_that_is_out_of_date_signs_nothing(pack, run, monkeypatch, days_ago, message):
    write_certificate(Path("firm.p12"), b"secret", days_ago)
    monkeypatch.setenv("REPORTGEN_PASSWORD", "secret")
    assert message in run("sign pack --certificate firm.p12 --out signed.pdf", 2)
    assert not Path("signed.pdf").exists()
