"""Rebuild the shipped weights: those of the learned score, and those of the pair model."""

from __future__ import annotations

import argparse
from pathlib import Path

from safetensors.numpy import save

from habitus.config import DEFAULT_MODEL
from habitus.extractors.embedding.encoder import Encoder
from training import pairs
from training.corpus import load
from training.score import fit_score


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with en.jsonl, vi.jsonl, zh.jsonl and written-*.jsonl")
    parser.add_argument("--output", type=Path, default=pairs.SHIPPED.parent, help="the folder for the weights")
    parser.add_argument("--folds", type=Path, help="a folder for each fold's weights, to validate them end to end")
    options = parser.parse_args()
    try:
        messages, rows = load(options.corpus)
    except FileNotFoundError as error:
        parser.error(f"{error.filename} is missing")
    encoder = Encoder(DEFAULT_MODEL)
    shipped, folds = fit_score(encoder, messages, rows)
    (options.output / "weights.safetensors").write_bytes(save(shipped))
    pairs.rebuild(encoder, options.output / pairs.SHIPPED.name)
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        for number, weights in enumerate(folds):
            (options.folds / f"{number}.safetensors").write_bytes(save(weights))


if __name__ == "__main__":
    main()
