from copy import deepcopy

import numpy as np
import pytest
import torch
from torch import nn

from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.neural import NetworkClassifier
from gwmatter.learn.neural.muon import Muon, orthogonalised


def after_steps(network, optimizers_of, shape, steps=3):
    torch.manual_seed(1)
    network = deepcopy(network)
    optimizers = optimizers_of(network)
    for _ in range(steps):
        network.zero_grad()
        (network(torch.randn(shape)) - 1).square().mean().backward()
        for optimizer in optimizers:
            optimizer.step()
    return network


@pytest.mark.parametrize("shape", [(5, 40), (40, 5), (64, 288), (1, 7)])
@pytest.mark.parametrize("scale", [1e-6, 1e3])
def test_singular_vectors_stay_and_singular_values_come_near_one(shape, scale):
    torch.manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(shape), full_matrices=False)
    matrix = scale * left * torch.logspace(0, -1.5, min(shape)) @ right
    within = left.T @ orthogonalised(matrix) @ right.T
    assert 0.67 < within.diagonal().min() <= within.diagonal().max() < 1.21
    assert torch.allclose(within, within.diagonal().diag(), atol=0.01)


def test_a_gradient_of_zero_moves_nothing_and_one_of_a_single_row_keeps_its_rank():
    torch.manual_seed(0)
    assert not orthogonalised(torch.zeros(4, 9)).any()
    assert torch.linalg.svdvals(orthogonalised(torch.randn(64, 1) * torch.randn(500)))[1] < 1e-3


@pytest.mark.parametrize("rank", [1, 8, 128])
def test_rounding_to_bf16_does_not_blow_up(rank):
    torch.manual_seed(0)
    matrix = torch.randn(128, rank) @ torch.randn(rank, 600)
    rounded = orthogonalised(matrix.bfloat16())
    assert 0.6 < torch.linalg.matrix_norm(rounded.float(), 2) < 1.4


def test_a_linear_layer_moves_as_under_torchs_own_muon_and_adamw():
    def torchs(layer):
        # Its scale is a fifth of the rate.
        options = {"weight_decay": 0.2, "momentum": 0.7, "adjust_lr_fn": "match_rms_adamw"}
        options["ns_steps"] = 3
        return [
            torch.optim.Muon([layer.weight], 0.05, **options),
            torch.optim.AdamW([layer.bias], 0.01, weight_decay=1),
        ]

    torch.manual_seed(0)
    # The two scale a matrix by different norms, which agree for a single row.
    start = nn.Linear(40, 1)
    ours = after_steps(start, lambda layer: [Muon(layer, 0.01, 1)], (64, 40))
    theirs = after_steps(start, torchs, (64, 40))
    # torch rounds to bf16.
    assert (ours.weight - theirs.weight).norm() < 0.05 * (theirs.weight - start.weight).norm()
    assert torch.allclose(ours.bias, theirs.bias, atol=1e-4)


def test_a_convolution_moves_alike_in_either_order_in_memory():
    torch.manual_seed(0)
    start = nn.Conv2d(3, 6, 3)
    first, last = (
        after_steps(start.to(memory_format=order), lambda n: [Muon(n, 0.01, 0)], (8, 3, 6, 6))
        for order in (torch.contiguous_format, torch.channels_last)
    )
    assert torch.allclose(first.weight, last.weight, atol=1e-5)
    assert not torch.allclose(first.weight, start.weight, atol=1e-3)


def test_a_very_wide_layer_is_left_to_adamw_and_a_frozen_one_stays():
    torch.manual_seed(0)
    start = nn.Sequential(nn.Linear(300, 300), nn.Linear(300, 4).requires_grad_(False))
    ours = after_steps(start, lambda n: [Muon(n, 0.01, 0.1)], (8, 300))
    theirs = after_steps(
        start, lambda n: [torch.optim.AdamW(n.parameters(), 0.01, weight_decay=0.1)], (8, 300)
    )
    assert torch.allclose(ours[0].weight, theirs[0].weight, atol=1e-4)
    assert torch.equal(ours[1].weight, start[1].weight)


@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_a_resumed_fit_keeps_its_momentum(tmp_path, optimizer):
    inputs = np.random.default_rng(0).normal(size=(200, 1, 2, 2)).astype("f4")

    def fitted(**arguments):
        dense = "gwmatter.learn.networks.Dense"
        network = NetworkClassifier(dense, width=4, precision=32, optimizer=optimizer)
        return network.fit(inputs, inputs[:, 0, 0, 0] > 0, **arguments).predict_proba(inputs)

    def interrupt(epoch, _):
        if epoch == 2:
            raise KeyboardInterrupt

    checkpoints = Checkpoints(tmp_path, tmp_path)
    with pytest.raises(KeyboardInterrupt):
        fitted(on_epoch=interrupt, checkpoints=checkpoints)
    assert np.array_equal(fitted(checkpoints=checkpoints), fitted())
