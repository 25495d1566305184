import numpy as np
import pytest
import torch

from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.neural import NetworkClassifier
from gwmatter.learn.neural.batches import Batches

ROWS = 1000


def with_losses(losses, skip_easy_rows=True, has_batch_norm=False):
    batches = Batches(torch.zeros(ROWS, 1), torch.ones(ROWS, 1), 50, skip_easy_rows, has_batch_norm)
    batches.losses[:] = losses
    return batches


def test_skipping_easy_rows_leaves_a_step_with_the_mean_of_all_rows():
    torch.manual_seed(0)
    losses = torch.cat([torch.zeros(800), torch.linspace(0, 0.3, 200)])
    batches, values = with_losses(losses), torch.linspace(0, 1, ROWS)
    epochs = [list(batches) for _ in range(100)]
    assert {len(epoch) for epoch in epochs} == {len(batches)}
    assert max(sum(len(batch.rows) for batch in epoch) for epoch in epochs) < ROWS / 3
    means = [(values[batch.rows] * batch.weights).sum() for epoch in epochs for batch in epoch]
    assert np.mean(means) == pytest.approx(0.5, abs=0.02)


@pytest.mark.parametrize(
    ("losses", "options"),
    [(torch.inf, {}), (1.0, {}), (0.0, {"skip_easy_rows": False}), (0.0, {"has_batch_norm": True})],
)
def test_an_epoch_shows_every_row_unless_some_may_be_skipped(losses, options):
    shown = torch.cat([batch.rows for batch in with_losses(losses, **options)])
    assert sorted(shown.tolist()) == list(range(ROWS))


def test_a_resumed_fit_skips_the_same_rows(tmp_path):
    inputs = np.random.default_rng(0).normal(size=(600, 1, 2, 2)).astype("f4")
    labels = inputs[:, 0, 0, 0] > 0

    def fitted(skip_easy_rows=True, **arguments):
        options = {"learning_rate": 0.05, "max_epochs": 6, "patience": 6, "precision": 32}
        dense = "gwmatter.learn.networks.Dense"
        network = NetworkClassifier(dense, skip_easy_rows=skip_easy_rows, **options)
        return network.fit(inputs, labels, **arguments).predict_proba(inputs)

    def interrupt(epoch, _):
        if epoch == 3:
            raise KeyboardInterrupt

    checkpoints = Checkpoints(tmp_path, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        fitted(on_epoch=interrupt, checkpoints=checkpoints)
    assert np.array_equal(fitted(checkpoints=checkpoints), whole := fitted())
    assert not np.array_equal(fitted(skip_easy_rows=False), whole)
