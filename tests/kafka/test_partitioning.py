from aiokafka.partitioner import DefaultPartitioner
from hypothesis import given
from hypothesis import strategies as st

from rankstream.kafka.partitioning import partitions_of


@given(st.lists(st.binary(max_size=40), max_size=20), st.integers(1, 1000))
def test_a_key_goes_where_aiokafkas_port_of_the_java_partitioner_sends_it(keys, count):
    every = list(range(count))
    assert partitions_of(keys, count).tolist() == [DefaultPartitioner()(key, every, every) for key in keys]
