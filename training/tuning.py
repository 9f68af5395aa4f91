"""Fit the low-rank adapter and its outputs, on states of the frozen layers that are computed once."""

from __future__ import annotations

from typing import Any

import numpy as np
import torch
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from habitus.extractors.detect.scorer import KIND, KINDS, LASTING, PERSONAL
from training.corpus import Row
from training.layers import adaptable_layers, frozen_states

RANK = 16
BATCH = 24
WRITTEN_EPOCHS = 2
REAL_EPOCHS = 2
REAL_NEGATIVES = 1300
WRITTEN = 400
"""How many of each are drawn for an epoch on real messages, beside all the real positives."""
_TOKEN_DROPOUT = 0.14
_SMOOTHING = 0.1
"""The labels leave room, and a model that is sure of them puts its worst mistakes at the top."""

States = dict[str, torch.Tensor]


def cache_states(model: Any, rows: list[Row]) -> States:
    texts = sorted({row.sentence.reading.plain for row in rows})
    return {
        texts[index]: state.half()
        for batch, states in frozen_states(model, texts)
        for index, state in zip(batch, states, strict=True)
    }


class Tuned(torch.nn.Module):
    def __init__(self, model: Any) -> None:
        super().__init__()
        self.layers, linears = adaptable_layers(model)
        self.names = list(linears)
        self.down = torch.nn.ModuleList(torch.nn.Linear(m.in_features, RANK, bias=False) for m in linears.values())
        self.up = torch.nn.ModuleList(torch.nn.Linear(RANK, m.out_features, bias=False) for m in linears.values())
        self.head = torch.nn.Linear(model.get_embedding_dimension(), PERSONAL + 1)
        self.layers.eval()
        for linear, down, up in zip(linears.values(), self.down, self.up, strict=True):
            torch.nn.init.zeros_(up.weight)
            linear.register_forward_hook(lambda _, given, result, down=down, up=up: result + up(down(given[0])))

    def forward(self, sentences: list[torch.Tensor]) -> torch.Tensor:
        states = pad_sequence(sentences, batch_first=True).float()
        mask = torch.arange(states.shape[1]) < torch.tensor([len(each) for each in sentences])[:, None]
        for layer in self.layers:
            states = layer(states, attention_mask=mask[:, None, None, :])
        return self.head(functional.dropout((states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True), 0.1))

    def weights(self) -> dict[str, np.ndarray]:
        found = {f"head.{name}": value.detach().numpy() for name, value in self.head.named_parameters()}
        for name, down, up in zip(self.names, self.down, self.up, strict=True):
            found[f"adapter.{name}.down"] = down.weight.detach().half().numpy()
            found[f"adapter.{name}.up"] = up.weight.detach().half().numpy()
        return found


def fit_on_written(model: Any, rows: list[Row], states: States) -> Tuned:
    """The start of every fit. It has seen no real person, so the folds can share it."""
    torch.manual_seed(0)
    tuned = Tuned(model)
    _fit(tuned, [rows] * WRITTEN_EPOCHS, states, 1.2e-3, np.random.default_rng(0))
    return tuned


def fit_on_real(
    model: Any, start: Tuned, rows: list[Row], lexical: np.ndarray, states: States
) -> dict[str, np.ndarray]:
    """`lexical` holds the filter's logits: negatives that it finds hard are drawn more often."""
    torch.manual_seed(0)
    random = np.random.default_rng(0)
    tuned = Tuned(model)
    tuned.load_state_dict(start.state_dict())
    epochs = [[rows[index] for index in _draw(rows, lexical, random)] for _ in range(REAL_EPOCHS)]
    _fit(tuned, epochs, states, 8e-4, random)
    return tuned.weights()


def _fit(tuned: Tuned, epochs: list[list[Row]], states: States, rate: float, random: np.random.Generator) -> None:
    batches = [batch for rows in epochs for batch in _batches(rows, states, random)]
    trained = [parameter for parameter in tuned.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, rate, weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min((step + 1) / 30, 1 - step / len(batches)))
    for batch in batches:
        _loss(tuned([_thinned(states[row.sentence.reading.plain]) for row in batch]), batch).backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()


def _thinned(tokens: torch.Tensor) -> torch.Tensor:
    kept = torch.rand(len(tokens)) > _TOKEN_DROPOUT
    kept[0] = True
    return tokens[kept]


def _draw(rows: list[Row], lexical: np.ndarray, random: np.random.Generator) -> np.ndarray:
    real, target, weight = (np.array([getattr(row, name) for row in rows]) for name in ("real", "target", "weight"))

    def some(chances: np.ndarray, count: int) -> np.ndarray:
        return random.choice(len(rows), min(count, np.count_nonzero(chances)), replace=False, p=chances / chances.sum())

    hardness = 0.02 + 1 / (1 + np.exp(-lexical))
    negatives = some((real & (target == 0)) * weight * hardness, REAL_NEGATIVES)
    return np.concatenate([np.flatnonzero(real & (target > 0)), negatives, some(~real * weight, WRITTEN)])


def _batches(rows: list[Row], states: States, random: np.random.Generator) -> list[list[Row]]:
    ordered = sorted(rows, key=lambda row: len(states[row.sentence.reading.plain]) * random.uniform(0.88, 1.12))
    return [ordered[at : at + BATCH] for at in random.permutation(range(0, len(ordered), BATCH))]


def _loss(outputs: torch.Tensor, rows: list[Row]) -> torch.Tensor:
    weight = torch.tensor([(row.weight if row.target else 1.0) * (1.0 if row.real else 0.7) for row in rows])
    target = torch.tensor([row.target for row in rows])
    kind = torch.tensor([KINDS.index(row.kind) if row.kind else 0 for row in rows])
    personal = torch.tensor([float(row.scope == "user") for row in rows])
    softened = target * (1 - _SMOOTHING) + 0.3 * _SMOOTHING
    lasting = functional.binary_cross_entropy_with_logits(outputs[:, LASTING], softened, reduction="none")
    details = functional.cross_entropy(outputs[:, KIND], kind, reduction="none")
    details += functional.binary_cross_entropy_with_logits(outputs[:, PERSONAL], personal, reduction="none")
    return (weight * (lasting + 0.4 * target * details)).mean()
