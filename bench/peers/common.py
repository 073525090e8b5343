"""What each peer's script shares. Its arguments are WORK SHARDS [--warm-up]."""

from __future__ import annotations

import importlib
import json
import sys
import time
from collections.abc import Callable

WORKERS = 2
WARM_UP_SHARDS = 2000


def run_shard(work: str, index: int) -> float:
    """Imports the work where it runs, so that a peer's driver never pays for PyTorch."""
    config = {"lr": (1 + index // 2 % 4) / 1000}
    return float(importlib.import_module(work).run(("baseline", "idea")[index % 2], config, index // 8)["loss"])


def measure(run_all: Callable[[str, int], list[float]]) -> None:
    work, shards = sys.argv[1], int(sys.argv[2])
    if "--warm-up" in sys.argv:
        run_all(work, WARM_UP_SHARDS)
    start = time.perf_counter()
    losses = run_all(work, shards)
    print(json.dumps({"seconds": time.perf_counter() - start, "results": len(losses)}))
