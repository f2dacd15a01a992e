"""Kafka's ACLs, and checking them beforehand: a client that lacks one may wait for ever without a word."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from aiokafka import errors
from aiokafka.protocol.coordination import FindCoordinatorRequest

from rankstream.errors import RankstreamError
from rankstream.kafka.clients import Asker, connected
from rankstream.kafka.operations import TopicOperations
from rankstream.kafka.reaching import reach
from rankstream.settings import Kafka

_BITS = {"Read": 3, "Write": 4, "Describe": 8, "DescribeConfigs": 10}
_UNTOLD = -(1 << 31)


class Right(NamedTuple):
    kind: Literal["topic", "group", "transactional-id"]
    name: str  # of transactional ids, the prefix before a shard's number
    operations: tuple[str, ...]

    def flags(self) -> str:
        """As kafka-acls.sh takes it."""
        pattern = " --resource-pattern-type prefixed" if self.kind == "transactional-id" else ""
        return f"--{self.kind} {self.name}{pattern} {' '.join(f'--operation {each}' for each in self.operations)}"

    def __str__(self) -> str:
        resource = f"transactional ids {self.name}*" if self.kind == "transactional-id" else f"{self.kind} {self.name}"
        return f"{' and '.join(self.operations)} on the {resource}"


async def require(kafka: Kafka, rights: Sequence[Right]) -> list[str]:
    """Raise unless the cluster can be reached and grants these. Returns those of the topics that do not exist."""
    await reach(kafka)
    async with connected(kafka, Asker(kafka)) as client:
        topics = await _topics(client, [right.name for right in rights if right.kind == "topic"])
        lacking = [
            _lacking(right, topics[right.name]) if right.kind == "topic" else await _hidden(client, right)
            for right in rights
        ]
    if denied := [str(right) for right in lacking if right]:
        raise RankstreamError(f"Kafka denies {', '.join(denied)}; `rankstream topics` lists the ACLs needed")
    return [name for name, topic in topics.items() if topic["error_code"] == errors.UnknownTopicOrPartitionError.errno]


async def _topics(client: Asker, names: list[str]) -> dict[str, dict[str, Any]]:
    try:
        response = await client.ask(TopicOperations(names))
    except NotImplementedError:
        raise RankstreamError("the brokers are older than Kafka 2.3, which rankstream needs") from None
    return {topic["name"]: topic for topic in response.to_object()["topics"]}


def _lacking(right: Right, topic: dict[str, Any]) -> Right | None:
    if topic["error_code"] == errors.TopicAuthorizationFailedError.errno:
        return right
    if topic["error_code"] or topic["operations"] == _UNTOLD:
        return None
    operations = tuple(each for each in right.operations if not topic["operations"] >> _BITS[each] & 1)
    return right._replace(operations=operations) if operations else None


async def _hidden(client: Asker, right: Right) -> Right | None:
    """A broker names a coordinator to whoever has any right. Having the wrong one fails at its first use."""
    key = (right.name, 0) if right.kind == "group" else (f"{right.name}0", 1)
    error = errors.for_code((await client.ask(FindCoordinatorRequest(*key))).error_code)
    # Rights are checked first, so any other error, such as a new cluster's lack of coordinators, is a yes.
    return right if error in (errors.GroupAuthorizationFailedError, errors.TransactionalIdAuthorizationFailed) else None
