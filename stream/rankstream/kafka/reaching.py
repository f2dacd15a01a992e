"""Why the cluster cannot be reached. aiokafka's clients say "Unable to bootstrap" whatever the cause."""

import asyncio
import ssl
from collections.abc import Iterable
from typing import Any

from aiokafka import errors
from aiokafka.conn import collect_hosts, create_conn
from aiokafka.protocol.metadata import MetadataRequest

from rankstream.errors import BadInput, RankstreamError
from rankstream.kafka.credentials import credentials
from rankstream.kafka.tokens import NoToken
from rankstream.settings import Kafka

_PATIENCE = 10  # seconds
_WRONG_HOST = (62, 64)  # OpenSSL's codes for a certificate of another name, and of another address

Address = tuple[str, int]


class _Silent(RankstreamError):
    """Nothing answers, which says less than any refusal."""


async def reach(kafka: Kafka) -> None:
    """Raise with the cause unless one of the given brokers lets us in, and then one of those that it advertises."""
    try:
        given = [(host, port) for host, port, _ in collect_hosts(kafka.brokers, randomize=False)]
        if not all(host and port < 1 << 16 and host.encode("idna") for host, port in given):
            raise ValueError
    except ValueError:
        raise BadInput(f"kafka.brokers is {kafka.brokers!r}; expected HOST:PORT, or several with commas") from None
    try:
        advertised = await _any_of(kafka, given)
    except _Silent as cause:
        raise RankstreamError(
            f"no Kafka broker answers at {kafka.brokers} ({cause}); set --brokers or kafka.brokers"
        ) from None
    try:
        if advertised and not set(advertised) <= set(given):
            await _any_of(kafka, advertised)
    except _Silent as cause:
        addresses = ",".join(f"{host}:{port}" for host, port in advertised)
        raise RankstreamError(
            f"Kafka at {kafka.brokers} sends its clients to {addresses}, where no broker answers ({cause}); "
            "check its advertised.listeners"
        ) from None


async def _any_of(kafka: Kafka, addresses: Iterable[Address]) -> list[Address]:
    options = credentials(kafka)
    visits = [asyncio.create_task(_visit(kafka, options, *address)) for address in addresses]
    failures = []
    try:
        for visit in asyncio.as_completed(visits):
            try:
                return await visit
            except RankstreamError as failure:
                failures.append(failure)
        raise min(failures, key=lambda failure: isinstance(failure, _Silent))
    finally:
        for each in visits:
            each.cancel()
        await asyncio.gather(*visits, return_exceptions=True)


async def _visit(kafka: Kafka, options: dict[str, Any], host: str, port: int) -> list[Address]:
    """The addresses that this broker advertises."""
    connection = None
    try:
        async with asyncio.timeout(_PATIENCE):
            connection = await create_conn(host, port, client_id="rankstream", **options)
            if not (brokers := (await connection.send(MetadataRequest([]))).brokers):
                # After refusing a token, a broker gives one empty answer before it hangs up.
                await connection.send(MetadataRequest([]))
            return [(name, number) for _, name, number, *_ in brokers]
    except NoToken as error:
        raise RankstreamError(str(error)) from None
    except TimeoutError:
        raise _Silent(f"nothing came in {_PATIENCE} s") from None
    except (OSError, errors.KafkaError) as error:
        if connection:
            cause = _dismissal(kafka)
        elif not (cause := _refusal(kafka, error)):
            if not isinstance(error, errors.KafkaError | ssl.SSLError | ConnectionResetError):
                raise _Silent("connection refused" if isinstance(error, ConnectionError) else error) from None
            cause = await _mismatch(kafka, host, port)
        raise RankstreamError(f"Kafka at {host}:{port} {cause}") from None
    finally:
        if connection:
            connection.close()


def _refusal(kafka: Kafka, error: BaseException) -> str:
    """The cause, where the error holds one."""
    match error.__cause__ if isinstance(error.__cause__, ssl.SSLError) else error:
        case ssl.SSLCertVerificationError(verify_code=code, verify_message=message):
            cure = "use a name that it holds" if code in _WRONG_HOST else "check kafka.ssl_ca_location"
            return f"has a certificate that cannot be trusted ({message.rstrip('.')}); {cure}"
        case ssl.SSLError(reason=str(reason)) if "ALERT" in reason:
            return f"{_unwelcome(kafka)} ({reason})"
        case errors.UnsupportedSaslMechanismError():
            return f"does not offer {kafka.sasl_mechanism}; check kafka.sasl_mechanism"
        case errors.IllegalSaslStateError():
            return f"does not use SASL, but kafka.security_protocol is {kafka.security_protocol}"
        case errors.SaslAuthenticationFailed():
            return _dismissal(kafka)
    return ""


def _dismissal(kafka: Kafka) -> str:
    """Why a broker that has understood us will not go on. aiokafka takes a token's refusal for a success."""
    match kafka.sasl_mechanism:
        case None:
            return f"wants a login; set kafka.security_protocol to SASL_{kafka.security_protocol}"
        case "OAUTHBEARER":
            return "refuses the OAuth token; check its expiry, issuer and audience"
        case "AWS_MSK_IAM":
            return "refuses the AWS identity; check kafka.sasl_aws_region and the right kafka-cluster:Connect"
    return f"refuses the user {kafka.sasl_username} or its password ({kafka.sasl_mechanism})"


def _unwelcome(kafka: Kafka) -> str:
    if kafka.ssl_certificate_location:
        return f"ends the TLS connection, as when it refuses the client certificate {kafka.ssl_certificate_location}"
    return "ends the TLS connection, as when it wants a client certificate; set kafka.ssl_certificate_location"


async def _mismatch(kafka: Kafka, host: str, port: int) -> str:
    """Why a broker hangs up without a word."""
    protocol = kafka.security_protocol
    if await _speaks_tls(host, port):
        return _unwelcome(kafka) if kafka.uses_tls else f"expects TLS, but kafka.security_protocol is {protocol}"
    if kafka.uses_tls:
        return f"does not use TLS, but kafka.security_protocol is {protocol}"
    return "hangs up; check that this is a broker's port"


async def _speaks_tls(host: str, port: int) -> bool:
    try:
        async with asyncio.timeout(_PATIENCE):
            # It trusts nobody, so the handshake ends at the server's certificate.
            await asyncio.open_connection(host, port, ssl=ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    except OSError as error:
        return isinstance(error, ssl.SSLCertVerificationError)
    return True
