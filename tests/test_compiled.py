import zlib
from pathlib import Path

from rankstream.compiled import _sources
from rankstream.methods import odds


def test_a_kernel_depends_on_the_file_of_a_step_called_through_its_module():
    def caller(logit):
        return odds.logistic(logit)

    assert zlib.crc32(Path(odds.__file__).read_bytes()) in _sources(caller)
