"""Dask futures, on two worker processes of one thread."""

from __future__ import annotations

from functools import partial

from common import WORKERS, measure, run_shard
from distributed import Client, LocalCluster

if __name__ == "__main__":
    cluster = LocalCluster(n_workers=WORKERS, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, Client(cluster) as client:
        measure(lambda work, shards: client.gather(client.map(partial(run_shard, work), range(shards), pure=False)))
