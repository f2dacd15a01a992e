"""Two steps of a transaction that aiokafka lacks, or explains badly."""

from aiokafka import AIOKafkaProducer, TopicPartition
from aiokafka.errors import KafkaError, UnknownError

from rankstream.errors import RankstreamError


def enlist(producer: AIOKafkaProducer, partition: TopicPartition) -> None:
    """Add a partition to the open transaction, so that the commit appends a marker to it."""
    producer._txn_manager.maybe_add_partition_to_txn(partition)


async def commit(producer: AIOKafkaProducer) -> None:
    try:
        await producer.commit_transaction()
    except KafkaError as error:
        if not isinstance(error.__cause__, UnknownError):
            raise
        # Kafka 4.4 throws on a commit that arrives while it is raising the next owner's fence.
        raise RankstreamError(
            "Kafka gave no cause for a failed commit, as when another worker has taken over a shard at that very moment"
        ) from None
