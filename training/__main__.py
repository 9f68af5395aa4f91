"""Rebuild the shipped weights."""

from __future__ import annotations

import argparse
from pathlib import Path

from safetensors.numpy import save

from habitus.config import DEFAULT_MODEL
from habitus.extractors.encoder import Encoder
from training.corpus import load
from training.score import fit_score

SHIPPED = Path(__file__).parent.parent / "habitus" / "extractors" / "data" / "weights.safetensors"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with en.jsonl, vi.jsonl, zh.jsonl and written-*.jsonl")
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--folds", type=Path, help="a folder for each fold's weights, to validate them end to end")
    options = parser.parse_args()
    try:
        messages, rows = load(options.corpus)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing")
    shipped, folds = fit_score(Encoder(DEFAULT_MODEL), messages, rows)
    options.output.write_bytes(save(shipped))
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        for number, weights in enumerate(folds):
            (options.folds / f"{number}.safetensors").write_bytes(save(weights))


if __name__ == "__main__":
    main()
