"""A file's bytes, and its text."""

import gzip
import io
import sys
import zlib
from pathlib import Path

from rankstream.errors import BadInput
from rankstream.files.contents import Unreadable
from rankstream.files.options import Options


def load(path: str | Path) -> bytes:
    try:
        data = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
        return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise Unreadable(f"the gzip data is damaged: {error}") from None
    except OSError as error:
        raise Unreadable(error.strerror or str(error)) from None


def as_utf8(data: bytes, encoding: str) -> bytes:
    """With lines that end in a line feed."""
    if encoding == Options.encoding and data.isascii() and b"\r" not in data:
        return data
    try:
        return io.TextIOWrapper(io.BytesIO(data), encoding).read().encode()
    except LookupError:
        raise BadInput(f"--encoding {encoding} is not a known text encoding") from None
    except UnicodeError as error:
        raise Unreadable(
            f"it is not {encoding.removesuffix('-sig').upper()} text; save it as UTF-8 CSV, or give --encoding",
            data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
        ) from None
