"""Trains each model from given weights on given batches, and prints its losses. Input and output are JSON."""

from __future__ import annotations

import json
import sys
from typing import Any

import torch
from tasks import TASKS
from torch import nn


def load(model: nn.Module, weights: torch.Tensor) -> None:
    """The kit keeps a linear layer's weights as [inputs, outputs]."""
    transposed = {id(layer.weight) for layer in model.modules() if isinstance(layer, nn.Linear)}
    parameters = list(model.parameters())
    for parameter, values in zip(parameters, weights.split([each.numel() for each in parameters])):
        target = parameter.data.T if id(parameter) in transposed else parameter.data
        target.copy_(values.view(target.shape))


def losses(case: dict[str, Any]) -> list[float]:
    model = TASKS[case["track"]](case["system"], case["config"]).model()
    load(model, torch.tensor(case["weights"]))
    optimiser = torch.optim.Adam(model.parameters(), lr=case["config"]["lr"])
    seen = []
    for batch in case["batches"]:
        x, y = (torch.tensor([example[part] for example in batch]) for part in "xy")
        optimiser.zero_grad()
        loss = nn.functional.mse_loss(model(x), y)
        loss.backward()
        optimiser.step()
        seen.append(loss.item())
    return seen


print(json.dumps([losses(case) for case in json.load(sys.stdin)]))
