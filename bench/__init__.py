"""The race on a real Kafka: rankstream beside Kafka Streams, Quix Streams and Faust. Run `python -m bench.race`."""
