"""Tiny models in place of the pretrained ones, which are too slow for tests."""

import pytest

from learning.pages import starter
from tests.learning.pages.tiny import list_pages, tiny_config


@pytest.fixture(scope="session")
def tiny_encoder_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    tiny_config(folder)
    return folder


@pytest.fixture(scope="session")
def tiny_starter_folder(tmp_path_factory):
    """A page model that has seen the interests "hobby 50" to "hobby 55"."""
    from learning.pages.training import train

    folder = tmp_path_factory.mktemp("starter")
    config = tiny_config(folder / "encoder", snapshots=2)
    train(list_pages(12, first=100), config=config).save(folder / "model")
    return folder


@pytest.fixture
def tiny_starter(tiny_starter_folder, monkeypatch, settings, tmp_path):
    settings.CACHE_DIR = tmp_path / "cache"
    monkeypatch.setattr(starter, "FOLDER", tiny_starter_folder / "model")
    starter.interests.cache_clear()
    yield
    starter.interests.cache_clear()


@pytest.fixture
def no_page_encoder(tiny_starter, tiny_starter_folder):
    """The starter's encoder folder is empty for the length of the test."""
    from learning.pages.embedding import load_encoder

    encoder, away = tiny_starter_folder / "encoder", tiny_starter_folder / "away"
    encoder.rename(away)
    encoder.mkdir()
    load_encoder.cache_clear()
    yield
    encoder.rmdir()
    away.rename(encoder)
