"""Data-quality masks, whose bits are set for the tests that the data passes."""

import re

import numpy as np

from gwmatter.errors import require
from gwmatter.supernova.readers.strain.channels import Series

_USABLE = ("DATA", "BURST_CAT1", "HOFT_OK")
_CLEAN = ("BURST_CAT2", "OBSERVING", "NO_CBC_HW_INJ", "NO_BURST_HW_INJ", "NO_DETCHAR_HW_INJ")
_NO_INJECTIONS = _CLEAN[2:]
# The bits of a mask that does not name its own, from the lowest.
_BITS = {
    # GWOSC's, such as H1:LOSC-DQMASK and H1:GWOSC-16KHZ_R1_INJMASK.
    r"(?i)DQ_?MASK$": ("DATA", "CBC_CAT1", "CBC_CAT2", "CBC_CAT3", "BURST_CAT1", "BURST_CAT2"),
    r"(?i)INJ_?MASK$": _NO_INJECTIONS,
    # LIGO's GDS-CALIB_STATE_VECTOR and Virgo's DQ_ANALYSIS_STATE_VECTOR, as GWCelery reads them.
    r"(CALIB|ANALYSIS)_STATE_VECTOR": ("HOFT_OK", "OBSERVING", "", "", "", "", *_NO_INJECTIONS),
}


def is_mask(name: str) -> bool:
    return bool(re.search(r"(?i)MASK$|(STATE|DQ)_VECTOR", name))


def is_known_mask(name: str) -> bool:
    return any(re.search(pattern, name) for pattern in _BITS)


def bad_seconds(name: str, mask: Series) -> tuple[set[int], set[int]]:
    """The GPS seconds without usable data, and those that are suspect."""
    require(
        mask.data.dtype.kind in "iuf" and mask.data.ndim == 1,
        f"its mask {name} is not a series of numbers; download it again",
    )
    names = mask.bits or next(bits for pattern, bits in _BITS.items() if re.search(pattern, name))
    values = np.nan_to_num(mask.data, posinf=0, neginf=0).astype(np.int64)

    def failing(tests: tuple[str, ...]) -> set[int]:
        bits = sum(1 << bit for bit, test in enumerate(names) if test in tests)
        times = mask.start + np.flatnonzero(values & bits != bits) / mask.rate
        return set(times.astype(int).tolist())

    return failing(_USABLE), failing(_CLEAN)


def to_gwosc_mask(seconds: range, missing: set[int], flagged: set[int]) -> np.ndarray:
    """A DQMASK: a missing second fails every test, and a flagged one the last two."""
    values = [0 if s in missing else 0b0011111 if s in flagged else 0b1111111 for s in seconds]
    return np.array(values, "u4")
