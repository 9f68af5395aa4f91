"""Vectors as the store keeps them."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def packed(vector: NDArray[Any]) -> bytes:
    return vector.astype("<f2").tobytes()


def matrix(vectors: Iterable[bytes | None]) -> NDArray[np.float32]:
    rows = [vector for vector in vectors if vector]
    if not rows:
        return np.zeros((0, 0), np.float32)
    return np.frombuffer(b"".join(rows), "<f2").reshape(len(rows), -1).astype(np.float32)


def unpacked(vectors: Mapping[str, bytes | None]) -> dict[str, NDArray[np.float32]]:
    return dict(zip(vectors, matrix(vectors.values()), strict=True))
