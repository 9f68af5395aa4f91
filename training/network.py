"""Fits the network that reads the frozen model's states. `habitus.extractors.detect.network` runs it on numpy."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from habitus.extractors.detect.features import sentence_features
from habitus.extractors.detect.network import KIND, KINDS, LURE, LURES, MOST_TOKENS, PERSONAL, THEME
from habitus.extractors.language.catalogue import themes
from training.corpus import Row

WIDTH, EPOCHS, BATCH, LEARNING_RATE = 160, 6, 64, 2e-3
_PLENTIFUL = 3
"""An epoch draws one in so many of the written sentences and of the real ones with no label of interest."""
_DIRECT = 0.45
"""Scales the layers that go straight to the themes, so that they learn at the pace of the rest."""
_UNKNOWN = -100

States = Mapping[str, tuple[np.ndarray, np.ndarray]]


class Net(torch.nn.Module):
    def __init__(self, size: int, rules: int) -> None:
        super().__init__()
        outputs = THEME.start + 1 + len(themes())
        self.token, self.whole = torch.nn.Linear(size, WIDTH), torch.nn.Linear(size + rules, WIDTH)
        self.answer = torch.nn.Linear(3 * WIDTH, outputs)
        self.word, self.vector = (torch.nn.Linear(size, outputs - THEME.start) for _ in range(2))
        torch.nn.init.zeros_(self.vector.weight)
        # Written sentences have base rates of their own. This is not shipped.
        self.written = torch.nn.Parameter(torch.zeros(outputs))

    def forward(self, tokens: torch.Tensor, present: torch.Tensor, whole: torch.Tensor) -> torch.Tensor:
        present = present & (torch.rand(present.shape) > 0.12)
        present[:, 0] = True
        tokens = tokens * functional.dropout(torch.ones_like(tokens[:, :1]), 0.22)
        whole = functional.dropout(whole, 0.25)
        hidden = self.token(tokens).relu() * present[..., None]
        pooled = [hidden.amax(1) / 2, hidden.sum(1) / present.sum(1, keepdim=True), self.whole(whole).relu()]
        votes = self.word(tokens).masked_fill(~present[..., None], -1e4).amax(1)
        direct = _DIRECT * (votes + self.vector(whole[:, : tokens.shape[2]]))
        return self.answer(functional.dropout(torch.cat(pooled, 1), 0.3)) + functional.pad(direct, (THEME.start, 0))


class Lessons:
    """The rows as tensors, with each input scaled to a mean of 0 and a deviation of 1."""

    def __init__(self, rows: list[Row], states: States) -> None:
        self.rows = rows
        self.tokens = [torch.from_numpy(states[row.sentence.reading.text][1][:MOST_TOKENS]) for row in rows]
        vectors = torch.from_numpy(np.array([states[row.sentence.reading.text][0] for row in rows], np.float32))
        rules = torch.tensor([sentence_features(row.sentence) for row in rows], dtype=torch.float)
        sample = torch.cat(self.tokens[::7]).float()
        self.scales = {
            "token": (sample.mean(0), sample.std(0)),
            "whole": (
                functional.pad(vectors.mean(0), (0, rules.shape[1])),
                functional.pad(vectors.std(0), (0, rules.shape[1]), value=1),
            ),
        }
        self.scales |= {"word": self.scales["token"], "vector": (vectors.mean(0), vectors.std(0))}
        self.whole = (torch.cat([vectors, rules], 1) - self.scales["whole"][0]) / self.scales["whole"][1]
        binary = [[r.lasting, r.plain, r.alone, r.scope and r.scope == "user"] for r in rows]
        self.binary = torch.tensor(np.array(binary, float), dtype=torch.float)
        names = {"kind": KINDS, "lure": LURES, "theme": ("", *themes())}
        self.classes = {
            name: torch.tensor([_UNKNOWN if (label := getattr(r, name)) is None else known.index(label) for r in rows])
            for name, known in names.items()
        }
        self.written = torch.tensor([not row.person for row in rows])
        self.plentiful = np.array([_is_plentiful(row) for row in rows])
        self.weights = torch.tensor([_weight(row) * (_PLENTIFUL if _is_plentiful(row) else 1) for row in rows])
        # At their true share, the sentences on no theme would drown the rest. The blend sets the base rate again.
        self.theme_weights = torch.tensor([row.weight * (2 if row.person and row.theme else 1) for row in rows])

    def fit(self, held_out: int | None, networks: int) -> dict[str, np.ndarray]:
        """So many networks, side by side, with the scaling folded into their first layers."""
        seen = np.flatnonzero([held_out is None or row.fold != held_out for row in self.rows])
        nets = [self._fit_one(seen, seed) for seed in range(networks)]
        fitted = {}
        for name, (mean, deviation) in self.scales.items():
            weight = torch.cat([getattr(net, name).weight for net in nets]) / deviation
            fitted[f"{name}.weight"] = weight
            fitted[f"{name}.bias"] = torch.cat([getattr(net, name).bias for net in nets]) - weight @ mean
        for part in ("weight", "bias"):
            fitted[f"word.{part}"] *= _DIRECT
            fitted[f"vector.{part}"] = _DIRECT * torch.stack(fitted[f"vector.{part}"].chunk(networks)).mean(0)
        parts = [net.answer.weight.split(WIDTH, 1) for net in nets]
        fitted["answer.weight"] = torch.cat([part for same in zip(*parts, strict=True) for part in same], 1) / networks
        fitted["answer.bias"] = sum(net.answer.bias for net in nets) / networks
        return {name: (value if "bias" in name else value.half()).detach().numpy() for name, value in fitted.items()}

    def _fit_one(self, seen: np.ndarray, seed: int) -> Net:
        torch.manual_seed(seed)
        random = np.random.default_rng(seed)
        size = self.tokens[0].shape[1]
        net = Net(size, self.whole.shape[1] - size)
        optimiser = torch.optim.AdamW(net.parameters(), LEARNING_RATE, weight_decay=0.1, fused=True)
        batches = [batch for _ in range(EPOCHS) for batch in self._batches(seen, random)]
        for step, batch in enumerate(batches):
            optimiser.param_groups[0]["lr"] = LEARNING_RATE * min((step + 1) / 50, 1 - step / len(batches))
            self._loss(net, batch).backward()
            optimiser.step()
            optimiser.zero_grad()
        return net

    def _batches(self, seen: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
        drawn = seen[random.random(len(seen)) < np.where(self.plentiful[seen], 1 / _PLENTIFUL, 1)]
        ordered = drawn[np.argsort([len(self.tokens[at]) * random.uniform(0.85, 1.15) for at in drawn])]
        return [ordered[at : at + BATCH] for at in random.permutation(range(0, len(ordered), BATCH))]

    def _loss(self, net: Net, batch: np.ndarray) -> torch.Tensor:
        tokens = pad_sequence([self.tokens[at] for at in batch], batch_first=True).float()
        present = torch.arange(tokens.shape[1]) < torch.tensor([len(self.tokens[at]) for at in batch])[:, None]
        mean, deviation = self.scales["token"]
        outputs = net((tokens - mean) / deviation, present, self.whole[batch]) + self.written[batch, None] * net.written
        targets = self.binary[batch]
        binary = functional.binary_cross_entropy_with_logits(
            outputs[:, : PERSONAL + 1], targets.nan_to_num(), reduction="none"
        )
        loss = (binary * ~targets.isnan()) @ torch.tensor([1.0, 1.0, 1.5, 0.4])
        for name, place, share in (("kind", KIND, 0.4), ("lure", LURE, 0.3)):
            loss += share * functional.cross_entropy(outputs[:, place], self.classes[name][batch], reduction="none")
        on_theme = functional.cross_entropy(outputs[:, THEME], self.classes["theme"][batch], reduction="none")
        return (loss * self.weights[batch] + on_theme * self.theme_weights[batch]).mean()


def _is_plentiful(row: Row) -> bool:
    if not row.person:
        return row.lasting is not None
    return not (row.lasting or row.plain or row.theme or row.lure) and row.alone is None


def _weight(row: Row) -> float:
    return row.weight * (1.0 if row.person else 0.3 if row.lasting is None else 0.2)
