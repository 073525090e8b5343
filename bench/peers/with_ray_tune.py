"""A Ray Tune grid, with actors reused."""

from __future__ import annotations

import ray
from common import WORKERS, measure, run_shard
from ray import tune


def run_all(work: str, shards: int) -> list[float]:
    tuner = tune.Tuner(
        lambda config: {"loss": run_shard(work, config["index"])},
        param_space={"index": tune.grid_search(list(range(shards)))},
        tune_config=tune.TuneConfig(reuse_actors=True),
        run_config=tune.RunConfig(verbose=0),
    )
    return [result.metrics["loss"] for result in tuner.fit()]


ray.init(num_cpus=WORKERS, include_dashboard=False, _node_ip_address="127.0.0.1", log_to_driver=False)
measure(run_all)
