"""The reference studies named as arguments, as one serial PyTorch script: tune each system, then run 8 pairs."""

from __future__ import annotations

import json
import sys
from statistics import mean

import torch
from tasks import TASKS, Task
from torch.nn.functional import mse_loss

TRAINING_EXAMPLES = 400
BATCH = 32


def run_shard(task: Task, seed: int) -> dict[str, float]:
    torch.manual_seed(seed)
    (x, y), val, test = (task.draw(count) for count in (TRAINING_EXAMPLES, task.held_out, task.held_out))
    model = task.model()
    orders = [torch.randperm(len(x)) for _ in range(task.epochs)]
    task.fit_front_end(x)
    inputs = task.front_end(x)
    optimiser = torch.optim.Adam(model.parameters(), lr=task.config["lr"])
    for order in orders:
        for batch in order.split(BATCH):
            optimiser.zero_grad()
            chosen = inputs[batch]
            mse_loss(model(chosen), task.noisy(chosen, y[batch])).backward()
            optimiser.step()
    with torch.no_grad():
        val_mse, test_mse = (mse_loss(model(task.front_end(held[0])), held[1]).item() for held in (val, test))
        return {"val_mse": val_mse, "test_mse": test_mse, **task.signature(model, *test)}


def run_system(kind: type[Task], system: str) -> tuple[int, dict[str, float]]:
    """The number of shards, and the mean metrics over the paired seeds."""
    configs = kind.configs(system)
    sweep = [[run_shard(kind(system, config), seed)["val_mse"] for seed in range(1000, 1004)] for config in configs]
    best = configs[sweep.index(min(sweep, key=mean))]
    pairs = [run_shard(kind(system, best), seed) for seed in range(8)]
    return sum(map(len, sweep)) + len(pairs), {name: mean(run[name] for run in pairs) for name in pairs[0]}


if __name__ == "__main__":
    # An optimiser's first use imports as much again as torch itself, which is part of any script's start.
    torch.optim.Adam([torch.zeros(1)])
    results = 0
    for name in sys.argv[1:]:
        for system in ("baseline", "idea"):
            shards, means = run_system(TASKS[name], system)
            results += shards
            print(name, system, means)
    print(json.dumps({"results": results}))
