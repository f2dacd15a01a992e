"""What only a whole process shows."""

import os
import pty
import re
import signal
import subprocess
import sys
from subprocess import PIPE

COMMAND = [sys.executable, "-m", "rankstream"]


def test_help_imports_no_heavy_library():
    done = subprocess.run([sys.executable, "-X", "importtime", *COMMAND[1:], "--help"], capture_output=True, text=True)
    assert "demo" in done.stdout
    assert not re.findall(r"\b(numba|numpy|polars|aiokafka|faust)\b", done.stderr)


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([*COMMAND, "rate", "-"], input=b'{"winner":"x","loser":"y"}', stdout=writer, stderr=PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"1 row read, 0 duplicate, 0 replaced, 0 skipped\n")


def test_the_demo_redraws_a_terminal_and_ends_cleanly_on_ctrl_c():
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen([*COMMAND, "demo", "--seconds", "60"], stdout=terminal, stderr=PIPE, env=environment) as demo:
        os.close(terminal)
        shown = b""
        while shown.count(b"demo-chess:") < 2:
            shown += os.read(screen, 65536)
        demo.send_signal(signal.SIGINT)
        assert (demo.communicate(timeout=30)[1], demo.returncode) == (b"", 0)
    os.close(screen)
    assert b"\x1b[1A" in shown  # the cursor goes up, to draw over the last frame


def test_a_terminal_is_told_once_that_kernels_are_compiling():
    screen, terminal = pty.openpty()
    script = (
        "import numba; from rankstream.cli.compiling import announce_compiling; announce_compiling();"
        "numba.njit(lambda: 1)(); numba.njit(lambda: 2)()"
    )
    subprocess.run([sys.executable, "-c", script], stderr=terminal, check=True)
    os.close(terminal)
    assert os.read(screen, 65536).count(b"Compiling") == 1
    os.close(screen)
