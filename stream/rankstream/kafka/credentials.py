"""The security settings as aiokafka takes them."""

import logging
from typing import Any

from rankstream.kafka.tls import tls_context
from rankstream.kafka.tokens import tokens
from rankstream.settings import Kafka

# At the debug level it prints each request, and so each password and token.
logging.getLogger("aiokafka.conn").setLevel(logging.ERROR)


def credentials(kafka: Kafka) -> dict[str, Any]:
    options: dict[str, Any] = {"security_protocol": kafka.security_protocol}
    if kafka.uses_tls:
        options["ssl_context"] = tls_context(kafka)
    if kafka.sasl_mechanism in ("OAUTHBEARER", "AWS_MSK_IAM"):
        options |= {"sasl_mechanism": "OAUTHBEARER", "sasl_oauth_token_provider": tokens(kafka)}
    elif kafka.sasl_mechanism:
        options |= {
            "sasl_mechanism": kafka.sasl_mechanism,
            "sasl_plain_username": kafka.sasl_username,
            "sasl_plain_password": kafka.secret("sasl_password"),
        }
    return options
