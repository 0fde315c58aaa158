"""Made-up titles for the starter model: the short ones that shops have and the sample lacks."""

import random
import re
import string
import tomllib
from pathlib import Path

from annotation.codes import NO_INDUSTRY
from annotation.spans import Span, Title

TERMS = Path(__file__).with_name("starter_terms.toml")
LABELS = {"works": "PI", "code": "PI", "series": "PL", "number": "PF"}
GOODS = (
    "{PC}",
    "{BN} {PC}",
    "{PF} {PC}",
    "{PF} {PF} {PC}",
    "{PL}",
    "{PL} {PC}",
    "{PL} {PF} {PC}",
    "{BN} {PL} {PC}",
    "{PC} {FT} {PF} {PC}",
    "{BN} {PF} {PC}, {PF}",
    "{BN} {code} {PF} {PC}",
    "{BN} {PC} {code} {PF}",
    "{BN} {code} {PF} {PF} {PC} {PF} {PF}",
)
BOOKS = ("{works}", "{works}", "{works} ({series}, {number})")


def made_up(count: int, seed: int) -> list[Title]:
    dice = random.Random(seed)
    lists = tomllib.loads(TERMS.read_text(encoding="utf-8"))
    terms = {name: re.split(r",\s+", text.strip()) for name, text in lists.items()}
    terms |= {
        "FT": ["with", "for", "and"],
        "number": [f"#{number}" for number in range(1, 13)],
        "code": [_model_code(dice) for _ in range(count)],
    }
    titles = []
    for _ in range(count):
        is_book = dice.random() < 0.25
        text, spans = "", []
        for before, name, _, _ in string.Formatter().parse(
            dice.choice(BOOKS if is_book else GOODS)
        ):
            text += before
            if name:
                term = dice.choice(terms[name])
                term = string.capwords(term) if name in ("PC", "PF") else term
                spans.append(Span(len(text), len(text) + len(term), LABELS.get(name, name)))
                text += term
        industry = dice.choice(["BK"] if is_book else ["CE", "HG", "FS", "SF", "CM", "CP"])
        titles.append(Title(text, dice.choice([industry, NO_INDUSTRY]), tuple(spans)))
    return titles


def _model_code(dice: random.Random) -> str:
    alphabets = [string.ascii_uppercase, string.digits] * 2
    runs = alphabets[: dice.randint(2, 4)]
    return "".join("".join(dice.choices(run, k=dice.randint(1, 3))) for run in runs)
