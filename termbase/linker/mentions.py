"""Join adjacent terms into mentions, and judge from the context which of them mean a product."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from annotation.codes import NO_INDUSTRY
from termbase.english import SMALL_WORDS
from termbase.linker import vocabulary
from termbase.linker.doubts import (
    AMBIGUOUS,
    ORDINARY,
    VERB,
    doubt_of_phrase,
    doubt_of_term,
    is_adjective,
    is_plain_word,
    is_verb,
    speaks_of_shopping,
)
from termbase.linker.lexicon import NAMES, NEVER_ALONE, Lexicon, Part, Sense, without_possessives
from termbase.matcher import Match, fold
from termbase.spelling import variant_key

_NEVER_JOINED = frozenset({"OF", "FT"})
_LONGEST = 12  # terms in one mention
_NEAR = 160  # characters: about a sentence to each side
_MODEL_NAME = re.compile(r"(?:[ \xa0][A-Z0-9][\w-]*){1,3}[ \xa0]")
_BLANK_LINE = re.compile(r"\n[ \t\r]*\n")  # it ends a paragraph of plain text
_GLUED_BEFORE = re.compile(r"(?:\w[-./@=\\]|[_#@\xad\u200d])\Z")
_GLUED_AFTER = re.compile(r"[-.@=\\]\w|[_\xad\u200d]")


@dataclass(slots=True)
class Mention:
    """Adjacent terms. `doubt` is empty if they mean a product, and otherwise says why not."""

    parts: list[Part]
    doubt: str = ""

    @property
    def key(self) -> str:
        return " ".join([part.term for part in self.parts])

    @property
    def product(self) -> tuple[str, ...]:
        """Equal for mentions that differ only in the number or spelling of a category."""
        return tuple([variant_key(p.key) if p.sense.type == "PC" else p.key for p in self.parts])


def find_mentions(
    text: str, lexicon: Lexicon, industry: str = NO_INDUSTRY, blocked: frozenset[str] = frozenset()
) -> list[Mention]:
    """Every mention in order, the doubtful ones included."""
    blocked |= lexicon.inferred_from(blocked)
    bare = without_possessives(text, lexicon.possessives)
    mentions = [
        mention
        for run in _runs(bare, lexicon.matcher.scan(bare), blocked)
        for mention in _read_run(text, run, lexicon, industry)
    ]
    mentions = _join_over_model_names(text, mentions)
    sure = [part for mention in mentions if not mention.doubt for part in mention.parts]
    starts = [part.start for part in sure]
    subject = industry if industry != NO_INDUSTRY else _main_industry(sure)
    for mention in mentions:
        if mention.doubt is AMBIGUOUS:
            part = mention.parts[0]
            near = sure[
                bisect_left(starts, part.start - _NEAR) : bisect_left(starts, part.end + _NEAR)
            ]
            if sense := _supported_sense(text, part, lexicon.senses[part.key], near, subject):
                mention.parts, mention.doubt = [part._replace(sense=sense)], ""
    return mentions


def _join_over_model_names(text: str, mentions: list[Mention]) -> list[Mention]:
    """In "Burton Cartel bindings", the bindings must not lead to another brand's.

    The unknown name counts as a feature, so a product that has it is preferred.
    """
    joined = mentions[:1]
    for mention in mentions[1:]:
        brand, first = joined[-1].parts[-1], mention.parts[0]
        gap = brand.sense.type == "BN" and _MODEL_NAME.fullmatch(text, brand.end, first.start)
        if (
            gap
            and not joined[-1].doubt
            and mention.doubt is not VERB
            and all(part.sense.type not in NAMES for part in mention.parts)
            and SMALL_WORDS.isdisjoint(gap[0].lower().split())
        ):
            name = Part(brand.end + 1, first.start - 1, fold(gap[0]), Sense("PF"))
            joined[-1] = Mention([*joined[-1].parts, name, *mention.parts])
        else:
            joined.append(mention)
    return joined


def _runs(
    text: str, matches: Iterable[tuple[int, int, tuple[str, ...], str]], blocked: frozenset[str]
) -> Iterator[list[Match]]:
    """Terms with only space between them, if at least one of them could carry a link."""
    run: list[Match] = []
    anchored, previous_end = False, 0
    for start, end, types, key in matches:
        if key in blocked or _NEVER_JOINED.issuperset(types) or "FT" in types:
            continue
        if (
            len(run) == _LONGEST
            or start - previous_end > 24
            or text[previous_end:start].strip(" \t\r\n\xa0®™")
            or _BLANK_LINE.search(text, previous_end, start)
        ):
            if anchored:
                yield run
            run, anchored = [], False
        run.append(Match(start, end, types, key))
        anchored = anchored or not NEVER_ALONE.issuperset(types)
        previous_end = end
    if anchored:
        yield run


def _read_run(text: str, run: list[Match], lexicon: Lexicon, industry: str) -> Iterator[Mention]:
    if _GLUED_AFTER.match(text, run[-1].end):
        run = run[:-1]
    if run and _GLUED_BEFORE.search(text, max(run[0].start - 2, 0), run[0].start):
        run = run[1:]
    parts: list[Part] = []
    for i, match in enumerate(run):
        senses = lexicon.senses[match.key]
        sense = senses[0]
        if len(senses) > 1:
            others = [
                s
                for m in run[max(i - 2, 0) : i + 3]
                if m is not match
                for s in lexicon.senses[m.key]
            ]
            industries = {industry, *(other.industry for other in others)} - {NO_INDUSTRY}
            sense = _likeliest(text[match.start], senses, industries, i == len(run) - 1)
        if parts and _starts_another(parts[-1].sense.type, sense.type):
            yield from _judge(text, parts, lexicon)
            parts = []
        parts.append(Part(match.start, match.end, match.key, sense))
    yield from _judge(text, parts, lexicon)


def _likeliest(initial: str, senses: Iterable[Sense], industries: set[str], last: bool) -> Sense:
    """A capital suggests a name, and the end of a phrase a category."""
    return max(
        senses,
        key=lambda sense: (
            sense.industry in industries,
            (sense.type in NAMES) == initial.isupper(),
            (sense.type == "PC") == last,
            sense.type not in NEVER_ALONE,
            bool(sense.url),
        ),
    )


def _starts_another(previous: str, following: str) -> bool:
    return "ME" in (previous, following) or (following == "BN" and previous in ("PC", "PI"))


def _judge(text: str, parts: list[Part], lexicon: Lexicon) -> Iterator[Mention]:
    # A feature after the product belongs to it only as a size: "Pixel 8 128GB".
    while parts and parts[-1].sense.type in NEVER_ALONE:
        if parts[-1].key[0].isdigit() and len(parts) > 1 and parts[-2].sense.type in NAMES:
            break
        parts.pop()
    if len(parts) > 1 and is_adjective(text, parts[0], parts[1]):
        yield Mention(parts[:1], ORDINARY)
        yield from _judge(text, parts[1:], lexicon)
    elif len(parts) > 1 and is_verb(text, parts):
        yield from _judge(text, parts[:-1], lexicon)
        yield Mention(parts[-1:], VERB)
    elif len(parts) > 1:
        yield Mention(parts, doubt_of_phrase(text, parts))
    elif parts:
        yield Mention(parts, doubt_of_term(text, parts[0], lexicon.senses[parts[0].key]))


def _supported_sense(
    text: str, part: Part, senses: tuple[Sense, ...], near: list[Part], subject: str
) -> Sense | None:
    """The sense that the terms nearby, the text's industry or talk of shopping point to."""
    industries = {
        other.sense.industry
        for other in near
        if other.term != part.term
        and "¶" not in text[min(other.end, part.end) : max(other.start, part.start)]
    }
    if part.key in vocabulary.VAGUE and part.sense.type not in NAMES:
        return part.sense if speaks_of_shopping(text, part) else None
    plain = is_plain_word(text, part)
    possible = [
        sense
        for sense in senses
        if sense.type not in NEVER_ALONE and not (plain and sense.type in NAMES)
    ]
    fitting = [
        sense
        for sense in possible
        if sense.industry != NO_INDUSTRY
        and (sense.industry == subject or sense.industry in industries)
    ]
    if not fitting:
        shopping = speaks_of_shopping(text, part)
        fitting = [
            sense
            for sense in possible
            if (industries and (sense.industry == NO_INDUSTRY or NO_INDUSTRY in industries))
            or (shopping and (subject == NO_INDUSTRY or sense.industry == NO_INDUSTRY))
        ]
    return _likeliest(text[part.start], fitting, set(), last=True) if fitting else None


def _main_industry(sure: list[Part]) -> str:
    """The industry of most of the text's sure terms, if there are at least three."""
    counts = Counter({part.term: part.sense.industry for part in sure}.values())
    del counts[NO_INDUSTRY]
    for industry, count in counts.most_common(1):
        if count >= 3 and 2 * count > counts.total():
            return industry
    return NO_INDUSTRY
