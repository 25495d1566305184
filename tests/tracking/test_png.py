from pathlib import Path

import numpy as np
import pytest
from matplotlib.figure import Figure
from PIL import Image

from gwmatter.tracking.png import write_png


def ink(path):
    """How much of each colour is missing from the white page, and the middle of that."""
    dark = 255.0 - np.asarray(Image.open(path).convert("RGB"))
    weight = dark.sum(axis=2)
    return dark.sum(axis=(0, 1)), (np.indices(weight.shape) * weight).sum((1, 2)) / weight.sum()


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"rotation": 90, "size": 14},
        {"rotation": 30, "ha": "right", "va": "top"},
        {"color": "C1", "alpha": 0.5, "weight": "bold"},
    ],
)
@pytest.mark.parametrize(
    "label",
    ["log_loss (jy)", "$10^{-3}$", "two\nlines Λ̃", ".", "long " * 400],
    ids=lambda text: text[:8],
)
def test_a_label_stands_where_matplotlib_itself_puts_it(label, style):
    figure = Figure(figsize=(3, 2.5))
    figure.text(0.45, 0.4, label, **style)
    figure.text(0.1, 0.1, " ")
    write_png(figure, Path("ours.png"))
    figure.savefig("theirs.png")
    (amount, middle), (expected_amount, expected_middle) = ink("ours.png"), ink("theirs.png")
    assert amount == pytest.approx(expected_amount, rel=0.05, abs=10)
    assert middle == pytest.approx(expected_middle, abs=1)
    assert Image.open("ours.png").size == Image.open("theirs.png").size
