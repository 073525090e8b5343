"""The data, systems and signatures of the five reference studies, as docs/kit.md describes them."""

from __future__ import annotations

import math

import models
import torch
from torch import Tensor, nn


def uniform(low: float, high: float, *shape: int) -> Tensor:
    return torch.empty(shape).uniform_(low, high)


def rms(values: Tensor) -> float:
    return values.square().mean().sqrt().item()


class Task:
    rates: tuple[float, ...]
    epochs: int
    held_out = 200

    def __init__(self, system: str, config: dict[str, float]) -> None:
        self.is_idea = system == "idea"
        self.config = config

    @classmethod
    def configs(cls, system: str) -> list[dict[str, float]]:
        return [{"lr": lr} for lr in cls.rates]

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        raise NotImplementedError

    def model(self) -> nn.Module:
        raise NotImplementedError

    def signature(self, model: nn.Module, x: Tensor, y: Tensor) -> dict[str, float]:
        raise NotImplementedError

    def fit_front_end(self, x: Tensor) -> None:
        pass

    def front_end(self, x: Tensor) -> Tensor:
        return x

    def noisy(self, x: Tensor, y: Tensor) -> Tensor:
        return y


class StochasticExpectation(Task):
    rates, epochs = (0.0015, 0.003, 0.006), 18
    sobol = torch.quasirandom.SobolEngine(1).draw(32)

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        x = uniform(-1, 1, count, 4)
        return x, ((2 * x[:, 0]).sin() + 0.5 * x[:, 1] * x[:, 2] + 0.3 * (math.pi * x[:, 3]).cos())[:, None]

    def model(self) -> nn.Module:
        return models.mlp(4, 1)

    def noisy(self, x: Tensor, y: Tensor) -> Tensor:
        if self.is_idea:
            z = torch.special.ndtri(((self.sobol[: len(y)] + torch.rand(1)) % 1).clamp(1e-7, 1 - 1e-7))
        else:
            z = torch.randn_like(y)
        return y + (0.5 + 0.1 * x[:, :1]) * z

    def signature(self, model: nn.Module, x: Tensor, y: Tensor) -> dict[str, float]:
        def gradient() -> Tensor:
            loss = nn.functional.mse_loss(model(x[:32]), self.noisy(x[:32], y[:32]))
            return nn.utils.parameters_to_vector(torch.autograd.grad(loss, list(model.parameters())))

        with torch.enable_grad():
            return {"grad_variance": torch.stack([gradient() for _ in range(32)]).var(0).sum().item()}


class QuadraticContext(Task):
    rates, epochs = (0.001, 0.003, 0.009), 20
    ring = torch.eye(8).roll(1, 0)
    precision = torch.kron(2 * torch.eye(8) + 2 * (2 * torch.eye(8) - ring - ring.T).contiguous(), torch.eye(4))

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        clean = torch.randn(count, 32) @ torch.linalg.cholesky(self.precision.inverse()).T
        return clean + 0.5 * torch.randn(count, 32), clean

    def model(self) -> nn.Module:
        return models.Corrected((torch.eye(32) + 0.25 * self.is_idea * self.precision).inverse())

    def signature(self, model: nn.Module, x: Tensor, y: Tensor) -> dict[str, float]:
        before, after = (torch.fft.fft(each.view(-1, 8, 4), dim=1)[:, 2] for each in (x, model(x)))
        return {"observed_shrink": ((after * before.conj()).real.sum() / before.abs().square().sum()).item()}


class BlochGauge(Task):
    rates, epochs = (0.001, 0.003, 0.006), 25

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        x = uniform(-1, 1, count, 3) * torch.tensor([1, 1, 5])
        a, b, q = (each[:, None, None] for each in (0.2 + 0.1 * x[:, 0], 2 + x[:, 1], math.pi * x[:, 2]))
        distance = models.BLOCH_GRID[:, None] - torch.arange(-10, 11)
        green = (-(b / a).sqrt() * distance.abs()).exp() / (2 * (a * b).sqrt())
        return x, torch.cat([(green * (q * distance).cos()).sum(2), -(green * (q * distance).sin()).sum(2)], 1)

    def model(self) -> nn.Module:
        return models.GaugeCovariant() if self.is_idea else models.mlp(3, 32)

    def signature(self, model: nn.Module, x: Tensor, y: Tensor) -> dict[str, float]:
        inside = x[x[:, 2] < 3]
        expected = models.zones_on(model(inside), torch.ones(1, 1))
        error = rms(model(inside + torch.tensor([0, 0, 2])) - expected)
        return {"gauge_rmse": error, "gauge_relative_rmse": error / rms(expected)}


class KpzField(Task):
    rates, epochs, held_out = (0.001, 0.003, 0.006), 15, 120

    @classmethod
    def configs(cls, system: str) -> list[dict[str, float]]:
        return [{"lr": lr, "lam": lam * (system == "idea")} for lr, lam in zip(cls.rates, (1.2, 1.8, 2.4))]

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        h = torch.randn(count, 512)
        for _ in range(2):
            h = h + models.differences(h).sum(0) / 8
        h = h * uniform(0.3, 1, count, 1) / h.square().mean(1, keepdim=True).sqrt()
        steps = models.differences(h)
        return h, h + models.KPZ_DT * (0.5 * steps.sum(0) + 1.2 * models.squared_gradient(steps))

    def model(self) -> nn.Module:
        return models.KpzCell(self.config["lam"])

    def signature(self, model: nn.Module, x: Tensor, y: Tensor) -> dict[str, float]:
        roughness = models.squared_gradient(models.differences(x)).mean(1)
        covariance = torch.cov(torch.stack([roughness, (model(x) - x).mean(1)]))
        return {"observed_slope": (covariance[0, 1] / covariance[0, 0]).item()}


class Sequence(Task):
    rates, epochs = (0.0015, 0.003, 0.006), 8

    def draw(self, count: int) -> tuple[Tensor, Tensor]:
        noise = [0.5 * torch.randn(count)]
        for _ in range(33):
            noise.append(0.6 * noise[-1] + 0.4 * torch.randn(count))
        series = torch.stack(noise[1:], 1)
        for periods in ((12, 32), (5, 12)):
            turns = torch.arange(33) / uniform(*periods, count, 1) + uniform(0, 1, count, 1)
            series += uniform(0.5, 1.2, count, 1) * (2 * math.pi * turns).sin()
        return series[:, :32], series[:, 32:]

    def model(self) -> nn.Module:
        return models.Transformer()

    def fit_front_end(self, x: Tensor) -> None:
        powers = torch.fft.rfft(x).abs().square() / 32
        released = powers * (8 / powers.norm(dim=1, keepdim=True)).clamp(max=1) + 8 * torch.randn_like(powers)
        mirrored = nn.functional.pad(released.mean(0)[None], (2, 2), mode="reflect")
        self.spectrum = nn.functional.avg_pool1d(mirrored, 5, 1).clamp(min=8 / math.sqrt(5 * len(x)))

    def front_end(self, x: Tensor) -> Tensor:
        return torch.fft.irfft(torch.fft.rfft(x) / self.spectrum.sqrt()) if self.is_idea else x

    def signature(self, model: nn.Module, x: Tensor, y: Tensor) -> dict[str, float]:
        inputs = self.front_end(x)
        lagged = torch.stack([inputs[:, :-1].flatten(), inputs[:, 1:].flatten()])
        return {
            "input_lag1_corr": torch.corrcoef(lagged)[0, 1].item(),
            "pred_shift_sensitivity": rms(model(self.front_end(x + 0.5)) - model(inputs)) / 0.5,
        }


TASKS: dict[str, type[Task]] = {
    "stochastic_expectation": StochasticExpectation,
    "quadratic_context_multitoken": QuadraticContext,
    "bloch_gauge_pde": BlochGauge,
    "kpz_field_forecast": KpzField,
    "sequence": Sequence,
}
