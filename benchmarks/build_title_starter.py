"""Rebuild the starter title model: python -m benchmarks.build_title_starter [--data FOLDER]

It learns from tagshelf's model-labelled sample and from OA-Mine, less the titles that projects
hold out for evaluation. OA-Mine's habits differ from Melli's (product lines run into brands, and
most categories have no label), so the model takes its lessons in order of their worth:

1. OA-Mine's own labels.
2. OA-Mine's titles as a `best` model of the sample labels them, which passes some of the
   encoder's knowledge of words to the CRFs.
3. The sample.

Short titles made up from lists of common terms join the last two.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from annotation.formats.titles import read_titles
from annotation.spans import Span, Title, from_bio, to_bio, tokenize
from benchmarks.starter_titles import made_up
from learning.holdout import by_hash
from learning.titles import crf, starter
from learning.titles.analysis import evaluate
from learning.titles.folds import FOLDS, fingerprint, types_in
from learning.titles.model import ALL, TitleModel
from learning.titles.training import train
from learning.titles.weights import Crfs

SAMPLE = Path(__file__).parents[1] / "tagshelf/sample/titles.jsonl"
BRIEFLY = replace(crf.DEFAULTS, epochs=4)


def as_in_a_feed(title: Title) -> Title:
    """The title in lower case, with no industry and no marks between its terms."""
    tokens = tokenize(title.text, title.spans or ())
    text, kept, tags, previous_end = "", [], [], 0
    for (start, end), tag in zip(tokens, to_bio(tokens, title.spans or ()), strict=True):
        word = title.text[start:end].lower()
        if tag != "O" or word[0].isalnum():
            text += " " if text and start != previous_end else ""
            kept.append((len(text), len(text) + len(word)))
            tags.append(tag)
            text, previous_end = text + word, end
    return Title(text, spans=tuple(from_bio(kept, tags)), covers=title.covers)


def as_start(member: Crfs, types: list[str], seen: list[Title]) -> TitleModel:
    """Titles in `seen` are left out of the calibration of a model that goes on from this one."""
    prints = frozenset(fingerprint(title.text) for title in seen)
    return TitleModel("fast", types, [], {ALL: Crfs.together([member] * FOLDS)}, seen=prints)


def slimmed(crfs: Crfs) -> Crfs:
    """Coarse weights compress well, and features that hardly count need not ship."""
    kept = np.abs(crfs.weights).max(axis=(1, 2)) >= 0.07
    return Crfs(crfs.keys[kept], np.round(crfs.weights[kept] * 32) / 32 + 0, crfs.transitions)


def build(sample: list[Title], oa_mine: list[Title]) -> TitleModel:
    types = types_in(sample)
    sample = sample + [as_in_a_feed(title) for title in sample[::2]]
    partial = [title._replace(covers=frozenset({"BN", "PF"})) for title in oa_mine]
    first = crf.fit(partial, types, settings=BRIEFLY)

    short = [title for title in made_up(700, seed=0) if not by_hash(title.text)]
    teacher = train(sample + short, "best", starter=as_start(first, types, short))
    taught = [
        Title(title.text, title.industry, tuple(Span(*s[:3]) for s in parse.spans), frozenset())
        for title, parse in zip(oa_mine, teacher.parse(oa_mine), strict=True)
    ]
    taught += [title for title in made_up(3000, seed=1) if not by_hash(title.text)]
    taught[::3] = map(as_in_a_feed, taught[::3])
    second = crf.fit(taught, types, start=first, settings=BRIEFLY)

    model = train(sample + short, "fast", starter=as_start(second, types, taught + short))
    return replace(model, crfs={ALL: slimmed(model.crfs[ALL])})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    oa_mine = read_titles(parser.parse_args().data / "titles/oa-mine-train.jsonl")
    sample = list(read_titles(SAMPLE))
    model = build(
        [title for title in sample if not by_hash(title.text)],
        [title for title in oa_mine if not by_hash(title.text)],
    )
    # The teacher saw every fold, so only the held-out titles give an honest score.
    model.scores = evaluate(model, [title for title in sample if by_hash(title.text)]).as_dict()
    model.save(starter.FOLDER)
    print(f"F1 on {model.scores['items']} held-out sample titles: {model.scores['f1']}")


if __name__ == "__main__":
    main()
