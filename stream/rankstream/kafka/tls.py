"""Whom to trust, and which certificate to show."""

import ssl

from rankstream.errors import BadInput
from rankstream.settings import Kafka


def tls_context(kafka: Kafka) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=kafka.ssl_ca_location)
    except OSError as error:
        cause = "expected certificates in PEM" if isinstance(error, ssl.SSLError) else error.strerror
        raise BadInput(f"kafka.ssl_ca_location: {kafka.ssl_ca_location}: {cause}") from None
    context.check_hostname = kafka.ssl_endpoint_identification_algorithm == "https"
    if certificate := kafka.ssl_certificate_location:
        key = kafka.ssl_key_location or certificate
        try:
            # Given no password at all, OpenSSL would ask for one on the terminal.
            context.load_cert_chain(certificate, key, kafka.secret("ssl_key_password") or "")
        except OSError as error:
            mismatch = "expected a certificate and its own key in PEM, and the right kafka.ssl_key_password"
            cause = mismatch if isinstance(error, ssl.SSLError) else error.strerror
            raise BadInput(f"cannot load the certificate {certificate} with the key in {key}: {cause}") from None
    return context
