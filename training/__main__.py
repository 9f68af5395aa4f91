"""Rebuild the shipped weights, and report what each fold of people scores under models that never saw them."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import save

from habitus.config import DEFAULT_MODEL
from habitus.extractors.encoder import Encoder, open_model
from training.calibration import calibrate
from training.corpus import FOLDS, load
from training.linear import fit_filter, logits_of
from training.tuning import cache_states, fit_on_real, fit_on_written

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
    encoder = Encoder(DEFAULT_MODEL)
    model = open_model(DEFAULT_MODEL)
    states = cache_states(model, rows)
    print("Fitting on the written sentences", file=sys.stderr)
    start = fit_on_written(model, [row for row in rows if row.fold is None], states)

    def fit(held_out: int | None) -> dict[str, np.ndarray]:
        print("Fitting on everyone" if held_out is None else f"Fitting without fold {held_out}", file=sys.stderr)
        seen = [message for message in messages if held_out is None or message.fold != held_out]
        seen_rows = [row for message in seen for row in rows[message.rows]]
        weights = fit_filter(seen_rows)
        return weights | fit_on_real(model, start, seen_rows, logits_of(weights, seen), states)

    folds = [fit(number) for number in range(FOLDS)]
    for_all, for_folds = calibrate(encoder, messages, rows, folds)
    options.output.write_bytes(save(fit(None) | for_all))
    if options.folds:
        options.folds.mkdir(parents=True, exist_ok=True)
        for number, (weights, calibration) in enumerate(zip(folds, for_folds, strict=True)):
            (options.folds / f"{number}.safetensors").write_bytes(save(weights | calibration))


if __name__ == "__main__":
    main()
