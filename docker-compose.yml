# A broker, a worker and a simulated feed, for trying rankstream on one machine: docker compose up --build
# The broker is then at localhost:9092 and the page at http://localhost:8080. Both ports are open to this machine alone.
x-rankstream: &rankstream
  build:
    context: .
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  depends_on:
    kafka:
      condition: service_healthy

services:
  kafka:
    image: apache/kafka:4.1.0
    ports: ["127.0.0.1:9092:9092"]
    volumes: ["kafka:/var/lib/kafka/data"]
    environment:
      KAFKA_NODE_ID: 1
      KAFKA_PROCESS_ROLES: broker,controller
      KAFKA_LOG_DIRS: /var/lib/kafka/data
      KAFKA_LISTENERS: INSIDE://:19092,OUTSIDE://:9092,CONTROLLER://:9093
      KAFKA_ADVERTISED_LISTENERS: INSIDE://kafka:19092,OUTSIDE://localhost:9092
      KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: INSIDE:PLAINTEXT,OUTSIDE:PLAINTEXT,CONTROLLER:PLAINTEXT
      KAFKA_INTER_BROKER_LISTENER_NAME: INSIDE
      KAFKA_CONTROLLER_LISTENER_NAMES: CONTROLLER
      KAFKA_CONTROLLER_QUORUM_VOTERS: 1@kafka:9093
      KAFKA_OFFSETS_TOPIC_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_REPLICATION_FACTOR: 1
      KAFKA_TRANSACTION_STATE_LOG_MIN_ISR: 1
      KAFKA_GROUP_INITIAL_REBALANCE_DELAY_MS: 0
    healthcheck:
      test: /opt/kafka/bin/kafka-topics.sh --bootstrap-server kafka:19092 --list
      interval: 5s
      timeout: 20s
      retries: 20

  worker:
    <<: *rankstream
    command: worker --brokers kafka:19092
    stop_grace_period: 30s
    ports: ["127.0.0.1:8080:8080"]
    environment:
      # Inside a container it must listen on every address. With no write token, it takes no events over HTTP.
      RANKSTREAM_HTTP__HOST: 0.0.0.0
      RANKSTREAM_HTTP__PUBLIC_READS: "true"

  feed:
    <<: *rankstream
    command: demo --brokers kafka:19092

volumes:
  kafka:
