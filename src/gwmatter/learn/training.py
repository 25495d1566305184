"""The Lightning loop inside a network's ``fit``."""

import logging
import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch.nn.functional import cross_entropy

from gwmatter.errors import require
from gwmatter.learn.cores import cores, progress
from gwmatter.learn.networks import logits
from gwmatter.learn.storage import import_class

_LARGEST_GRADIENT = 2.0
_STARTING_ROWS = 3000
Rows = tuple[np.ndarray, np.ndarray]


def train(
    settings: Any, arguments: dict[str, Any], rows: Rows, validation: Rows | None, on_epoch: Any
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The weights of the best epoch, and that epoch's logits for the validation rows."""
    has_gpu = torch.cuda.is_available()
    require(has_gpu or settings.accelerator != "cuda", "there is no GPU; use accelerator=auto")
    device = "cuda" if has_gpu and settings.accelerator != "cpu" else "cpu"
    precision = str(settings.precision)
    use_bf16 = precision == "bf16" or (precision == "auto" and _has_fast_bf16(device))
    torch.set_num_threads(cores())
    torch.manual_seed(settings.random_state)
    network = import_class(settings.network)(**arguments).to(memory_format=torch.channels_last)
    batches = _Batches(*_tensors(rows, device), settings.batch_size)
    if hasattr(network, "start_from"):
        sample = torch.randperm(len(batches.inputs))[:_STARTING_ROWS].to(device)
        network.to(device).start_from(batches.inputs[sample].float(), batches.shares[sample])
    checked = validation and _tensors(validation, device)

    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(), progress(None, "epochs", settings.max_epochs) as bar:
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        task = _Task(network, settings, len(batches), checked, [on_epoch, lambda *_: bar.update()])
        trainer = lightning.Trainer(
            accelerator=device,
            devices=1,
            precision="bf16-mixed" if use_bf16 else "32-true",
            max_epochs=settings.max_epochs,
            barebones=True,
            # Inside a Slurm job, Lightning would otherwise take over signals and requeueing.
            plugins=[LightningEnvironment()],
        )
        try:
            trainer.fit(task, batches)
        except SystemExit as leaving:
            # Lightning turns Ctrl-C into an exit, which would end a notebook's kernel.
            if isinstance(leaving.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            raise
    require(task.best_weights, "the network's loss is not a number; lower its learning_rate")
    return task.best_weights, task.best_logits


def _has_fast_bf16(device: str) -> bool:
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    return bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))


def _tensors(rows: Rows, device: str) -> tuple[torch.Tensor, torch.Tensor]:
    inputs = torch.from_numpy(np.require(rows[0], requirements=["C", "W"]))
    return inputs.to(device), torch.tensor(rows[1], dtype=torch.float32, device=device)


class _Batches:
    """Shuffled slices of tensors that stay on the device, where a DataLoader collates rows."""

    def __init__(self, inputs: torch.Tensor, shares: torch.Tensor, size: int) -> None:
        self.inputs, self.shares, self.size = inputs, shares, size

    def __len__(self) -> int:
        return -(-len(self.inputs) // self.size)

    def __iter__(self) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        for rows in torch.randperm(len(self.inputs)).to(self.inputs.device).split(self.size):
            yield self.inputs[rows].float(), self.shares[rows]


class _Task(lightning.LightningModule):
    def __init__(
        self, network: Any, settings: Any, steps: int, validation: Any, listeners: list[Any]
    ) -> None:
        super().__init__()
        self.network, self.settings, self.steps = network, settings, steps
        self.validation, self.listeners = validation, listeners
        self.losses: list[torch.Tensor] = []
        self.best_loss, self.best_epoch = np.inf, 0
        self.best_weights: dict[str, np.ndarray] = {}
        self.best_logits = np.empty(0)

    def configure_optimizers(self) -> Any:
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        optimizer = torch.optim.AdamW(self.parameters(), rate, weight_decay=decay, fused=True)
        total = self.steps * self.settings.max_epochs
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / (0.05 * total), 1, 1.5 * (1 - step / total))
        )
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def training_step(self, batch: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
        loss = cross_entropy(self.network(batch[0]).float(), batch[1])
        self.losses.append(loss.detach())
        return loss

    def on_before_optimizer_step(self, optimizer: Any) -> None:
        # Lightning's own clipping refuses a fused optimiser.
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT, foreach=True)

    def on_train_epoch_end(self) -> None:
        metrics = {"train_loss": torch.stack(self.losses).mean().item()}
        self.losses.clear()
        outputs = torch.empty(0)
        if self.validation:
            outputs = logits(self.network, self.validation[0], self.device)
            metrics["validation_loss"] = cross_entropy(outputs, self.validation[1]).item()
            self.network.train()
        if (loss := metrics.get("validation_loss", metrics["train_loss"])) < self.best_loss:
            self.best_loss, self.best_epoch = loss, self.current_epoch
            self.best_logits = outputs.cpu().numpy()
            state = self.network.state_dict().items()
            self.best_weights = {name: tensor.cpu().numpy().copy() for name, tensor in state}
        self.trainer.should_stop = self.current_epoch - self.best_epoch >= self.settings.patience
        for listener in filter(None, self.listeners):
            listener(self.current_epoch, metrics)
