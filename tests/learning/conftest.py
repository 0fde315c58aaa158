"""Tiny models in place of the pretrained ones, which are too slow for tests."""

import json
from importlib.resources import files

import pytest

from annotation.labels import spans_of
from annotation.spans import Title
from learning.pages import starter
from tests.learning.pages.tiny import list_pages, tiny_config


@pytest.fixture(scope="session")
def tiny_title_starter_folder(tmp_path_factory):
    from learning.titles.training import train

    lines = (files("tagshelf") / "sample/titles.jsonl").read_bytes().splitlines()[:12]
    titles = [Title(row["text"], row["industry"], spans_of(row)) for row in map(json.loads, lines)]
    folder = tmp_path_factory.mktemp("title-starter")
    train(titles, "fast").save(folder)
    return folder


@pytest.fixture
def tiny_title_starter(tiny_title_starter_folder, monkeypatch):
    from learning.titles import starter

    monkeypatch.setattr(starter, "FOLDER", tiny_title_starter_folder)
    starter.load_starter.cache_clear()
    yield
    starter.load_starter.cache_clear()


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
