"""Embedding on workers that share no disk: each writes a file, and the trainer reads them all."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save

from annotation.trees import Page
from foundation.errors import Refused
from learning.pages.cache import EmbeddingCache
from learning.pages.config import Config
from learning.pages.embedding import cache_keys, embed
from learning.pages.texts import page_texts
from learning.progress import Progress, silent


def uncached(pages: Sequence[Page], config: Config, cache: Path) -> list[Page]:
    """The pages that have a text which the cache lacks."""
    store = EmbeddingCache(cache)
    keys = (list(set(cache_keys(page_texts(page), config))) for page in pages)
    return [page for page, own in zip(pages, keys, strict=True) if len(store.get(own)) < len(own)]


def export_embeddings(
    pages: Sequence[Page], config: Config, cache: Path, file: Path, progress: Progress = silent
) -> None:
    texts = sorted({text for page in pages for text in page_texts(page)} or {""})
    keys = np.stack([np.frombuffer(key, np.uint8) for key in cache_keys(texts, config)])
    file.write_bytes(save({"keys": keys, "vectors": embed(texts, config, cache, progress)}))


def import_embeddings(file: Path, config: Config, cache: Path) -> None:
    """The keys name the encoder, so vectors made for another `config` are never used."""
    try:
        arrays = load(file.read_bytes())
        rows = zip(arrays["keys"], arrays["vectors"], strict=True)
    except (SafetensorError, KeyError) as error:
        raise Refused(f"{file.name} is not a whole file of embeddings. Train again.") from error
    EmbeddingCache(cache).put({key.tobytes(): vector.tobytes() for key, vector in rows})
