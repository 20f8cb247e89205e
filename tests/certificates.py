from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import pkcs12


def write_certificate(path, password, days_ago=0):
    """A self-signed PKCS#12 file, valid for a day either side of `days_ago`."""
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=Example Insurer")
    now, day = datetime.now(UTC) - timedelta(days_ago), timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(x509.KeyUsage(True, True, *[False] * 7), True).sign(key, hashes.SHA256())
    encryption = serialization.BestAvailableEncryption(password)
    path.write_bytes(pkcs12.serialize_key_and_certificates(b"firm", key, certificate, None, encryption))
