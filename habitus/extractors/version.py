"""The extractor's version: a digest of its code, its rules and its weights, so that it follows every change."""

import zlib
from functools import cache
from pathlib import Path

_SOURCES = (".py", ".toml", ".txt", ".json", ".safetensors")


@cache
def extractor_version() -> str:
    digest = 0
    for path in sorted(path for path in Path(__file__).parent.rglob("*.*") if path.suffix in _SOURCES):
        digest = zlib.crc32(path.read_bytes(), digest)
    return f"{digest:08x}"
