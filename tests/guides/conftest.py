"""Following a guide: each `sh` block is run, and must print the `text` block that comes straight after it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest

from testbed.service import Service
from testbed.waiting import PATIENCE, until
from tests.conftest import ROOT, unavailable

STEP = re.compile(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```\n)?", re.DOTALL)
SERVICES = ("rankstream worker", "rankstream serve")


def shell(script, folder):
    environment = {name: value for name, value in os.environ.items() if not name.startswith("RANKSTREAM_")}
    environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{environment['PATH']}"
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=PATIENCE)


def wait_for(script, expected, folder):
    """A running system may not have rated the last events yet."""
    runs = []

    def shown():
        runs.append(shell(script, folder))
        return runs[-1].stdout == expected

    until(shown, lambda: f"{script}to print:\n{expected}It prints:\n{runs[-1].stdout}{runs[-1].stderr}")


@pytest.fixture
def follow(tmp_path):
    """`instead` gives what to type in place of some of the guide's words."""

    def follow(guide, instead=None):
        text, instead, running = (ROOT / "docs/guides" / guide).read_text(), dict(instead or {}), False
        for tool in ("curl", "jq"):
            if f"{tool} " in text and not shutil.which(tool):
                unavailable(f"{guide} needs {tool}")
        steps = STEP.findall(text)
        assert len(steps) + sum(bool(expected) for _, expected in steps) == text.count("```") / 2
        for script, expected in steps:
            for words, others in instead.items():
                script = script.replace(words, others)
            if script.startswith(SERVICES):
                _, command, *arguments = shlex.split(script)
                api = services.enter_context(Service(command, tmp_path, arguments, None)).api
                until(lambda api=api: api.ask("/readyz").status == 200, f"{command} to be ready")
                instead["localhost:8080"], running = api.url.removeprefix("http://"), True
            elif expected and running:
                wait_for(script, expected, tmp_path)
            else:
                done = shell(script, tmp_path)
                assert done.returncode == 0, script + done.stderr
                assert not expected or done.stdout == expected

    with ExitStack() as services:
        yield follow
