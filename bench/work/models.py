"""The models of the five reference studies in PyTorch, with their parameters in the kit's order."""

from __future__ import annotations

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

WIDTH = 32
HEADS = 2
KPZ_DT = 0.025
BLOCH_GRID = torch.arange(16) / 16


def mlp(inputs: int, outputs: int) -> nn.Module:
    return nn.Sequential(nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU(), nn.Linear(64, outputs))


class Corrected(nn.Module):
    def __init__(self, guess: Tensor) -> None:
        super().__init__()
        self.guess = guess
        self.network = mlp(32, 32)

    def forward(self, x: Tensor) -> Tensor:
        return x @ self.guess + self.network(x)


def zones_on(u: Tensor, zones: Tensor) -> Tensor:
    """Multiplies real and imaginary parts by exp(-2 pi i m x)."""
    angle = -2 * math.pi * zones * BLOCH_GRID
    cos, sin, (real, imaginary) = angle.cos(), angle.sin(), u.chunk(2, 1)
    return torch.cat([real * cos - imaginary * sin, real * sin + imaginary * cos], 1)


class GaugeCovariant(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.network = mlp(3, 32)

    def forward(self, x: Tensor) -> Tensor:
        zones = (x[:, 2:] / 2).round()
        return zones_on(self.network(torch.cat([x[:, :2], x[:, 2:] - 2 * zones], 1)), zones)


def differences(fields: Tensor) -> Tensor:
    """From each site to its six neighbours: those ahead, then those behind."""
    h = fields.view(-1, 8, 8, 8)
    return (torch.stack([h.roll(shift, axis) for shift in (-1, 1) for axis in (3, 2, 1)]) - h).flatten(2)


def squared_gradient(steps: Tensor) -> Tensor:
    return ((steps[:3] - steps[3:]) / 2).square().sum(0)


class KpzCell(nn.Module):
    def __init__(self, lam: float) -> None:
        super().__init__()
        self.lam = lam
        self.stencil = nn.Parameter(torch.empty(7).uniform_(-0.1, 0.1))
        self.bias = nn.Parameter(torch.zeros(1))

    def forward(self, h: Tensor) -> Tensor:
        steps = differences(h)
        linear = self.stencil[0] * h + (self.stencil[1:] @ steps.flatten(1)).view_as(h) + self.bias
        return h + KPZ_DT * (linear + self.lam / 2 * squared_gradient(steps))


class Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1 = nn.LayerNorm(WIDTH)
        self.query, self.key, self.value, self.merge = (nn.Linear(WIDTH, WIDTH) for _ in range(4))
        self.norm2 = nn.LayerNorm(WIDTH)
        self.feed_forward = nn.Sequential(nn.Linear(WIDTH, 64), nn.ReLU(), nn.Linear(64, WIDTH))

    def forward(self, x: Tensor, first_wanted: int) -> Tensor:
        normed = self.norm1(x)
        parts = self.query(normed[:, first_wanted:]), self.key(normed), self.value(normed)
        query, key, value = (part.unflatten(2, (HEADS, -1)).transpose(1, 2) for part in parts)
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        mixed = x[:, first_wanted:] + self.merge(attended)
        return mixed + self.feed_forward(self.norm2(mixed))


class Transformer(nn.Module):
    """As in the kit, the last block computes only the token that is read."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Linear(1, WIDTH)
        self.position = nn.Embedding.from_pretrained(0.02 * torch.randn(32, WIDTH), freeze=False)
        self.first, self.second = Block(), Block()
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 1))

    def forward(self, x: Tensor) -> Tensor:
        placed = self.embed(x[..., None]) + self.position.weight
        return self.head(self.second(self.first(placed, 0), -1)[:, 0])
