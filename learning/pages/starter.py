"""The model that ships with tagshelf, trained on WebPT. Free of torch."""

from functools import cache
from pathlib import Path

from learning import folders
from learning.pages.texts import interest_key

KIND, FORMAT = "pages", 1
FOLDER = Path(__file__).with_name("starter_model")

CREDIT = (
    "Trained on WebPT, collected and labelled by Li et al. (2023) and their annotators: "
    "https://github.com/Yinghao-Li/WebIE, licensed CC BY 4.0."
)


@cache
def interests() -> list[str]:
    """The WebPT interests whose pages it was trained on."""
    return list(folders.read(FOLDER, KIND, FORMAT)["interests"])


def has_seen(interest: str) -> bool:
    return interest_key(interest) in interests()
