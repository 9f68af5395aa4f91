"""Rebuilds all the shipped weights: the learned score, the pair model, and the grouping and weighing of sentences."""

from __future__ import annotations

import argparse
import json
import subprocess
from importlib.resources import files
from pathlib import Path

from safetensors.numpy import save

from habitus.config import DEFAULT_MODEL
from habitus.extractors.history.worth import fitted
from training import groups, pairs
from training.corpus import load
from training.score import RememberingEncoder, fit_score


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="real labelled messages; without it, only written ones")
    parser.add_argument("--mirror", type=Path, help="the repositories that training/labels/histories.jsonl points into")
    options = parser.parse_args()
    try:
        corpus = load(options.corpus, options.mirror)
    except (FileNotFoundError, subprocess.CalledProcessError) as error:
        parser.error(str(error))
    encoder, folder = RememberingEncoder(DEFAULT_MODEL), pairs.SHIPPED.parent
    shipped, folds = fit_score(encoder, corpus)
    (folder / "weights.safetensors").write_bytes(save(shipped, {"corpus": corpus.digest}))
    pairs.rebuild(encoder)

    # Each step reads the files that the steps before it wrote.
    heard = groups.hear(encoder, corpus, folds)
    (folder / "groups.safetensors").write_bytes(save({"likeness": groups.fit_likeness(encoder, heard)}))
    links = [groups.links_of(encoder, each) for each in heard]
    worth = fitted()._replace(gains=groups.fit_gains(heard, links))
    Path(str(files("habitus.extractors.history") / "worth.json")).write_text(json.dumps(worth._asdict()) + "\n")
    fitted.cache_clear()
    print("Cross-validated by person:", json.dumps(groups.score(heard, links)))


if __name__ == "__main__":
    main()
