"""A pretrained encoder, fine-tuned to score tags. The only title module that imports torch.

B titles, P word pieces, N tokens, K tags.
"""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel

from learning import hardware, pretrained
from learning.progress import Progress
from learning.titles import chain, tags
from learning.titles.features import Batch

MAX_PIECES = 256  # the CRFs alone tag what lies beyond
MARKS = ("case", "glue", "industry", "term")  # what an uncased tokenizer loses, or never had
_MARK_ROWS = 4093
_PARSE_BATCH = 32


@dataclass(frozen=True)
class Settings:
    epochs: int = 10
    min_steps: int = 300  # small sets get more epochs
    max_steps: int = 4000
    batch_size: int = 16
    rate: float = 2e-4
    head_rate: float = 2e-3
    mask: float = 0.1  # the share of pieces hidden, so that context has to do the work
    hide: float = 0.2  # the share of titles shown without each of the marks
    trial_share: float = 0.6  # how much of the training goes by before the held-out fold joins


DEFAULTS = Settings()


class Encoder(nn.Module):
    def __init__(self, backbone: Any, tokenizer: Tokenizer, mask_id: int, count: int) -> None:
        super().__init__()
        self.backbone, self.tokenizer, self.mask_id = backbone, tokenizer, mask_id
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_PIECES)
        width = backbone.config.hidden_size
        self.sharing = tags.sharing(count)
        self.marks = nn.Embedding(_MARK_ROWS, width, padding_idx=0)
        nn.init.zeros_(self.marks.weight)
        self.head = nn.Sequential(nn.Dropout(0.1), nn.Linear(2 * width, len(self.sharing)))
        self.moves = nn.Parameter(torch.zeros(count, count))
        # Half of a small encoder's weights, and few of them would ever see a label.
        backbone.get_input_embeddings().requires_grad_(False)
        self.to(hardware.device())

    @classmethod
    def pretrained(cls, name: str, count: int, seed: int) -> "Encoder":
        torch.manual_seed(seed)
        advice = "set TAGSHELF_TITLE_ENCODER to a folder that holds it, or use the fast preset"
        tokenizer, backbone = pretrained.load(name, advice)
        return cls(backbone, tokenizer.backend_tokenizer, tokenizer.mask_token_id, count)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> "Encoder":
        about = json.loads(arrays["about"].tobytes())
        backbone = AutoModel.from_config(AutoConfig.for_model(**about["config"]))
        tokenizer = Tokenizer.from_str(about["tokenizer"])
        encoder = cls(backbone, tokenizer, about["mask_id"], len(arrays["moves"]))
        encoder.load_state_dict({name: torch.tensor(arrays[name]) for name in encoder.state_dict()})
        return encoder

    def arrays(self) -> dict[str, np.ndarray]:
        """All that parsing needs, so that a saved model works with no download."""
        about = {
            "config": json.loads(self.backbone.config.to_json_string()),
            "tokenizer": self.tokenizer.to_str(),
            "mask_id": self.mask_id,
        }
        weights = {name: value.half().cpu().numpy() for name, value in self.state_dict().items()}
        return weights | {"about": np.frombuffer(json.dumps(about).encode(), dtype=np.uint8)}

    @property
    def transitions(self) -> np.ndarray:
        return self.moves.detach().cpu().numpy()

    def forward(self, pieces: "Pieces", chosen: np.ndarray, noise: Settings | None) -> Tensor:
        """(N, K) scores for the tokens of the chosen titles."""
        device = self.moves.device
        ids, real, marks, ends = (torch.from_numpy(a).to(device) for a in pieces.pad(chosen))
        if noise:
            ids = ids.masked_fill(torch.rand(ids.shape, device=device) < noise.mask, self.mask_id)
            marks = marks * (torch.rand(len(ids), 1, len(MARKS), device=device) >= noise.hide)
        inputs = self.backbone.get_input_embeddings()(ids) + 0.1 * self.marks(marks).sum(2)
        with hardware.mixed_precision():
            states = self.backbone(inputs_embeds=inputs, attention_mask=real).last_hidden_state
        words = states.float().flatten(0, 1)[ends].flatten(1)  # (N, 2 * width): first, last piece
        scores = self.head(words) @ torch.from_numpy(self.sharing).to(device)
        return scores * (ends[:, :1] >= 0)

    def emissions(self, batch: Batch) -> np.ndarray:
        self.eval()
        pieces = Pieces(batch, self.tokenizer)
        scores = np.zeros((len(batch.layout.title), len(self.moves)), dtype=np.float32)
        by_length = np.argsort(pieces.lengths)
        with torch.inference_mode():
            for start in range(0, len(by_length), _PARSE_BATCH):
                chosen = by_length[start : start + _PARSE_BATCH]
                scores[batch.layout.tokens_of(chosen)] = self(pieces, chosen, None).cpu().numpy()
        return scores


class Pieces:
    """Titles cut into the encoder's word pieces."""

    def __init__(self, batch: Batch, tokenizer: Tokenizer) -> None:
        words = [
            [title.text[start:end].encode(errors="replace").decode() for start, end in cut]
            for title, cut in zip(batch.titles, batch.tokens, strict=True)
        ]
        self._encodings = tokenizer.encode_batch(words, is_pretokenized=True)
        self._layout = batch.layout
        traits = np.stack([batch.traits[name] for name in MARKS], axis=1)
        self._marks = np.where(traits == 0, 0, 1 + traits % (_MARK_ROWS - 1))
        self.lengths = np.array([len(encoding) for encoding in self._encodings])

    def pad(self, chosen: np.ndarray) -> tuple[np.ndarray, ...]:
        """Piece ids (B, P), which are real (B, P), marks, and each token's end pieces (N, 2)."""
        width = -(-self.lengths[chosen].max() // 4) * 4  # few shapes: kernels are cached by shape
        ids = np.zeros((len(chosen), width), dtype=np.int64)
        marks = np.zeros((*ids.shape, len(MARKS)), dtype=np.int64)
        ends = []
        for row, title in enumerate(chosen):
            encoding = self._encodings[title]
            ids[row, : len(encoding)] = encoding.ids
            found = np.full((self._layout.lengths[title], 2), -1)
            for place, word in enumerate(encoding.word_ids):
                if word is not None:
                    marks[row, place] = self._marks[self._layout.starts[title] + word]
                    found[word, int(found[word, 0] >= 0) :] = row * width + place
            ends.append(found)
        return ids, np.arange(width) < self.lengths[chosen, None], marks, np.concatenate(ends)


class FineTuning:
    """One run of training, in two stages.

    Five encoders would cost too much, so one serves twice: `trial` leaves a fold out, on which
    the model is scored and calibrated, and `finish` goes on with every title.
    """

    def __init__(
        self,
        encoder: Encoder,
        batch: Batch,
        possible: np.ndarray,
        seed: int,
        progress: Progress,
        settings: Settings = DEFAULTS,
    ) -> None:
        self._encoder, self._layout, self._possible = encoder, batch.layout, possible
        self._settings, self._progress = settings, progress
        self._pieces = Pieces(batch, encoder.tokenizer)
        self._random = np.random.default_rng(seed)
        per_epoch = -(-len(batch.titles) // settings.batch_size)
        wanted = max(settings.epochs * per_epoch, min(settings.min_steps, 30 * per_epoch))
        self._steps, self._done = min(wanted, settings.max_steps), 0
        added = [encoder.moves, *encoder.marks.parameters(), *encoder.head.parameters()]
        tuned = [weight for weight in encoder.backbone.parameters() if weight.requires_grad]
        self._optimizer = torch.optim.AdamW(
            [{"params": tuned, "lr": settings.rate}, {"params": added, "lr": settings.head_rate}],
            fused=True,
        )
        self._schedule = torch.optim.lr_scheduler.LambdaLR(
            self._optimizer, lambda step: min((step + 1) / self._steps * 10, 1 - step / self._steps)
        )

    def trial(self, titles: np.ndarray) -> None:
        self._train(titles, until=int(self._steps * self._settings.trial_share))

    def finish(self, held_out: np.ndarray) -> None:
        """The titles that were held out come twice an epoch, to catch up."""
        self._train(np.append(np.arange(len(self._layout.lengths)), held_out), until=self._steps)

    def _train(self, titles: np.ndarray, until: int) -> None:
        encoder, batches = self._encoder.train(), self._batches(titles)
        while self._done < until:
            self._progress(self._done / self._steps, "Fine-tuning the encoder")
            chosen = next(batches)
            scores = encoder(self._pieces, chosen, self._settings)
            by_token, by_move = chain.gradients(
                scores.detach().cpu().numpy(),
                encoder.transitions,
                self._possible[self._layout.tokens_of(chosen)],
                self._layout.lengths[chosen],
            )
            scores.backward(torch.from_numpy(by_token).to(scores.device))
            encoder.moves.grad = torch.from_numpy(by_move).to(scores.device)
            nn.utils.clip_grad_norm_(encoder.parameters(), 1.0, foreach=True)
            self._optimizer.step()
            self._optimizer.zero_grad()
            self._schedule.step()
            self._done += 1

    def _batches(self, titles: np.ndarray) -> Iterator[np.ndarray]:
        """Endless batches of titles of about one length, which spares most of the padding."""
        count = -(-len(titles) // self._settings.batch_size)
        while True:
            rough = self._pieces.lengths[titles] * self._random.uniform(0.85, 1.15, len(titles))
            batches = np.array_split(titles[np.argsort(rough)], count)
            yield from (batches[place] for place in self._random.permutation(count))
