import pytest
import torch

from gwmatter.learn.neural.batches import Batches


def numbered(rows, size, has_batch_norm=False):
    numbers = torch.arange(rows)[:, None]
    return Batches(numbers, -numbers, size, has_batch_norm)


def test_an_epoch_shows_every_row_once_with_its_own_target():
    inputs, targets = map(torch.cat, zip(*numbered(1001, 50), strict=True))
    assert sorted(inputs.flatten().tolist()) == list(range(1001))
    assert torch.equal(inputs, -targets.float())


def test_batch_normalisation_is_spared_a_last_batch_of_one_row():
    assert [len(inputs) for inputs, _ in numbered(101, 50, has_batch_norm=True)] == [50, 50]


@pytest.mark.parametrize(("rows", "size"), [(30, 8), (1000, 20), (6400, 128), (50_000, 128)])
def test_an_automatic_batch_is_a_fiftieth_of_the_rows_within_limits(rows, size):
    assert len(next(iter(numbered(rows, "auto")))[0]) == size
