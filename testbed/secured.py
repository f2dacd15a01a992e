"""A broker as a company runs it: TLS, SASL and ACLs, with certificates from an authority of its own."""

import base64
import json
import shlex
import time
from collections.abc import Iterable
from pathlib import Path

import trustme
from confluent_kafka import admin as acl
from cryptography.hazmat.primitives import serialization

from testbed.clients import admin
from testbed.cluster import HOST, Cluster, free_ports
from testbed.waiting import until

_SECURITY = "org.apache.kafka.common.security"
_PROTOCOLS = {"SASL": "SASL_SSL", "TLS": "SSL", "MUTUAL": "SSL", "CLEAR": "SASL_PLAINTEXT", "ASTRAY": "PLAINTEXT"}
_KINDS = {
    "--topic": acl.ResourceType.TOPIC,
    "--group": acl.ResourceType.GROUP,
    "--transactional-id": acl.ResourceType.TRANSACTIONAL_ID,
}


class SecuredCluster(Cluster):
    """`brokers` is a plaintext listener on which everything is allowed, and `addresses` has the others.

    ASTRAY advertises a port on which nothing listens. `plain` gives the passwords of SASL PLAIN's users.
    """

    def __init__(self, files: Path, plain: dict[str, str]) -> None:
        super().__init__()
        self._files, self._authority = files, trustme.CA()
        self.ca = files / "ca.pem"
        self._authority.cert_pem.write_to_path(self.ca)
        *ports, unused = free_ports(len(_PROTOCOLS) + 1)
        self.addresses = {name: f"{HOST}:{port}" for name, port in zip(_PROTOCOLS, ports, strict=True)}
        listeners = {"PLAINTEXT": self.brokers, "CONTROLLER": self._controllers[1]} | self.addresses
        protocols = {"PLAINTEXT": "PLAINTEXT", "CONTROLLER": "PLAINTEXT"} | _PROTOCOLS
        users = " ".join(f'user_{name}="{password}"' for name, password in plain.items())
        scram = f"{_SECURITY}.scram.ScramLoginModule required;"
        self._properties = {
            "listeners": _joined(listeners, "://"),
            "advertised.listeners": _joined(listeners | {"ASTRAY": f"{HOST}:{unused}"}, "://"),
            "listener.security.protocol.map": _joined(protocols, ":"),
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": self.certificate("broker"),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.ca,
            "ssl.principal.mapping.rules": "RULE:^.*CN=([^,]*).*$/$1/,DEFAULT",
            "listener.name.mutual.ssl.client.auth": "required",
            "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512,OAUTHBEARER",
            "listener.name.sasl.plain.sasl.jaas.config": f"{_SECURITY}.plain.PlainLoginModule required {users};",
            "listener.name.sasl.scram-sha-512.sasl.jaas.config": scram,
            "listener.name.sasl.oauthbearer.sasl.jaas.config": (
                f'{_SECURITY}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'
            ),
            "listener.name.clear.sasl.enabled.mechanisms": "SCRAM-SHA-256",
            "listener.name.clear.scram-sha-256.sasl.jaas.config": scram,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
        }

    def certificate(self, name: str, password: str | None = None, authority: trustme.CA | None = None) -> Path:
        """A file with a key, and then its certificate for this principal and the loopback address."""
        issued = (authority or self._authority).issue_cert(HOST, common_name=name)
        lock = serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
        key = serialization.load_pem_private_key(issued.private_key_pem.bytes(), None)
        pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
        (file := self._files / f"{name}.pem").write_bytes(pem + issued.cert_chain_pems[0].bytes())
        return file

    def add_user(self, name: str, password: str) -> None:
        client = admin(self.brokers)
        for count, mechanism in enumerate((acl.ScramMechanism.SCRAM_SHA_256, acl.ScramMechanism.SCRAM_SHA_512), 1):
            user = acl.UserScramCredentialUpsertion(name, acl.ScramCredentialInfo(mechanism, 4096), password.encode())
            client.alter_user_scram_credentials([user])[name].result()

            def known(count: int = count) -> bool:
                found = client.describe_user_scram_credentials([name])[name]
                return not found.exception() and len(found.result().scram_credential_infos) == count

            until(known, f"the user {name}")

    def allow(self, user: str, lines: Iterable[str]) -> None:
        """Each line has the flags of kafka-acls.sh for one resource."""
        client, bindings = admin(self.brokers), []
        for kind, name, *rest in map(shlex.split, lines):
            pattern = acl.ResourcePatternType["PREFIXED" if "prefixed" in rest else "LITERAL"]
            for flag, operation in zip(rest[::2], rest[1::2], strict=True):
                if flag == "--operation":
                    allowed = acl.AclOperation[operation.replace("Configs", "_Configs").upper()]
                    principal = f"User:{user}", "*"
                    bindings.append(
                        acl.AclBinding(_KINDS[kind], name, pattern, *principal, allowed, acl.AclPermissionType.ALLOW)
                    )
        for created in client.create_acls(bindings).values():
            created.result()
        anything = acl.ResourceType.ANY, None, acl.ResourcePatternType.ANY
        theirs = acl.AclBindingFilter(*anything, f"User:{user}", None, acl.AclOperation.ANY, acl.AclPermissionType.ANY)
        until(lambda: set(bindings) <= set(client.describe_acls(theirs).result()), f"the ACLs of {user}")


def token(user: str, seconds: float = 3600) -> str:
    """An unsigned token, which is what the broker takes when it has no OAuth server."""
    parts = {"alg": "none"}, {"sub": user, "iat": time.time() - 7200, "exp": time.time() + seconds}
    return "".join(f"{base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip('=')}." for part in parts)


def _joined(values: dict[str, str], mark: str) -> str:
    return ",".join(f"{name}{mark}{value}" for name, value in values.items())
