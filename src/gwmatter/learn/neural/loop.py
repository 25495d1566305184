"""The Lightning loop inside a network's ``fit``."""

import logging
import signal
import warnings
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
import pytorch_lightning as lightning
import torch
from filelock import FileLock
from pytorch_lightning.plugins.environments import LightningEnvironment
from torch.nn.functional import cross_entropy

from gwmatter.cores import cores
from gwmatter.errors import Diverged
from gwmatter.learn.checkpoints import Checkpoints
from gwmatter.learn.devices import has_fast_bf16, home_for, training_device
from gwmatter.learn.interface.contracts import Curve, OnEpoch, StartsFromRows
from gwmatter.learn.networks import Arguments, build, logits
from gwmatter.learn.neural.batches import Batches
from gwmatter.learn.neural.muon import Muon
from gwmatter.learn.neural.probe import normalises_batches
from gwmatter.progress import progress

_LARGEST_GRADIENT = 2.0
# The fractions of all steps over which the learning rate rises from zero, and falls back to it.
_WARM_UP, _DECAY = 0.05, 2 / 3
_STARTING_ROWS = 3000
_CHECKPOINT = "epoch.ckpt"
Rows = tuple[np.ndarray, np.ndarray]


class Options(Protocol):
    """What the loop reads of an estimator."""

    network: str
    learning_rate: float
    weight_decay: float
    batch_size: int | str
    max_epochs: int
    patience: int
    accelerator: str
    precision: str | int
    optimizer: str
    random_state: int


class Epoch(NamedTuple):
    """The network at the end of an epoch, and its (row, output) logits for the validation rows."""

    number: int
    loss: float
    weights: dict[str, np.ndarray]
    logits: np.ndarray


def train(
    settings: Options,
    arguments: Arguments,
    rows: Rows,
    validation: Rows | None,
    on_epoch: OnEpoch | None,
    epochs: int,
    checkpoints: Checkpoints | None,
) -> Epoch:
    """The best of the first ``epochs`` of the schedule, which is laid out for ``max_epochs``.

    With ``checkpoints`` it goes on from the last epoch that they hold, just as it would have.
    """
    device, precision = training_device(settings.accelerator), str(settings.precision)
    use_bf16 = precision == "bf16" or (precision == "auto" and has_fast_bf16(device))
    home = home_for(sum(part[0].nbytes for part in (rows, validation) if part), device)
    torch.set_num_threads(cores())
    torch.manual_seed(settings.random_state)
    network = build(settings.network, arguments).to(device)
    batches = Batches(*_tensors(rows, home), settings.batch_size, normalises_batches(network))
    if isinstance(network, StartsFromRows):
        sample = torch.randperm(len(batches.inputs))[:_STARTING_ROWS].to(home)
        inputs, targets = (each[sample].to(device) for each in (batches.inputs, batches.targets))
        network.start_from(inputs.float(), targets)
    checked = validation and _tensors(validation, home)

    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.ERROR)
    with warnings.catch_warnings(), progress(None, "epochs", epochs) as bar:
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        listeners = [on_epoch, lambda *_: bar.update()]
        task = _Task(network, settings, len(batches), checked, listeners, checkpoints)
        trainer = lightning.Trainer(
            accelerator=device.type,
            devices=1 if device.type == "cpu" else [device.index],
            precision="bf16-mixed" if use_bf16 else "32-true",
            max_epochs=epochs,
            barebones=True,
            # Inside a Slurm job, Lightning would otherwise take over signals and requeueing.
            plugins=[LightningEnvironment()],
        )
        try:
            with _last_checkpoint(checkpoints) as path:
                trainer.fit(task, batches, ckpt_path=path)
        except SystemExit as leaving:
            # Lightning turns Ctrl-C into an exit, which would end a notebook's kernel.
            if isinstance(leaving.__context__, KeyboardInterrupt):
                raise KeyboardInterrupt from None
            if not trainer.received_sigterm:
                raise
    # Lightning answers SIGTERM with exit status 0, as if the work were done.
    if trainer.received_sigterm:
        raise SystemExit(128 + signal.SIGTERM)
    if not task.best.weights:
        raise Diverged("the network's loss is not a number; lower its learning_rate")
    return task.best


@contextmanager
def _last_checkpoint(checkpoints: Checkpoints | None) -> Iterator[Path | None]:
    """Under a lock, so that a process with the same fit to make waits for this one's."""
    if checkpoints is None:
        yield None
        return
    checkpoints.fits.mkdir(parents=True, exist_ok=True)
    path = checkpoints.fits / _CHECKPOINT
    with FileLock(f"{path}.lock"):
        is_whole = zipfile.is_zipfile(path) and zipfile.ZipFile(path).testzip() is None
        yield path if is_whole else None


def _tensors(rows: Rows, device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    inputs = torch.from_numpy(np.require(rows[0], requirements=["C", "W"]))
    return inputs.to(device), torch.tensor(rows[1], dtype=torch.float32, device=device)


class _Task(lightning.LightningModule):
    def __init__(
        self,
        network: torch.nn.Module,
        settings: Options,
        steps_an_epoch: int,
        validation: tuple[torch.Tensor, torch.Tensor] | None,
        listeners: list[OnEpoch | None],
        checkpoints: Checkpoints | None,
    ) -> None:
        super().__init__()
        self.network, self.settings, self.steps_an_epoch = network, settings, steps_an_epoch
        self.validation, self.listeners = validation, listeners
        self.checkpoints = checkpoints
        self.curve: Curve = []
        self.losses: list[torch.Tensor] = []
        self.best = Epoch(0, np.inf, {}, np.empty(0))

    def configure_optimizers(self) -> tuple[list[torch.optim.Optimizer], list[dict[str, object]]]:
        rate, decay = self.settings.learning_rate, self.settings.weight_decay
        optimizer = (
            Muon(self.network, rate, decay, bf16="bf16" in str(self.trainer.precision))
            if self.settings.optimizer == "muon"
            else torch.optim.AdamW(self.parameters(), rate, weight_decay=decay, fused=True)
        )
        total = self.steps_an_epoch * self.settings.max_epochs
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer,
            lambda step: min((step + 1) / (_WARM_UP * total), 1, (1 - step / total) / _DECAY),
        )
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    def training_step(self, batch: tuple[torch.Tensor, torch.Tensor]) -> torch.Tensor:
        loss = cross_entropy(self.network(batch[0]).float(), batch[1])
        self.losses.append(loss.detach())
        return loss

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Lightning's own clipping refuses a fused optimiser.
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), _LARGEST_GRADIENT, foreach=True)

    def on_train_epoch_end(self) -> None:
        metrics = {"train_loss": torch.stack(self.losses).mean().item()}
        self.losses.clear()
        outputs = torch.empty(0)
        if self.validation:
            outputs = logits(self.network, self.validation[0], self.device)
            outputs = outputs.to(self.validation[1].device)
            metrics["validation_loss"] = cross_entropy(outputs, self.validation[1]).item()
            self.network.train()
        if (loss := metrics.get("validation_loss", metrics["train_loss"])) < self.best.loss:
            state = self.network.state_dict().items()
            weights = {name: tensor.cpu().numpy().copy() for name, tensor in state}
            self.best = Epoch(self.current_epoch, loss, weights, outputs.cpu().numpy())
        self._end_epoch(self.current_epoch, metrics)
        if self.checkpoints is not None:
            self.checkpoints.on_save()
            partial = self.checkpoints.fits / f"partial-{_CHECKPOINT}"
            self.trainer.save_checkpoint(partial, weights_only=False)
            partial.replace(self.checkpoints.fits / _CHECKPOINT)

    def on_save_checkpoint(self, checkpoint: dict[str, object]) -> None:
        """Lightning keeps the weights, the optimiser and the schedule, but not these."""
        number, loss, weights, outputs = self.best
        tensors = {name: torch.from_numpy(array) for name, array in weights.items()}
        checkpoint["best"] = number, loss, tensors, torch.from_numpy(outputs)
        on_gpu = torch.cuda.get_rng_state(self.device) if self.device.type == "cuda" else None
        checkpoint["random"], checkpoint["curve"] = (torch.get_rng_state(), on_gpu), self.curve

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        number, loss, tensors, outputs = checkpoint["best"]
        weights = {name: tensor.numpy() for name, tensor in tensors.items()}
        self.best = Epoch(number, loss, weights, outputs.numpy())
        for point in checkpoint["curve"]:
            self._end_epoch(*point)
        on_cpu, on_gpu = checkpoint["random"]
        torch.set_rng_state(on_cpu)
        if on_gpu is not None and self.device.type == "cuda":
            torch.cuda.set_rng_state(on_gpu, self.device)

    def _end_epoch(self, epoch: int, metrics: Mapping[str, float]) -> None:
        self.curve.append((epoch, metrics))
        self.trainer.should_stop = epoch - self.best.number >= self.settings.patience
        for listener in filter(None, self.listeners):
            listener(epoch, metrics)
