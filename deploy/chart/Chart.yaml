apiVersion: v2
name: rankstream
description: Workers that turn matches and reviews on Kafka into ratings and leaderboards
version: 0.1.0
