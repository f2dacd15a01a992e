"""The fault test: real workers on three real brokers, killed, frozen and scaled while events keep coming."""
