"""The title model that ships with tagshelf, for projects that have no labels yet."""

from functools import cache
from pathlib import Path

from learning.titles.model import TitleModel

FOLDER = Path(__file__).parent / "data" / "starter"


@cache
def load_starter() -> TitleModel:
    return TitleModel.load(FOLDER)


def starter_has_seen(text: str) -> bool:
    """Such a title must stay out of evaluation sets."""
    return load_starter().has_seen(text)
