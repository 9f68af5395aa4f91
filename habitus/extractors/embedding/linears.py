"""A linear map, exact or in 8 bits."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, partial

import torch
from torch.nn import functional

Linear = Callable[[torch.Tensor], torch.Tensor]

_LARGEST_WEIGHT = 63
"""With the eighth bit, sums overflow on processors that lack VNNI."""
_LARGEST_INPUT, _ZERO = 127, 128


def exact(weight: torch.Tensor, bias: torch.Tensor) -> Linear:
    return partial(functional.linear, weight=weight, bias=bias)


def quick(weight: torch.Tensor, bias: torch.Tensor) -> Linear:
    """In 8 bits where this processor and this torch can, and otherwise exact."""
    return _quantised(weight, bias) if _can_quantise() else exact(weight, bias)


def _quantised(weight: torch.Tensor, bias: torch.Tensor) -> Linear:
    """Each token has its own scale. Torch's quantised modules scale by the batch, so a score would depend on it."""
    scales = weight.abs().amax(1).clamp(min=1e-12) / _LARGEST_WEIGHT
    packed = torch.ops.onednn.qlinear_prepack((weight / scales[:, None]).round().to(torch.int8), [256, weight.shape[1]])
    zeros = torch.zeros(len(scales), dtype=torch.long)

    def apply(states: torch.Tensor) -> torch.Tensor:
        scale = torch.maximum(states.amax(1, True), -states.amin(1, True)).clamp_(min=1e-12) / _LARGEST_INPUT
        small = (states * scale.reciprocal()).add_(_ZERO + 0.5).to(torch.uint8)
        product: torch.Tensor = torch.ops.onednn.qlinear_pointwise(
            small, 1.0, _ZERO, packed, scales, zeros, None, 1.0, 0, torch.float32, "none", [], ""
        )
        return product.mul_(scale).add_(bias)

    return apply


@cache
def _can_quantise() -> bool:
    """The operators are not a stable part of torch, so they are tried on a product whose answer is known."""
    if not torch.backends.cpu.get_cpu_capability().startswith("AVX"):
        return False
    weight, bias, states = torch.ones(16, 64), torch.ones(16), torch.ones(2, 64)
    try:
        return bool(torch.allclose(_quantised(weight, bias)(states), exact(weight, bias)(states), rtol=0.01))
    except (AttributeError, RuntimeError, TypeError):
        return False
