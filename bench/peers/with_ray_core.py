"""Ray tasks, all submitted at once."""

import ray
from common import WORKERS, measure, run_shard

ray.init(num_cpus=WORKERS, include_dashboard=False, _node_ip_address="127.0.0.1", log_to_driver=False)
task = ray.remote(run_shard)
measure(lambda work, shards: ray.get([task.remote(work, index) for index in range(shards)]))
