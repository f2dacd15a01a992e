"""Connections to the cluster, all made with the same options."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import Any

from aiokafka import AIOKafkaClient, AIOKafkaConsumer, AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaConnectionError, KafkaError

from rankstream.errors import RankstreamError
from rankstream.kafka.credentials import credentials
from rankstream.kafka.reaching import reach
from rankstream.settings import Kafka

BATCH_BYTES = 1_000_000  # under a broker's default limit, whoever made the topic
MESSAGE_BYTES = 2 << 20  # the limit on our own topics: room for the largest event, and for the largest leaderboard
_REQUEST_SECONDS = 30

# Without a handler, aiokafka's own account of a failure would be printed before ours.
logging.getLogger("aiokafka").addHandler(logging.NullHandler())


def connection(kafka: Kafka) -> dict[str, Any]:
    return {
        "bootstrap_servers": kafka.brokers,
        "client_id": "rankstream",
        "request_timeout_ms": _REQUEST_SECONDS * 1000,
        **credentials(kafka),
    }


def producer(kafka: Kafka, transactional_id: str | None = None) -> AIOKafkaProducer:
    return AIOKafkaProducer(
        **connection(kafka),
        enable_idempotence=True,
        transactional_id=transactional_id,
        max_batch_size=BATCH_BYTES,
        max_request_size=MESSAGE_BYTES,
    )


def reader(kafka: Kafka, **options: Any) -> AIOKafkaConsumer:
    """A consumer outside any group, which sees only what is committed."""
    defaults = {"isolation_level": "read_committed", "auto_offset_reset": "earliest", "fetch_max_wait_ms": 50}
    return AIOKafkaConsumer(**connection(kafka), enable_auto_commit=False, **defaults | options)


def admin(kafka: Kafka) -> AIOKafkaAdminClient:
    return AIOKafkaAdminClient(**connection(kafka))


class Asker(AIOKafkaClient):  # type: ignore[misc]
    """For requests that the admin client does not offer."""

    def __init__(self, kafka: Kafka) -> None:
        super().__init__(**connection(kafka))

    start, stop = AIOKafkaClient.bootstrap, AIOKafkaClient.close

    async def ask(self, request: Any) -> Any:
        return await answer(lambda: self.send(self.get_random_node(), request))


async def answer(request: Callable[..., Awaitable[Any]], *arguments: Any) -> Any:
    """An admin client asks one broker at random, and a cluster goes on listing a dead one for some seconds."""
    deadline = time.monotonic() + _REQUEST_SECONDS
    while True:
        try:
            return await request(*arguments)
        except KafkaError as error:
            if not error.retriable or time.monotonic() > deadline:
                raise
        await asyncio.sleep(0.05)


@asynccontextmanager
async def connected(kafka: Kafka, client: Any) -> AsyncIterator[Any]:
    """Start a client and close it afterwards, with Kafka's errors as ours."""
    try:
        await client.start()
        yield client
    except KafkaConnectionError:
        await reach(kafka)
        raise RankstreamError(f"no Kafka broker answers at {kafka.brokers}; set --brokers or kafka.brokers") from None
    except KafkaError as error:
        raise RankstreamError(f"Kafka at {kafka.brokers}: {error}") from error
    finally:
        await (client.close() if isinstance(client, AIOKafkaAdminClient) else client.stop())
