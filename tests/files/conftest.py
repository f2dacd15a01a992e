import json
from typing import NamedTuple

import pytest

from rankstream.events.encoding import encode
from rankstream.files.options import Options
from rankstream.files.reading import read_files

NOW = 1_800_000_000_000_000  # January 2027


class Read(NamedTuple):
    events: list[dict]
    faults: list[str]
    unplayed: int
    notes: list[str]

    def of(self, *fields):
        assert not self.faults
        values = [tuple(event.get(field) for field in fields) for event in self.events]
        return values if len(fields) > 1 else [value for (value,) in values]


@pytest.fixture
def read(tmp_path, monkeypatch):
    """Read some files, given by their text, their bytes or their path."""
    monkeypatch.chdir(tmp_path)

    def read(*files, name="f.csv", occasion=0, **options):
        paths = []
        for index, file in enumerate(files):
            if isinstance(file, str | bytes):
                data, file = file.encode() if isinstance(file, str) else file, f"{index or ''}{name}"
                (tmp_path / file).write_bytes(data)
            paths.append(file)
        found = list(read_files(paths, Options(**options), NOW, occasion))
        batches = [(contents, batch) for contents in found for batch in contents.batches]
        return Read(
            [json.loads(text) for _, batch in batches for _, text in encode(batch.events)],
            [f"{contents.place(source)}: {cause}" for contents, batch in batches for source, cause in batch.refusals],
            sum(contents.unplayed for contents in found),
            [note for contents in found for note in contents.notes],
        )

    return read
