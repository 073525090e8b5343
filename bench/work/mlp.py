"""250 steps of Adam on an 8-64-64-1 MLP, with batches of 32."""

from __future__ import annotations

import torch
from torch import nn


def run(system: str, config: dict[str, float], seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    x = torch.randn(1024, 8)
    y = torch.sin(x[:, :1]) + x[:, 1:2] * x[:, 2:3]
    activation = nn.ReLU if system == "baseline" else nn.SiLU
    model = nn.Sequential(nn.Linear(8, 64), activation(), nn.Linear(64, 64), activation(), nn.Linear(64, 1))
    optimiser = torch.optim.Adam(model.parameters(), lr=config["lr"])
    for batch in torch.randint(768, (250, 32)):
        optimiser.zero_grad()
        torch.autograd.backward(nn.functional.mse_loss(model(x[batch]), y[batch]))
        optimiser.step()
    with torch.no_grad():
        return {"loss": nn.functional.mse_loss(model(x[768:]), y[768:]).item()}
