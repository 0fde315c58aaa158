import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

from learning.errors import EncoderUnavailable
from learning.pages import embedding, sharing
from learning.pages.cache import EmbeddingCache
from learning.pages.embedding import embed
from tests.learning.pages.tiny import list_pages


def test_a_vector_is_the_mean_of_every_token_the_special_ones_included(config):
    tokenizer, encoder = embedding.load_encoder(config.encoder, 2)
    with torch.no_grad():
        states = encoder(**tokenizer("tent rope", return_tensors="pt")).last_hidden_state
    vectors = embed(["stove", "tent rope", "a b c d"], replace(config, encoder_layers=(2,)), None)
    assert states.shape[1] == 4
    np.testing.assert_allclose(vectors[1], states[0].float().mean(dim=0), atol=0.02)


def test_only_the_start_of_a_long_text_is_read(config):
    start = "tent " * config.long_text_tokens
    long, longer, short = embed([start + "rope " * 30, start + "tarp " * 90, "rope"], config, None)
    assert np.array_equal(long, longer)
    assert not np.array_equal(long, short)


def test_cached_texts_need_no_encoder_but_other_settings_do(config, tmp_path, monkeypatch):
    first = embed(["tent", "rope"], config, tmp_path)
    monkeypatch.setattr(embedding, "load_encoder", None)
    assert np.array_equal(embed(["rope", "tent", "rope"], config, tmp_path), first[[1, 0, 1]])
    with pytest.raises(TypeError):
        embed(["tent"], replace(config, encoder_layers=(1,)), tmp_path)


def test_a_damaged_cache_costs_only_time(config, tmp_path, caplog):
    EmbeddingCache(tmp_path).path.write_bytes(b"not a database" * 100)
    assert np.array_equal(embed(["tent"], config, tmp_path), embed(["tent"], config, None))
    assert "safe to delete" in caplog.text


def test_the_cache_keeps_to_its_size_by_dropping_the_oldest(tmp_path):
    cache = EmbeddingCache(tmp_path, max_bytes=1_000_000)
    keys = [b"%d" % number for number in range(1000)]
    for start in range(0, 1000, 50):
        cache.put({key: os.urandom(3000) for key in keys[start : start + 50]})
    assert cache.path.stat().st_size < 1_300_000
    assert (len(cache.get(keys[:100])), len(cache.get(keys[-100:]))) == (0, 100)


def test_processes_can_fill_one_cache_together(tmp_path):
    script = """if True:
        import pathlib, sys
        from learning.pages.cache import EmbeddingCache
        for n in range(15):
            EmbeddingCache(pathlib.Path(sys.argv[1])).put({f"{sys.argv[2]}{n}".encode(): b"v"})
    """
    writers = [subprocess.Popen([sys.executable, "-c", script, tmp_path, name]) for name in "abc"]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    keys = [f"{name}{n}".encode() for name in "abc" for n in range(15)]
    assert EmbeddingCache(tmp_path).get(keys) == dict.fromkeys(keys, b"v")


def test_embeddings_travel_between_workers_in_a_file(config, tmp_path):
    pages, here, there = list_pages(4), tmp_path / "here", tmp_path / "there"
    sharing.export_embeddings(pages[:2], config, there, tmp_path / "part")
    assert sharing.uncached(pages, config, here) == pages
    sharing.import_embeddings(tmp_path / "part", config, here)
    assert sharing.uncached(pages, config, here) == pages[2:]


def test_an_encoder_that_cannot_be_read_has_an_error_of_its_own(config, tmp_path):
    with pytest.raises(EncoderUnavailable, match="could not be downloaded or read"):
        embed(["tent"], replace(config, encoder=str(tmp_path)), None)
