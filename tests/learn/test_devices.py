"""How workers share GPUs. The GPUs are only counted and measured, so they can be stand-ins."""

from functools import partial
from os import system
from pathlib import Path

import pytest
import torch

from gwmatter.cli.workers import Workers
from gwmatter.cores import WORKER
from gwmatter.learn.devices import device_for, home_for


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda device: (60, 80))


@pytest.mark.parametrize(
    ("worker", "gpu", "most_bytes"),
    [("0/1", 0, 29), ("0/3", 0, 19), ("1/3", 1, 29), ("2/3", 0, 19)],
)
def test_workers_take_gpus_in_turn_and_keep_large_data_on_the_host(
    two_gpus, monkeypatch, worker, gpu, most_bytes
):
    monkeypatch.setenv(WORKER, worker)
    device = device_for("auto")
    assert device == torch.device("cuda", gpu) and device_for("cpu").type == "cpu"
    assert home_for(most_bytes, device) == device and home_for(most_bytes + 1, device).type == "cpu"


@pytest.mark.slow
def test_each_worker_knows_its_place():
    workers = Workers(2, [])
    for name in "ab":
        workers.add((name, partial(system, f"sleep 1; echo ${WORKER} > {name}")))
    workers.finish()
    workers.stop()
    assert [Path(name).read_text() for name in "ab"] == ["0/2\n", "1/2\n"]
