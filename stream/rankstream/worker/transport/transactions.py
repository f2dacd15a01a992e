"""Writing to a partition without giving its readers anything to read."""

from aiokafka import AIOKafkaProducer, TopicPartition


def enlist(producer: AIOKafkaProducer, partition: TopicPartition) -> None:
    """Add a partition to the open transaction, so that the commit appends a marker to it."""
    producer._txn_manager.maybe_add_partition_to_txn(partition)
