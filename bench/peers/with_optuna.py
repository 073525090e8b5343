"""Optuna on a journal file, which is its fastest storage that two processes can share."""

from __future__ import annotations

from concurrent.futures import ProcessPoolExecutor

import optuna
from common import WORKERS, measure, run_shard
from optuna.storages.journal import JournalFileBackend, JournalStorage

optuna.logging.set_verbosity(optuna.logging.ERROR)


def study_of(shards: int) -> optuna.Study:
    storage = JournalStorage(JournalFileBackend(f"{shards}.journal"))
    sampler = optuna.samplers.RandomSampler()
    return optuna.create_study(study_name="bench", storage=storage, sampler=sampler, load_if_exists=True)


def work_on(work: str, shards: int) -> None:
    study_of(shards).optimize(lambda trial: run_shard(work, trial.number), n_trials=shards // WORKERS)


def run_all(work: str, shards: int) -> list[float]:
    study = study_of(shards)
    list(workers.map(work_on, [work] * WORKERS, [shards] * WORKERS))
    return [trial.value for trial in study.get_trials(deepcopy=False)]


if __name__ == "__main__":
    with ProcessPoolExecutor(WORKERS) as workers:
        measure(run_all)
