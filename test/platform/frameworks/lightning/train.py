import hydra
import lightning as L
import torch
from hydra.utils import instantiate
from torch.utils.data import DataLoader, TensorDataset


def loader(size, data_seed, **options):
    x = torch.randn(size, 4, generator=torch.Generator().manual_seed(data_seed))
    return DataLoader(TensorDataset(x, x.abs().mean(1, keepdim=True) / 4), **options)


@hydra.main(version_base="1.3", config_path="conf", config_name="config")
def main(cfg):
    if cfg.get("seed"):
        L.seed_everything(cfg.seed)
    model = instantiate(cfg.model)
    logger = instantiate(cfg.logger) if cfg.get("logger") else False
    trainer = instantiate(cfg.trainer, logger=logger)
    trainer.fit(model, loader(512, 0, batch_size=cfg.batch_size, shuffle=True), loader(128, 1, batch_size=64))
    trainer.test(model, loader(128, 2, batch_size=64))


if __name__ == "__main__":
    main()
