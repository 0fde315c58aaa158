"""Signs in the words around a term that it means no product. A doubt is given as its reason."""

import re

from termbase import english
from termbase.linker import vocabulary
from termbase.linker.lexicon import NAMES, NEVER_ALONE, Part, Sense
from termbase.spelling import is_plural

_WORD = re.compile(r"[\w'’]+|\S")
_SENTENCE_END = re.compile(r"[.!?](?=\s)|¶")
_SENTENCE_OPENERS = frozenset(["", *'.!?¶:"“(•'])
AMBIGUOUS = "It has other meanings, and nothing near it points to a product."
VERB = "It reads as a verb here."
ORDINARY = "It reads as an ordinary word here."
OTHER_NAME = "It reads as the name of a person or a place here."


def is_adjective(text: str, first: Part, second: Part) -> bool:
    """A brand in lower case before a category is the plain word: "a sharp saw"."""
    return (
        first.sense.type in NAMES and second.sense.type not in NAMES and is_plain_word(text, first)
    )


def _is_idiom(text: str, part: Part) -> bool:
    tail = text[max(part.start - 20, 0) : part.end].lower().split()
    return " ".join(tail[-2:]) in vocabulary.IDIOMS or " ".join(tail[-3:]) in vocabulary.IDIOMS


def is_verb(text: str, parts: list[Part]) -> bool:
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


def doubt_of_phrase(text: str, parts: list[Part]) -> str:
    """Terms vouch for each other, unless all that could be linked is a name in lower case."""
    anchors = [part for part in parts if part.sense.type not in NEVER_ALONE]
    if anchors[0].sense.type in NAMES:
        return ORDINARY if len(anchors) == 1 and is_plain_word(text, anchors[0]) else ""
    return ORDINARY if _is_idiom(text, anchors[-1]) else ""


def doubt_of_term(text: str, part: Part, senses: tuple[Sense, ...]) -> str:
    kinds = {sense.type in NAMES or sense.type for sense in senses}
    if part.sense.type in NAMES:
        doubt = _doubt_of_name(text, part)
        if doubt is ORDINARY and "PC" in kinds:
            return AMBIGUOUS
    else:
        doubt = _doubt_of_number(text, part) or _doubt_of_category(text, part)
    return doubt or (AMBIGUOUS if len(kinds) > 1 else "")


def is_plain_word(text: str, part: Part) -> bool:
    if len(part.key) < 2 or part.key in english.SMALL_WORDS or not any(map(str.isalpha, part.key)):
        return True
    return text[part.start : part.end].islower() and all(map(english.is_everyday, part.key.split()))


def _doubt_of_name(text: str, part: Part) -> str:
    if is_plain_word(text, part):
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


def _doubt_of_number(text: str, part: Part) -> str:
    """Nobody has vouched for a category in the other number, so it must read as a whole noun."""
    if not part.sense.listed_as:
        return ""
    before, after = _word_before(text, part.start), _word_after(text, part.end).lower()
    if is_plural(part.key.rpartition(" ")[2]):
        if before.islower() and text[part.start : part.end].istitle():
            return OTHER_NAME  # "on Windows"
        is_noun = before.lower() in vocabulary.BEFORE_NOUN or after not in vocabulary.OBJECT_STARTS
        return "" if is_noun else VERB
    opener = _opener_of_noun(text, part.start)
    if not opener:
        return ORDINARY
    if after.isalpha() and is_plural(after) and after not in vocabulary.AFTER_NOUN:
        is_noun = opener in vocabulary.SINGULAR_DETERMINERS or after in vocabulary.PRODUCT_VERBS
    else:
        is_noun = _ends_noun(after) and not after.endswith("ss")
    return "" if is_noun else ORDINARY


def _opener_of_noun(text: str, offset: int) -> str:
    """The determiner that a singular needs: the "a" of "a warm beanie", or "" if there is none."""
    for word in reversed(_WORD.findall(text[max(offset - 60, 0) : offset].lower())[-6:]):
        if word in vocabulary.OPENS_NOUN or word.endswith(("'s", "’s")):
            return word
        describes = word.isalnum() and word not in english.SMALL_WORDS and not is_plural(word)
        if not describes and word not in ("-", ",", "and", "or"):
            break
    return ""


def _doubt_of_category(text: str, part: Part) -> str:
    start, _, head = part.key.rpartition(" ")
    before = _word_before(text, part.start).lower()
    if before in vocabulary.SUBJECTS:
        return VERB
    if head not in (vocabulary.VERB_FORMS if start else vocabulary.TWO_MEANINGS):
        return ""
    after = _word_after(text, part.end).lower()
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


def speaks_of_shopping(text: str, part: Part) -> bool:
    before = _SENTENCE_END.split(text[max(part.start - 50, 0) : part.start])[-1]
    after = _SENTENCE_END.split(text[part.end : part.end + 50])[0]
    return not vocabulary.SHOPPING.isdisjoint(_WORD.findall(f"{before} {after}".lower()))


def _word_before(text: str, offset: int) -> str:
    chunk = text[max(offset - 40, 0) : offset].rsplit(None, 1)
    if not chunk:
        return ""
    return chunk[-1] if chunk[-1].isalpha() else _WORD.findall(chunk[-1])[-1].replace("’", "'")


def _word_after(text: str, offset: int) -> str:
    word = _WORD.search(text, offset, offset + 40)
    return word[0].replace("’", "'") if word else ""
