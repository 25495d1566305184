import numpy as np
import pytest

from gwmatter.learn.scoring.uncertainty import entropy_threshold, mutual_information


def test_mutual_information_is_disagreement():
    draws = np.array([[[1, 0], [0.5, 0.5]], [[0, 1], [0.5, 0.5]]])
    assert mutual_information(draws) == pytest.approx([np.log(2), 0])


def test_the_entropy_threshold_is_where_errors_begin():
    first = np.array([0.99, 0.95, 0.9, 0.7, 0.6])
    threshold = entropy_threshold(np.column_stack([first, 1 - first]), np.array([0, 0, 0, 1, 1]))
    assert threshold == pytest.approx(-0.7 * np.log(0.7) - 0.3 * np.log(0.3))
