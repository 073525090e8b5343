import lightning as L
from torch import nn


class Regressor(L.LightningModule):
    def __init__(self, width, activation, optimizer):
        super().__init__()
        self.optimizer = optimizer
        middle = nn.ReLU() if activation == "relu" else nn.Identity()
        self.net = nn.Sequential(nn.Linear(4, width), middle, nn.Linear(width, 1))

    def shared_step(self, batch, stage):
        x, y = batch
        loss = nn.functional.mse_loss(self.net(x), y)
        self.log(f"{stage}/loss", loss, prog_bar=True)
        return loss

    def training_step(self, batch, batch_idx):
        return self.shared_step(batch, "train")

    def validation_step(self, batch, batch_idx):
        self.shared_step(batch, "val")

    def test_step(self, batch, batch_idx):
        self.shared_step(batch, "test")

    def configure_optimizers(self):
        return self.optimizer(self.parameters())
