"""A real Apache Kafka on this machine, for tests and benchmarks. It needs Java 17 and Maven, and no Docker."""
