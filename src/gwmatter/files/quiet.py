"""LALSuite's C libraries print their complaints, some of them to standard output."""

import ctypes
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def silenced() -> Iterator[None]:
    """Discard what compiled code writes to standard output and standard error."""
    flush_c_streams = ctypes.CDLL(None).fflush
    flush_c_streams(None)
    originals = {descriptor: os.dup(descriptor) for descriptor in (1, 2)}
    try:
        with Path(os.devnull).open("wb") as nowhere:
            for descriptor in originals:
                os.dup2(nowhere.fileno(), descriptor)
        yield
    finally:
        flush_c_streams(None)
        for descriptor, original in originals.items():
            os.dup2(original, descriptor)
            os.close(original)
