"""Join adjacent terms into mentions, and judge from the context which of them mean a product."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from annotation.codes import NO_INDUSTRY
from termbase import english
from termbase.linker import vocabulary
from termbase.matcher import Match, Matcher

NAMES = frozenset({"BN", "PL", "PI", "ME"})
NEVER_ALONE = frozenset({"PF", "OF", "FT"})
_NEVER_JOINED = frozenset({"OF", "FT"})
_LONGEST = 12  # terms in one mention
_NEAR = 160  # characters: about a sentence to each side
_WORD = re.compile(r"[\w'’]+|\S")
_SENTENCE_END = re.compile(r"[.!?](?=\s)|¶")
_GLUED_BEFORE = re.compile(r"(?:\w[-./@=\\]|[_#@\xad\u200d])\Z")
_GLUED_AFTER = re.compile(r"[-.@=\\]\w|[_\xad\u200d]")
_SENTENCE_OPENERS = frozenset(["", *'.!?¶:"“(•'])


class Sense(NamedTuple):
    """One dictionary entry for a text."""

    type: str
    industry: str = NO_INDUSTRY
    url: str = ""


class Lexicon:
    """The terms that the linker knows, each with its senses."""

    def __init__(self, entries: Iterable[tuple[str, Sense]]) -> None:
        """Take (key, sense) pairs; keys come from `matcher.fold`."""
        self.senses: dict[str, tuple[Sense, ...]] = {}
        for key, sense in entries:
            self.senses[key] = (*self.senses.get(key, ()), sense)
        self.matcher = Matcher(
            ((key, sense.type) for key, senses in self.senses.items() for sense in senses),
            folded=True,
        )


class Part(NamedTuple):
    start: int
    end: int
    key: str
    sense: Sense


@dataclass(slots=True)
class Mention:
    """Adjacent terms. `doubt` is empty if they mean a product, and otherwise says why not."""

    parts: list[Part]
    doubt: str = ""

    @property
    def key(self) -> str:
        return " ".join([part.key for part in self.parts])


AMBIGUOUS = "It has other meanings, and nothing near it points to a product."
VERB = "It reads as a verb here."
ORDINARY = "It reads as an ordinary word here."
OTHER_NAME = "It reads as the name of a person or a place here."


def find_mentions(
    text: str, lexicon: Lexicon, industry: str = NO_INDUSTRY, blocked: frozenset[str] = frozenset()
) -> list[Mention]:
    """Every mention in order, the doubtful ones included."""
    mentions = [
        mention
        for run in _runs(text, lexicon.matcher.scan(text), blocked)
        for mention in _read_run(text, run, lexicon, industry)
    ]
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
    if len(parts) > 1 and _is_adjective(text, parts[0], parts[1]):
        yield Mention(parts[:1], ORDINARY)
        yield from _judge(text, parts[1:], lexicon)
    elif len(parts) > 1 and _is_verb(text, parts):
        yield from _judge(text, parts[:-1], lexicon)
        yield Mention(parts[-1:], VERB)
    elif len(parts) > 1:
        yield Mention(parts, _doubt_of_phrase(text, parts))
    elif parts:
        yield Mention(parts, _doubt_of_term(text, parts[0], lexicon.senses[parts[0].key]))


def _is_adjective(text: str, first: Part, second: Part) -> bool:
    """A brand in lower case before a category is the plain word: "a sharp saw"."""
    return (
        first.sense.type in NAMES and second.sense.type not in NAMES and _is_plain_word(text, first)
    )


def _is_idiom(text: str, part: Part) -> bool:
    tail = text[max(part.start - 20, 0) : part.end].lower().split()
    return " ".join(tail[-2:]) in vocabulary.IDIOMS or " ".join(tail[-3:]) in vocabulary.IDIOMS


def _is_verb(text: str, parts: list[Part]) -> bool:
    """Whether the phrase's last word is the verb: "Ryobi saw record sales"."""
    last = parts[-1]
    if last.key not in vocabulary.TWO_MEANINGS or not text[last.start].islower():
        return False
    after = _word_after(text, last.end).lower()
    if last.key not in vocabulary.VERB_FORMS and not last.key.endswith("s"):
        return False
    if _word_before(text, parts[0].start).lower() in english.DETERMINERS:
        return False
    return after in vocabulary.OBJECT_STARTS or (last.key == "saw" and not _ends_noun(after))


def _doubt_of_phrase(text: str, parts: list[Part]) -> str:
    """Terms vouch for each other, unless all that could be linked is a name in lower case."""
    anchors = [part for part in parts if part.sense.type not in NEVER_ALONE]
    if anchors[0].sense.type in NAMES:
        return ORDINARY if len(anchors) == 1 and _is_plain_word(text, anchors[0]) else ""
    return ORDINARY if _is_idiom(text, anchors[-1]) else ""


def _doubt_of_term(text: str, part: Part, senses: tuple[Sense, ...]) -> str:
    kinds = {sense.type in NAMES or sense.type for sense in senses}
    if part.sense.type in NAMES:
        doubt = _doubt_of_name(text, part)
        if doubt is ORDINARY and "PC" in kinds:
            return AMBIGUOUS
    else:
        doubt = _doubt_of_category(text, part)
    return doubt or (AMBIGUOUS if len(kinds) > 1 else "")


def _is_plain_word(text: str, part: Part) -> bool:
    if len(part.key) < 2 or part.key in english.SMALL_WORDS or not any(map(str.isalpha, part.key)):
        return True
    return text[part.start : part.end].islower() and all(map(english.is_everyday, part.key.split()))


def _doubt_of_name(text: str, part: Part) -> str:
    if _is_plain_word(text, part):
        return ORDINARY
    written = text[part.start : part.end]
    if not all(map(english.is_known, part.key.split())) or _has_inner_capital(written):
        return ""
    before, after = _word_before(text, part.start), _word_after(text, part.end)
    follows_name = before.istitle() and before.lower() not in vocabulary.BEFORE_NOUN
    if follows_name or before.lower() in vocabulary.PLACE_LEADS:
        return OTHER_NAME
    if not english.is_everyday(part.key):
        return ""
    if after.istitle() and after != "I" and english.is_known(after.lower()):
        return OTHER_NAME
    # A sentence's first word has a capital whatever it means: "Apple pie is easy".
    if before in _SENTENCE_OPENERS and not _ends_noun(after.lower()):
        return ORDINARY
    return AMBIGUOUS


def _has_inner_capital(written: str) -> bool:
    return " " not in written and not written.isupper() and written[1:] != written[1:].lower()


def _doubt_of_category(text: str, part: Part) -> str:
    start, _, head = part.key.rpartition(" ")
    if head not in (vocabulary.VERB_FORMS if start else vocabulary.TWO_MEANINGS):
        return ""
    before, after = _word_before(text, part.start).lower(), _word_after(text, part.end).lower()
    if after in vocabulary.OBJECT_STARTS or before in vocabulary.VERB_LEADS:
        return VERB
    if not _ends_noun(after) or _is_idiom(text, part):
        return ORDINARY
    if start:
        return "" if after in english.AUXILIARIES else AMBIGUOUS
    return AMBIGUOUS if before in vocabulary.BEFORE_NOUN or not before.isalpha() else ORDINARY


def _ends_noun(after: str) -> bool:
    """Whether this word can follow a whole noun phrase: a mark, a small word or a verb."""
    return not after.isalpha() or after in vocabulary.AFTER_NOUN or after.endswith(("s", "ed"))


def _supported_sense(
    text: str, part: Part, senses: tuple[Sense, ...], near: list[Part], subject: str
) -> Sense | None:
    """The sense that the terms nearby, the text's industry or talk of shopping point to."""
    industries = {
        other.sense.industry
        for other in near
        if other.key != part.key
        and "¶" not in text[min(other.end, part.end) : max(other.start, part.start)]
    }
    if part.key in vocabulary.VAGUE and part.sense.type not in NAMES:
        return part.sense if _speaks_of_shopping(text, part) else None
    plain = _is_plain_word(text, part)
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
        shopping = _speaks_of_shopping(text, part)
        fitting = [
            sense
            for sense in possible
            if (industries and (sense.industry == NO_INDUSTRY or NO_INDUSTRY in industries))
            or (shopping and (subject == NO_INDUSTRY or sense.industry == NO_INDUSTRY))
        ]
    return _likeliest(text[part.start], fitting, set(), last=True) if fitting else None


def _speaks_of_shopping(text: str, part: Part) -> bool:
    before = _SENTENCE_END.split(text[max(part.start - 50, 0) : part.start])[-1]
    after = _SENTENCE_END.split(text[part.end : part.end + 50])[0]
    return not vocabulary.SHOPPING.isdisjoint(_WORD.findall(f"{before} {after}".lower()))


def _main_industry(sure: list[Part]) -> str:
    """The industry of most of the text's sure terms, if there are at least three."""
    counts = Counter({part.key: part.sense.industry for part in sure}.values())
    del counts[NO_INDUSTRY]
    for industry, count in counts.most_common(1):
        if count >= 3 and 2 * count > counts.total():
            return industry
    return NO_INDUSTRY


def _word_before(text: str, offset: int) -> str:
    chunk = text[max(offset - 40, 0) : offset].rsplit(None, 1)
    if not chunk:
        return ""
    return chunk[-1] if chunk[-1].isalpha() else _WORD.findall(chunk[-1])[-1].replace("’", "'")


def _word_after(text: str, offset: int) -> str:
    word = _WORD.search(text, offset, offset + 40)
    return word[0].replace("’", "'") if word else ""
