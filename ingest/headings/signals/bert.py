"""The 2020 paper's signal: BERT reads a block and, with the layout's evidence, predicts its depth. 0 is no title."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from ingest.headings.blocks import Blocks
from ingest.headings.evidence import Evidence
from ingest.headings.pieces import Floats, Indices
from ingest.headings.signals.choice import BERT, PRETRAINED_BERT, how_to_train
from ingest.readers.errors import MissingTool

DEEPEST = 4
_MOST_TOKENS = 24
_BATCH = 64
_DROPOUT = 0.25
_HEAD_FILE = "head.safetensors"


class Head(torch.nn.Module):
    """One linear layer on BERT's first output and the standardised evidence."""

    def __init__(self, width: int, mean: torch.Tensor, spread: torch.Tensor) -> None:
        super().__init__()
        self.mean, self.spread = torch.nn.Buffer(mean), torch.nn.Buffer(spread)
        self.dropout = torch.nn.Dropout(_DROPOUT)
        self.of_text, self.of_layout = torch.nn.Linear(width, 1), torch.nn.Linear(len(mean), 1, bias=False)
        torch.nn.init.zeros_(self.of_text.weight)
        torch.nn.init.zeros_(self.of_layout.weight)

    def forward(self, hidden: torch.Tensor, layout: torch.Tensor) -> torch.Tensor:
        standard = ((layout - self.mean) / self.spread).clip(-4, 4)
        return (self.of_text(self.dropout(hidden[:, 0].float())) + self.of_layout(self.dropout(standard)))[:, 0]


class DepthRegression:
    def __init__(self, tokeniser: Any, encoder: Any, head: Head) -> None:
        self.tokeniser, self.encoder, self.head = tokeniser, encoder, head

    @classmethod
    def load(cls, folder: Path) -> "DepthRegression":
        """On the CPU, since every reading process holds its own copy."""
        try:
            saved = load_file(folder / _HEAD_FILE)
            tokeniser, encoder = load_pretrained(str(folder))
            head = Head(encoder.config.hidden_size, saved["mean"], saved["spread"])
            head.load_state_dict(saved)
        except (MissingTool, OSError, SafetensorError, KeyError, RuntimeError) as error:
            raise MissingTool(f"The model in {folder} is incomplete or damaged. {how_to_train(BERT)}") from error
        return cls(tokeniser, encoder.to(quickest_type(torch.device("cpu"))), head.eval())

    def save(self, folder: Path) -> None:
        self.tokeniser.save_pretrained(folder)
        self.encoder.save_pretrained(folder)
        save_file(self.head.state_dict(), folder / _HEAD_FILE)

    @torch.inference_mode()
    def measure(self, path: Path, blocks: Blocks, evidence: Evidence, places: Indices) -> Floats:
        layout, depths = torch.from_numpy(layout_of(evidence, places)), np.zeros(len(places))
        for rows, tokens in batches(self.tokeniser, [blocks.texts[place] for place in places], _BATCH):
            depths[rows] = self.head(self.encoder(tokens).last_hidden_state, layout[rows]).numpy()
        return as_values(depths)


def as_values(depths: Floats) -> Floats:
    """The step from no title to a title says more than a further level does, so the two are weighed apart."""
    return np.column_stack([depths.clip(0, 1), depths.clip(1, DEEPEST) - 1])


def layout_of(evidence: Evidence, places: Indices) -> np.ndarray:
    table = np.array([evidence.columns[name][places] for name in sorted(evidence.columns)], np.float32).T
    # Counts and distances have long tails.
    return np.ascontiguousarray(np.arcsinh(table))


def batches(tokeniser: Any, texts: Sequence[str], size: int) -> Iterator[tuple[list[int], torch.Tensor]]:
    """Texts of one length go together, so that there is no padding to compute or to mask."""
    tokens = tokeniser(list(texts), truncation=True, max_length=_MOST_TOKENS)["input_ids"]
    of_length = defaultdict(list)
    for row, own in enumerate(tokens):
        of_length[len(own)].append(row)
    for rows in of_length.values():
        for batch in (rows[first : first + size] for first in range(0, len(rows), size)):
            yield batch, torch.tensor([tokens[row] for row in batch])


def quickest_type(device: torch.device) -> torch.dtype:
    """Hardware without bfloat16 emulates it, slowly."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.bfloat16 if native else torch.float32


def load_pretrained(name: str) -> tuple[Any, Any]:
    """The tokeniser and the encoder, from a folder or the Hugging Face Hub."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        if (kind := transformers.AutoConfig.from_pretrained(name).model_type) != "bert":
            raise ValueError(f"It is a {kind} model.")
        encoder = transformers.BertModel.from_pretrained(
            name, add_pooling_layer=False, use_safetensors=True, dtype=torch.float32
        )
        return transformers.AutoTokenizer.from_pretrained(name), encoder
    except (OSError, ValueError, SafetensorError) as error:
        raise MissingTool(
            f"Cannot load a BERT model from '{name}': {str(error).splitlines()[0]} Where the Hub can be reached, "
            f"'hf download {PRETRAINED_BERT} --local-dir FOLDER' gets a folder to name with --base."
        ) from error
