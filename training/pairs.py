"""Rebuild the pair model, which tells a restatement from a replacement and from a look-alike."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.numpy import save
from torch.nn import functional

from habitus.config import DEFAULT_MODEL
from habitus.extractors.compare.alignment import align
from habitus.extractors.compare.pairs import Chances, Weights, chances_of, decide
from habitus.extractors.embedding.encoder import Encoder
from training.pair_examples import FOLDS, Example, examples

SHIPPED = Path(__file__).parent.parent / "habitus" / "extractors" / "embedding" / "data" / "pairs.safetensors"

NETWORKS = 5
WIDTH = 32
EPOCHS = 14
BATCH = 128
LEARNING_RATE = 8e-3
_DROPOUT = 0.15


class Network(torch.nn.Module):
    """`habitus.extractors.compare.pairs` runs the same steps on numpy."""

    def __init__(self, term_features: int, whole_features: int) -> None:
        super().__init__()
        self.term = torch.nn.Linear(term_features, WIDTH)
        self.side = torch.nn.Linear(2 * WIDTH + whole_features, WIDTH)
        self.pair = torch.nn.Linear(2 * WIDTH + whole_features, WIDTH)
        self.answer = torch.nn.Linear(WIDTH, len(Chances._fields))

    def forward(self, terms: torch.Tensor, present: torch.Tensor, whole: torch.Tensor) -> torch.Tensor:
        terms = self.term(terms).relu() * present[..., None]
        sides = torch.cat([terms.sum(2) / 3, terms.amax(2), torch.stack([whole, whole], 1)], 2)
        sides = self.side(functional.dropout(sides, _DROPOUT, self.training)).relu()
        pair = self.pair(torch.cat([sides.amax(1), sides.amin(1), whole], 1)).relu()
        return self.answer(functional.dropout(pair, _DROPOUT, self.training))


def rebuild(encoder: Encoder, output: Path = SHIPPED) -> None:
    output.write_bytes(save(dict(fit(examples(encoder)))))


def fit(seen: Sequence[Example]) -> Weights:
    parts = [align([each.pair for each in seen[at : at + BATCH]]) for at in range(0, len(seen), BATCH)]
    given = [torch.from_numpy(np.concatenate(column)) for column in zip(*parts, strict=True)]
    labels = torch.tensor([each.label for each in seen])
    states = [_fit_network(given, labels, seed).state_dict() for seed in range(NETWORKS)]
    return {name: np.stack([state[name].numpy() for state in states]) for name in states[0]}


def _fit_network(given: list[torch.Tensor], labels: torch.Tensor, seed: int) -> Network:
    torch.manual_seed(seed)
    network = Network(given[0].shape[-1], given[-1].shape[-1])
    optimiser = torch.optim.AdamW(network.parameters(), LEARNING_RATE, weight_decay=0.1, fused=True)
    for epoch in range(EPOCHS):
        optimiser.param_groups[0]["lr"] = LEARNING_RATE * (1 - epoch / EPOCHS)
        for batch in torch.randperm(len(labels)).split(BATCH):
            functional.cross_entropy(network(*(column[batch] for column in given)), labels[batch]).backward()
            optimiser.step()
            optimiser.zero_grad()
    return network


def validate(encoder: Encoder) -> None:
    """Print what becomes of each kind of pair, under weights that were fitted without its subject."""
    found = examples(encoder)
    by_rules = Counter((each.label, each.pair.ruled) for each in found)
    with_model: Counter[tuple[int, str | None]] = Counter()
    for fold in range(FOLDS):
        held_out = [each for each in found if each.fold == fold]
        chances = chances_of([each.pair for each in held_out], fit([each for each in found if each.fold != fold]))
        with_model.update((each.label, decide(each.pair, c)) for each, c in zip(held_out, chances, strict=True))
    for label, name in enumerate(Chances._fields):
        for relation in ("same", "opposes", "unsure", None):
            key = label, relation
            print(f"labelled {name}, found {relation}: {by_rules[key]} by the rules, {with_model[key]} with the model")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training.pairs", description=__doc__)
    parser.add_argument("--output", type=Path, default=SHIPPED)
    parser.add_argument("--validate", action="store_true", help="cross-validate by subject, and write nothing")
    options = parser.parse_args()
    encoder = Encoder(DEFAULT_MODEL)
    if options.validate:
        validate(encoder)
    else:
        rebuild(encoder, options.output)


if __name__ == "__main__":
    main()
