"""Does a detection rest on one detector, where the others should have seen it too?"""

import numpy as np
from scipy import ndimage

from gwmatter.supernova.conditioning.maps import COLUMN_OVERLAP, ROW_OVERLAP
from gwmatter.supernova.search.scan import Scan

# Pixels are smoothed over this many rows and columns. Those this far above noise are the excess.
_SMOOTHING, _LOUD_EXCESS = 2.0, 0.7
# In standard deviations. A wave would have to be a fifth as strong in energy to hide in the others.
_CLEAR, _SEEN = 15, 3


def lone_detector(on: Scan) -> int | None:
    """The one whose clear excess in the map is missing from the others, if there is one."""
    excess = on.excess
    smooth = ndimage.gaussian_filter(excess, (0, _SMOOTHING, _SMOOTHING))
    loud = smooth * (smooth > _LOUD_EXCESS)
    index = int(loud.sum(axis=(1, 2)).argmax())
    weights = loud[index] / (1 + loud[index]) * on.live[..., None]
    # Neighbouring pixels overlap, which adds to the variance of their sum.
    spread = np.sqrt((1 + ROW_OVERLAP) * (1 + COLUMN_OVERLAP) * (weights**2).sum(axis=(1, 2)))
    others = (np.arange(len(excess)) != index) & (spread > spread[index] / 2)
    if not others.any():
        return None
    deviations = (weights * excess).sum(axis=(1, 2)) / np.maximum(spread, 1e-9)
    return index if deviations[index] > _CLEAR and deviations[others].max() < _SEEN else None
