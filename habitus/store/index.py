"""The Chroma index of ids and vectors. Only the worker opens it, and SQLite can always rebuild it."""

from __future__ import annotations

import json
import shutil
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from habitus.system.files import private_folder, write_atomic

if TYPE_CHECKING:
    from numpy.typing import NDArray

_MANIFEST = "seal.json"
_CHUNK = 2000


def matches_manifest(folder: Path) -> bool:
    """Whether the index is just as its last worker left it. A damaged one can hang Chroma, so no other is opened."""
    try:
        return bool(json.loads((folder / _MANIFEST).read_bytes()) == _files(folder))
    except (OSError, ValueError):
        return False


def discard(folder: Path) -> None:
    if folder.is_file():
        folder.unlink()
    shutil.rmtree(folder, ignore_errors=True)


def _files(folder: Path) -> dict[str, list[int]]:
    files = {str(path.relative_to(folder)): path.stat() for path in folder.rglob("*") if path.is_file()}
    return {name: [status.st_size, status.st_mtime_ns] for name, status in files.items() if name != _MANIFEST}


def _ids(collection: Any) -> set[str]:
    ids: set[str] = set()
    while page := collection.get(include=[], limit=_CHUNK, offset=len(ids))["ids"]:
        ids.update(page)
    return ids


class VectorIndex:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._client: Any = None
        self._held: dict[str, set[str]] = {}
        """The ids in each collection, which nobody else writes to."""

    def update(
        self, name: str, wanted: Collection[str], vectors: Callable[[list[str]], Mapping[str, NDArray[Any]]]
    ) -> None:
        """Make the collection hold exactly the ids in `wanted`."""
        collection = self._collection(name)
        # Taken out, so that after a failure the collection is asked again.
        held = self._held.pop(name, None) or _ids(collection)
        stale, missing = sorted(held.difference(wanted)), sorted(set(wanted) - held)
        for start in range(0, len(stale), _CHUNK):
            collection.delete(stale[start : start + _CHUNK])
        for start in range(0, len(missing), _CHUNK):
            if found := vectors(missing[start : start + _CHUNK]):
                collection.add(list(found), list(found.values()))
                held.update(found)
        self._held[name] = held.difference(stale)

    def nearest(self, name: str, vector: NDArray[Any], count: int) -> dict[str, float]:
        """The cosine of each of the nearest ids."""
        found = self._collection(name).query([vector], n_results=count, include=["distances"])
        return {key: 1 - distance for key, distance in zip(found["ids"][0], found["distances"][0], strict=True)}

    def is_whole(self) -> bool:
        return (self._folder / "chroma.sqlite3").exists() if self._client else matches_manifest(self._folder)

    def reset(self) -> None:
        self._release()
        discard(self._folder)

    def close(self) -> None:
        if self._client:
            whole = self.is_whole()
            self._release()
            if whole:
                write_atomic(self._folder / _MANIFEST, json.dumps(_files(self._folder)))

    def _release(self) -> None:
        client, self._client = self._client, None
        self._held.clear()
        if client:
            client.close()

    def _collection(self, name: str) -> Any:
        if not self.is_whole():
            self.reset()
        if not self._client:
            import chromadb.config

            (private_folder(self._folder) / _MANIFEST).unlink(missing_ok=True)
            self._client = chromadb.PersistentClient(self._folder, chromadb.config.Settings(anonymized_telemetry=False))
        return self._client.get_or_create_collection(
            name, configuration={"hnsw": {"space": "cosine"}}, embedding_function=None
        )
