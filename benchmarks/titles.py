"""Title models: python -m benchmarks.titles FIGURE [--data FOLDER]

paper, fast, best  five-fold F1, calibration, and F1 on the same titles as a feed would have them
baselines          the dictionary baseline, and one of Melli's CRFs with and without the industry
speed              `fast` against five plain CRF.predict calls
starter            the starter model alone, and after 20 labels

FOLDER/titles holds oa-mine-train.jsonl and wdc-pave-train.jsonl. No figure but the last uses the
starter model, and none uses a dictionary that has seen its test titles.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from random import Random
from statistics import mean, median
from time import process_time

from annotation.codes import NO_INDUSTRY
from annotation.formats.titles import read_titles
from annotation.spans import Span, Title, from_bio, to_bio, tokenize
from benchmarks.build_title_starter import SAMPLE
from learning.scoring import Counts, calibration_error, score_spans
from learning.titles import melli, words
from learning.titles.analysis import evaluate
from learning.titles.features import describe
from learning.titles.folds import splits, types_in
from learning.titles.parses import Parse
from learning.titles.starter import load_starter
from learning.titles.training import PRESETS, train
from termbase.matcher import Matcher

SETS = {"OA-Mine": "oa-mine-train.jsonl", "WDC-PAVE": "wdc-pave-train.jsonl"}
Sets = dict[str, list[Title]]


def load(data: Path) -> Sets:
    return {name: list(read_titles(data / "titles" / file)) for name, file in SETS.items()}


def outcomes(titles: Iterable[Title], parses: Iterable[Parse]) -> list[tuple[float, bool]]:
    return [
        (span.confidence, Span(*span[:3]) in (title.spans or ()))
        for title, parse in zip(titles, parses, strict=True)
        for span in parse.spans
    ]


def recased(titles: Iterable[Title], change: Callable[[str], str]) -> list[Title]:
    """In one case and with no industry, less the rare title whose length that would change."""
    changed = ((title, change(title.text)) for title in titles)
    return [Title(text, NO_INDUSTRY, t.spans) for t, text in changed if len(text) == len(t.text)]


def accuracy(preset: str, sets: Sets) -> None:
    for name, titles in sets.items():
        totals: dict[str, Counts] = defaultdict(Counts)
        shown, seconds = [], []
        for training, test in splits(titles):
            started = process_time()
            model = train(training, preset)
            seconds.append(process_time() - started)
            parses = model.parse(test)
            counts = score_spans(test, (parse.spans for parse in parses)).overall
            totals["as given"] += counts
            totals["lower case"] += evaluate(model, recased(test, str.lower)).overall
            totals["upper case"] += evaluate(model, recased(test, str.upper)).overall
            shown += outcomes(test, parses)
            print(f"  fold: F1 {counts.f1:.1f}, routes {model.routes}", flush=True)
        scores = ", ".join(f"{form} {counts.f1:.1f}" for form, counts in totals.items())
        near = mean(right for confidence, right in shown if 0.85 <= confidence < 0.95)
        print(
            f"{name} {preset}: F1 {scores}; calibration error {calibration_error(shown):.3f}; "
            f"right at 0.85 to 0.95: {near:.1%}; {mean(seconds):.0f} CPU s to train",
            flush=True,
        )


def dictionary_from(titles: Iterable[Title]) -> Matcher:
    """Every labelled term, with the type that it most often has."""
    types: dict[str, Counter[str]] = defaultdict(Counter)
    for title in titles:
        for start, end, label in title.spans or ():
            types[title.text[start:end].casefold()][label] += 1
    return Matcher((term, counts.most_common(1)[0][0]) for term, counts in types.items())


def crfsuite_spans(training: Sequence[Title], test: Sequence[Title]) -> list[list[Span]]:
    batch = describe(test)
    predicted = melli.train_crfsuite(training).predict(melli.attributes(batch))
    return [from_bio(cut, list(tags)) for cut, tags in zip(batch.tokens, predicted, strict=True)]


def baselines(sets: Sets) -> None:
    for name, titles in sets.items():
        totals: dict[str, Counts] = defaultdict(Counts)
        for training, test in splits(titles):
            matcher = dictionary_from(training)
            unsorted = [[t._replace(industry=NO_INDUSTRY) for t in ts] for ts in (training, test)]
            for method, spans in {
                "dictionary": [melli.dictionary_baseline(title.text, matcher) for title in test],
                "one CRF": crfsuite_spans(training, test),
                "one CRF without industry": crfsuite_spans(*unsorted),
            }.items():
                totals[method] += score_spans(test, spans).overall
        print(f"{name}: " + ", ".join(f"{method} {c.f1:.1f}" for method, c in totals.items()))


def plain_features(title: Title) -> list[dict[str, str]]:
    """The paper preset's features in the usual way: a dictionary of strings for each token."""
    traits = [words.spelling(title.text[start:end]) for start, end in tokenize(title.text)]
    rows = []
    for place, own in enumerate(traits):
        word = own.word
        row = {"left": str(place), "right": str(len(traits) - place), "industry": title.industry}
        row |= {"word": word, "pattern": own.pattern, "shape": own.shape, "case": own.case}
        row |= {"length": own.length, "prefix2": word[:2], "prefix3": word[:3]}
        row |= {"suffix2": word[-2:], "suffix3": word[-3:]}
        for offset in (-2, -1, 1, 2):
            if 0 <= place + offset < len(traits):
                other = traits[place + offset]
                row[f"word{offset}"] = other.word
                if abs(offset) == 1:
                    row[f"shape{offset}"], row[f"case{offset}"] = other.shape, other.case
                    row[f"pair{offset}"] = f"{word} {other.word}"
        rows.append(row)
    return rows


def speed(sets: Sets) -> None:
    """The plain side extracts features once for all five CRFs, and does not even count votes."""
    for name, titles in sets.items():
        training, _ = next(splits(titles))
        fast = train(training, "fast")
        plain = [
            melli.new_crf().fit(
                [plain_features(title) for title in part],
                [to_bio(tokenize(title.text), title.spans or ()) for title in part],
            )
            for part, _ in splits(training)
        ]
        rates = []
        for _ in range(7):
            words.hashed_traits.cache_clear()
            started = process_time()
            fast.parse(titles)
            between = process_time()
            features = [plain_features(title) for title in titles]
            for member in plain:
                member.predict(features)
            del features
            ended = process_time()
            rates.append((len(titles) / (between - started), len(titles) / (ended - between)))
        ours, theirs = map(median, zip(*rates, strict=True))
        print(f"{name}: fast {ours:,.0f} titles/s, plain {theirs:,.0f}: {ours / theirs:.1f}x")


def starter(sets: Sets) -> None:
    model = load_starter()
    for name, titles in {"Sample": list(read_titles(SAMPLE)), **sets}.items():
        covers = frozenset(types_in(titles))
        unseen = [t._replace(covers=covers) for t in titles if not model.has_seen(t.text)]
        rows = []
        for seed in range(5):
            Random(seed).shuffle(unseen)
            few, test = unseen[:20], unseen[20:]
            tried = (model, train(few, "fast", starter=model), train(few, "fast"))
            rows.append([evaluate(each, test).overall.f1 for each in tried])
        alone, tuned, scratch = map(mean, zip(*rows, strict=True))
        print(
            f"{name}, {len(test)} unseen titles: starter {alone:.1f}, starter and 20 labels "
            f"{tuned:.1f}, 20 labels alone {scratch:.1f}"
        )


def run(figures: dict[str, Callable[[Sets], None]], description: str | None) -> None:
    parser = argparse.ArgumentParser(
        description=description, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("figure", choices=figures)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    figures[arguments.figure](load(arguments.data))


if __name__ == "__main__":
    by_preset = {preset: partial(accuracy, preset) for preset in PRESETS}
    run({**by_preset, "baselines": baselines, "speed": speed, "starter": starter}, __doc__)
