"""Try a user's network on a few rows, so that a mistake in it gets one line before a run starts."""

import torch
from torch import nn

from gwmatter.errors import InputError, require
from gwmatter.learn.networks import Arguments, build

_ROWS = 4


def check_network(path: str, arguments: Arguments) -> None:
    shape, outputs = (_ROWS, *arguments["shape"]), arguments["outputs"]
    try:
        network = build(path, arguments)
    except InputError:
        raise
    except Exception as error:
        given = ", ".join(f"{name}={value!r}" for name, value in arguments.items())
        raise InputError(
            f"{path}({given}) fails with {_told(error)}; a network takes shape, outputs and what "
            "`options` holds"
        ) from error
    require(any(p.requires_grad for p in network.parameters()), f"{path} has no weights to train")
    try:
        with torch.no_grad():
            logits = network.eval()(torch.zeros(shape))
    except Exception as error:
        raise InputError(f"{path} fails on inputs of shape {shape} with {_told(error)}") from error
    found = f"shape {tuple(logits.shape)}" if isinstance(logits, torch.Tensor) else "no tensor"
    require(
        found == f"shape {(_ROWS, outputs)}",
        f"{path} returns {found} for {_ROWS} rows and outputs={outputs}; it must return logits of "
        "shape (rows, outputs)",
    )


def normalises_batches(network: nn.Module) -> bool:
    return any("BatchNorm" in type(part).__name__ for part in network.modules())


def _told(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).partition(chr(10))[0][:200]}"
