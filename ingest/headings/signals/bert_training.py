"""Fine-tunes BERT to predict depths. The frozen layers run once, and their outputs are kept for every epoch."""

from copy import deepcopy
from typing import NamedTuple

import numpy as np
import torch

from annexa.progress import Progress
from ingest.headings.pieces import Flags, Floats
from ingest.headings.signals.bert import DEEPEST, DepthRegression, Head, batches, load_pretrained, quickest_type

_LAYERS_ON_A_CPU = 2
# The paper's two epochs and rate. The head starts from nothing, and has to learn faster.
_EPOCHS, _RATE, _RATE_OF_HEAD = 2, 5e-5, 2e-3
# A batch has texts of one length, so a step mixes several.
_BATCH, _BATCHES_IN_A_STEP = 16, 3


class _Batch(NamedTuple):
    rows: torch.Tensor
    hidden: torch.Tensor  # out of the frozen layers


class FineTuning:
    def __init__(self, base: str, layers: int | None) -> None:
        self._device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self._type = quickest_type(self._device)
        self._tokeniser, self._encoder = load_pretrained(base)
        all_layers = self._encoder.encoder.layer
        layers = layers or (len(all_layers) if self._device.type == "cuda" else _LAYERS_ON_A_CPU)
        self._frozen, self._top = all_layers[:-layers], all_layers[-layers:]

    def fit(
        self, texts: list[str], layout: np.ndarray, depths: Floats, weights: Floats, held: Flags, progress: Progress
    ) -> tuple[DepthRegression, Floats]:
        """A model of all the rows, and the depths that one trained without the `held` rows predicts for them."""
        self._layout, self._depths, self._weights = (
            torch.tensor(column, dtype=torch.float32, device=self._device)
            for column in (layout, depths.clip(max=DEEPEST), weights / weights.mean())
        )
        learnt, unseen = (self._encode(texts, np.flatnonzero(part), progress) for part in (~held, held))
        top, head = self._tune(learnt, progress)
        predicted = np.zeros(len(texts))
        with torch.no_grad():
            for batch in unseen:
                predicted[batch.rows.numpy()] = self._predict(top, head, batch).cpu().numpy()
        top, head = self._tune(learnt + unseen, progress)
        self._encoder.encoder.layer = self._frozen + top
        return DepthRegression(self._tokeniser, self._encoder.cpu(), head.cpu()), predicted[held]

    @torch.no_grad()
    def _encode(self, texts: list[str], rows: np.ndarray, progress: Progress) -> list[_Batch]:
        lower = torch.nn.Sequential(*deepcopy(self._frozen)).to(self._device, self._type)
        rows, done = np.random.default_rng(0).permutation(rows), 0
        encoded: list[_Batch] = []
        for own, tokens in batches(self._tokeniser, [texts[row] for row in rows], 4 * _BATCH):
            hidden = lower(self._encoder.embeddings(tokens).to(self._device, self._type)).cpu()
            encoded += map(_Batch, torch.from_numpy(rows[own]).split(_BATCH), hidden.split(_BATCH))
            progress(done := done + len(own), len(rows), "Encoding blocks")
        return encoded

    def _tune(self, encoded: list[_Batch], progress: Progress) -> tuple[torch.nn.ModuleList, Head]:
        torch.manual_seed(0)
        top = deepcopy(self._top).to(self._device).train()
        spread = self._layout.std(dim=0).clip(min=0.05)
        head = Head(self._encoder.config.hidden_size, self._layout.mean(dim=0), spread).to(self._device)
        groups = [{"params": top.parameters(), "lr": _RATE}, {"params": head.parameters(), "lr": _RATE_OF_HEAD}]
        optimiser = torch.optim.AdamW(groups, fused=True)
        steps = torch.cat([torch.randperm(len(encoded)) for _ in range(_EPOCHS)]).split(_BATCHES_IN_A_STEP)
        # Up for the first tenth of the steps, then down to nothing.
        rates = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda n: min(10 * (n + 1), len(steps) - n) / len(steps))
        for done, step in enumerate(steps, 1):
            for batch in (encoded[place] for place in step.tolist()):
                errors = self._predict(top, head, batch) - self._depths[batch.rows]
                ((errors**2 * self._weights[batch.rows]).sum() / (_BATCH * _BATCHES_IN_A_STEP)).backward()
            torch.nn.utils.clip_grad_norm_([*top.parameters(), *head.parameters()], 1.0)
            optimiser.step()
            optimiser.zero_grad()
            rates.step()
            progress(done, len(steps), "Fine-tuning")
        return top.eval(), head.eval()

    def _predict(self, top: torch.nn.ModuleList, head: Head, batch: _Batch) -> torch.Tensor:
        hidden = batch.hidden.to(self._device, torch.float32)
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._type == torch.bfloat16):
            for layer in top:
                hidden = layer(hidden)
        return head(hidden, self._layout[batch.rows])
