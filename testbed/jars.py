"""Kafka's jars, fetched by Maven on first use and kept in the user's cache folder."""

import fcntl
import hashlib
import os
import shutil
import subprocess
from pathlib import Path

POM = Path(__file__).with_name("pom.xml")
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rankstream-testbed"
JARS = CACHE / f"jars-{hashlib.sha256(POM.read_bytes()).hexdigest()[:12]}"


def missing() -> str | None:
    """Why a broker cannot be started on this machine, or None if it can."""
    if not shutil.which("java"):
        return "`java` is not on the PATH; Kafka needs Java 17 or later"
    if not JARS.exists() and not shutil.which("mvn"):
        return "`mvn` is not on the PATH; Maven fetches Kafka's jars"
    return None


def classpath() -> str:
    """A Java class path that holds Kafka's broker, clients and Streams."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not JARS.exists():
            _fetch()
    return str(JARS / "*")


def _fetch() -> None:
    # Renamed only when whole, so that an interrupted download is never taken for a finished one.
    partial = JARS.with_suffix(".partial")
    shutil.rmtree(partial, ignore_errors=True)
    partial.mkdir()
    shutil.copy(POM, partial)
    command = ["mvn", "--batch-mode", "--quiet", "dependency:copy-dependencies", f"-DoutputDirectory={partial}"]
    maven = subprocess.run(command, cwd=partial, capture_output=True, text=True, timeout=900)
    if maven.returncode:
        raise RuntimeError(f"Maven could not fetch the jars of {POM}:\n{maven.stdout}{maven.stderr}")
    partial.rename(JARS)
