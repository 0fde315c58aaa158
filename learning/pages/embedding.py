"""Text to vectors: the mean of a frozen encoder's token states (Li et al., 2023, equation 1)."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch

from learning import hardware, pretrained
from learning.pages.cache import EmbeddingCache
from learning.pages.config import Config
from learning.progress import Progress, silent

TOKENS_PER_BATCH = 1024
TEXTS_PER_WRITE = 1000


def embed(
    texts: Sequence[str], config: Config, cache: Path | None, progress: Progress = silent
) -> np.ndarray:
    """One float16 row per text. The encoder is loaded only if the cache lacks something."""
    store = EmbeddingCache(cache) if cache else None
    keys = cache_keys(texts, config)
    vectors = store.get(keys) if store else {}
    missing = {key: text for key, text in zip(keys, texts, strict=True) if key not in vectors}
    fresh: dict[bytes, bytes] = {}
    try:
        for batch in _encode(missing, config, progress) if missing else ():
            vectors |= batch
            fresh |= batch
            if store and len(fresh) >= TEXTS_PER_WRITE:
                store.put(fresh)
                fresh = {}
    finally:
        if store and fresh:
            store.put(fresh)
    return np.stack([np.frombuffer(vectors[key], np.float16) for key in keys])


def cache_keys(texts: Sequence[str], config: Config) -> list[bytes]:
    """Keys change with anything that changes the vector, a local encoder's files included."""
    files = sorted(Path(config.encoder).glob("*.safetensors"))
    settings = config.encoder, config.encoder_layers, config.max_tokens, config.long_text_tokens
    prefix = repr((settings, [file.stat().st_mtime_ns for file in files])).encode()
    return [hashlib.sha256(prefix + text.encode()).digest()[:16] for text in texts]


@lru_cache(maxsize=2)
def load_encoder(name: str, layers: int) -> tuple[Any, Any]:
    """The tokenizer and the first layers of an encoder."""
    advice = "set HF_HOME to a folder that holds a copy"
    tokenizer, model = pretrained.load(name, advice, num_hidden_layers=layers)
    dtype = torch.bfloat16 if hardware.has_bfloat16() else torch.float32
    return tokenizer, model.to(hardware.device(), dtype).eval()


def _encode(
    texts: dict[bytes, str], config: Config, progress: Progress
) -> Iterator[dict[bytes, bytes]]:
    progress(0, "Loading the text encoder")
    tokenizer, model = load_encoder(config.encoder, max(config.encoder_layers))
    tokenized = tokenizer(list(texts.values()), truncation=True, max_length=512)["input_ids"]
    # Equal token sequences are encoded once, and batches of one length need no padding.
    by_length: dict[int, dict[tuple[int, ...], list[bytes]]] = defaultdict(dict)
    for key, ids in zip(texts, tokenized, strict=True):
        if len(ids) > config.max_tokens:
            ids = ids[: config.long_text_tokens - 1] + ids[-1:]
        by_length[len(ids)].setdefault(tuple(ids), []).append(key)
    done, total = 0, sum(length * len(group) for length, group in by_length.items())
    for length, group in sorted(by_length.items()):
        sequences, step = list(group), max(1, TOKENS_PER_BATCH // length)
        for start in range(0, len(sequences), step):
            batch = sequences[start : start + step]
            rows = zip(batch, _mean_states(model, batch, config.encoder_layers), strict=True)
            yield {key: row.tobytes() for ids, row in rows for key in group[ids]}
            done += length * len(batch)
            progress(done / total, "Reading the text")


@torch.inference_mode()
def _mean_states(model: Any, batch: list[tuple[int, ...]], layers: tuple[int, ...]) -> np.ndarray:
    ids = torch.tensor(batch, device=hardware.device())
    states = model(input_ids=ids, output_hidden_states=True).hidden_states
    means = torch.cat([states[layer].float().mean(dim=1) for layer in layers], dim=1)
    return means.half().cpu().numpy()
