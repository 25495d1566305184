"""Which device a network trains on, and where its data wait."""

import os

import torch

from gwmatter.cores import WORKER
from gwmatter.errors import require

# The rest of a worker's part of a GPU is for the network's own activations.
_FRACTION_FOR_DATA = 0.5


def device_for(accelerator: str) -> torch.device:
    """The workers of a sweep take the visible GPUs in turn."""
    if accelerator == "cpu" or not torch.cuda.is_available():
        return torch.device("cpu")
    return torch.device("cuda", _worker()[0] % torch.cuda.device_count())


def training_device(accelerator: str) -> torch.device:
    device = device_for(accelerator)
    require(accelerator != "cuda" or device.type == "cuda", "there is no GPU; use accelerator=auto")
    return device


def home_for(size_bytes: int, device: torch.device) -> torch.device:
    """The device itself if the data fit in this worker's part of it, and else host memory."""
    if device.type == "cpu":
        return device
    free, total = torch.cuda.mem_get_info(device)
    sharers = len(range(device.index, _worker()[1], torch.cuda.device_count()))
    fits = size_bytes < _FRACTION_FOR_DATA * min(free, total / sharers)
    return device if fits else torch.device("cpu")


def has_fast_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _worker() -> tuple[int, int]:
    number, count = os.environ.get(WORKER, "0/1").split("/")
    return int(number), int(count)
