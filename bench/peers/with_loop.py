"""One process, one shard after another."""

from common import measure, run_shard

measure(lambda work, shards: [run_shard(work, index) for index in range(shards)])
