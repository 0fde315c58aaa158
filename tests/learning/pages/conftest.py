import pytest

from tests.learning.pages.tiny import list_pages, tiny_config


@pytest.fixture(scope="session")
def config(tmp_path_factory):
    return tiny_config(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def model(config):
    from learning.pages.training import train

    return train(list_pages(12), config=config)
