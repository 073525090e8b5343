"""Does label smoothing help a small MLP read handwritten digits?

An ordinary training script, which imports nothing from pairgrid. The data are the UCI
optical digits (E. Alpaydin and C. Kaynak, 1998; CC BY 4.0), which scikit-learn ships.
"""

import argparse
import os
from collections.abc import Iterator

import torch
from sklearn.datasets import load_digits
from torch import nn

digits = load_digits()
IMAGES = torch.tensor(digits.data / 16, dtype=torch.float32)
LABELS = torch.tensor(digits.target)


def train(lr: float, smoothing: float, epochs: int, seed: int) -> Iterator[dict[str, float]]:
    """Yields the metrics after each epoch. The seed decides the split, the weights and the batches."""
    torch.manual_seed(seed)
    train_rows, val_rows, test_rows = torch.randperm(len(LABELS)).split([997, 400, 400])
    model = nn.Sequential(nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, 10))
    optimizer = torch.optim.Adam(model.parameters(), lr=lr)
    criterion = nn.CrossEntropyLoss(label_smoothing=smoothing)

    for epoch in range(1, epochs + 1):
        for batch in train_rows[torch.randperm(len(train_rows))].split(32):
            optimizer.zero_grad()
            criterion(model(IMAGES[batch]), LABELS[batch]).backward()
            optimizer.step()
        with torch.no_grad():
            confidence, guess = model(IMAGES).softmax(dim=1).max(dim=1)
        correct = (guess == LABELS).double()
        yield {
            "epoch": epoch,
            "val_accuracy": correct[val_rows].mean().item(),
            "test_accuracy": correct[test_rows].mean().item(),
            "confidence": confidence[test_rows].mean().item(),
        }

    if output := os.environ.get("PAIRGRID_OUTPUT"):
        torch.save(model.state_dict(), os.path.join(output, "model.pt"))


def run(system: str, config: dict[str, float], seed: int) -> Iterator[dict[str, float]]:
    """The entry point of python.yaml."""
    yield from train(config["lr"], config["smoothing"], int(config["epochs"]), seed)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--lr", type=float, default=1e-2)
    parser.add_argument("--smoothing", type=float, default=0.0)
    parser.add_argument("--epochs", type=int, default=15)
    parser.add_argument("--seed", type=int, default=0)
    for metrics in train(**vars(parser.parse_args())):
        print(" ".join(f"{name}={value}" for name, value in metrics.items()))
