"""Kafka as both the worker and the commands use it: topics, connections, writing and reading."""
