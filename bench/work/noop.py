"""A shard that does no work."""

from __future__ import annotations


def run(system: str, config: dict[str, float], seed: int) -> dict[str, float]:
    return {"loss": config["lr"] + seed % 7 / 100 + (seed % 3 / 100 if system == "idea" else 0.1)}
