"""The paper's CNN under plain Lightning.

With ``fast``, it takes every option for speed that torch and Lightning offer on any device: whole
batches from the sampler, channels last in memory, a fused optimiser and a one-cycle schedule.
"""

import pytorch_lightning as lightning
import torch
from torch import nn
from torch.utils.data import BatchSampler, DataLoader, RandomSampler, TensorDataset

QUIET = dict.fromkeys(
    ["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"], False
)


class Classifier(lightning.LightningModule):
    def __init__(self, fast=True, learning_rate=0.003, dropout=0.2):
        super().__init__()
        self.fast, self.learning_rate, layers = fast, learning_rate, []
        for before, after in ((1, 32), (32, 64), (64, 128)):
            layers += [
                nn.Conv2d(before, after, 3, padding=1),
                nn.LeakyReLU(0.1, inplace=fast),
                nn.MaxPool2d(2, ceil_mode=True),
            ]
        layers += [nn.Flatten(), nn.Dropout(dropout), nn.Linear(2048, 128), nn.LeakyReLU(0.1)]
        self.network = nn.Sequential(*layers, nn.Linear(128, 5))
        if fast:
            self.network.to(memory_format=torch.channels_last)

    def training_step(self, batch):
        return nn.functional.cross_entropy(self.network(batch[0]), batch[1])

    def validation_step(self, batch):
        self.log("validation_loss", self.training_step(batch), batch_size=len(batch[1]))

    def configure_optimizers(self):
        rate, steps = self.learning_rate, self.trainer.estimated_stepping_batches
        optimizer = torch.optim.AdamW(self.parameters(), rate, weight_decay=0.05, fused=self.fast)
        if not self.fast:
            return optimizer
        schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, rate, total_steps=steps)
        return [optimizer], [{"scheduler": schedule, "interval": "step"}]

    @torch.no_grad()
    def predict(self, maps):
        network, parts = self.network.eval(), torch.tensor(maps).float().split(256)
        return torch.cat([network(part) for part in parts]).argmax(dim=1).numpy()


def loader(maps, labels, batch, fast=True):
    rows = TensorDataset(torch.tensor(maps).float(), torch.tensor(labels))
    if fast:
        return DataLoader(rows, None, sampler=BatchSampler(RandomSampler(rows), batch, False))
    return DataLoader(rows, batch, shuffle=True)


def fit(maps, labels, precision, epochs, batch, rate=0.006, fast=True, seed=0):
    torch.manual_seed(seed)
    model, options = Classifier(fast, rate), {"barebones": True} if fast else QUIET
    trainer = lightning.Trainer(max_epochs=epochs, precision=precision, devices=1, **options)
    trainer.fit(model, loader(maps, labels, batch, fast))
    return model
