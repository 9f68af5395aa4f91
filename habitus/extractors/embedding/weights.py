"""The fitted weights that ship in the package."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import Any, Literal

from numpy.typing import NDArray
from safetensors.numpy import load


@cache
def shipped_weights(name: Literal["weights", "pairs", "groups"]) -> Mapping[str, NDArray[Any]]:
    return load((files(__package__) / "data" / f"{name}.safetensors").read_bytes())
