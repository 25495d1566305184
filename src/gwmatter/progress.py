"""Progress bars on standard error, for work that turns out to take a while."""

import os
import sys
from collections.abc import Iterable

from tqdm import tqdm


def progress(items: Iterable[object] | None, label: str, total: int | None = None) -> tqdm:
    # A log takes no cursor movements, and few updates.
    style = {} if sys.stderr.isatty() else {"mininterval": 10, "position": 0}
    hidden = bool(os.environ.get("TQDM_DISABLE"))
    return tqdm(items, label, total, leave=False, delay=1.5, disable=hidden, **style)
