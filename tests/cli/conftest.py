import json
import os
from pathlib import Path
from typing import NamedTuple

import pytest

from rankstream.cli import main


class Run(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def records(self):
        assert self.status == 0, self.err
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def ratings(self):
        (board,) = self.records
        return {entry["id"]: entry["rating"] for entry in board["entries"]}


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Run a command in this process, in an empty folder. `f="text"` first writes the file f."""
    monkeypatch.chdir(tmp_path)
    for variable in [name for name in os.environ if name.startswith("RANKSTREAM_KAFKA")]:
        monkeypatch.delenv(variable)

    def run(*arguments, **files):
        for name, text in files.items():
            Path(name).write_text(text, encoding="utf-8")
        return Run(main(list(map(str, arguments))), *capsys.readouterr())

    return run
