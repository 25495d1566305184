"""The paper's CNN under stock Lightning with a DataLoader."""

import pytorch_lightning as lightning
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Classifier(lightning.LightningModule):
    def __init__(self):
        super().__init__()
        layers = []
        for before, after in ((1, 32), (32, 64), (64, 128)):
            layers += [
                nn.Conv2d(before, after, 3, padding=1),
                nn.LeakyReLU(0.1),
                nn.MaxPool2d(2, ceil_mode=True),
            ]
        self.network = nn.Sequential(
            *layers, nn.Flatten(), nn.Linear(2048, 128), nn.LeakyReLU(0.1), nn.Linear(128, 5)
        )

    def training_step(self, batch):
        return nn.functional.cross_entropy(self.network(batch[0]), batch[1])

    def configure_optimizers(self):
        return torch.optim.Adam(self.parameters(), 0.002)


def fit_and_predict(train, labels, test, epochs, batch_size):
    torch.manual_seed(0)
    model = Classifier()
    loader = DataLoader(
        TensorDataset(torch.tensor(train).float(), torch.tensor(labels)), batch_size, shuffle=True
    )
    quiet = {
        "logger": False,
        "enable_checkpointing": False,
        "enable_progress_bar": False,
        "enable_model_summary": False,
    }
    lightning.Trainer(max_epochs=epochs, **quiet).fit(model, loader)
    with torch.no_grad():
        return (
            torch.cat([model.network(part) for part in torch.tensor(test).float().split(256)])
            .argmax(dim=1)
            .numpy()
        )
