"""The industry that a shop's category most likely belongs to."""

import re
from functools import lru_cache

# Singular and plural are alike here. A phrase beats its last word: "ski boot" is sport.
_WORDS = {
    "CE": (
        "electronic, computer, computer accessory, laptop, tablet, monitor, cpu, processor, "
        "tv, television, audio, headphone, earbud, speaker, printer, networking, router, "
        "software, hard drive, projector, keyboard, graphics card, smartwatch, smart watch, "
        "pc, notebook pc"
    ),
    "BK": (
        "book, ebook, audiobook, novel, fiction, nonfiction, textbook, magazine, comic, cookbook"
    ),
    "HG": (
        "home, garden, furniture, kitchen, dining, cookware, bedding, decor, lighting, lamp, "
        "rug, appliance, fridge, freezer, refrigerator, dishwasher, microwave, washing "
        "machine, dryer, oven, vacuum, tool, hardware, plant, patio, indoor, bathroom, "
        "household, cleaning, sofa, chair, table, mattress, candle, coffee maker, coffee "
        "machine, mug, laundry, detergent, home improvement"
    ),
    "CM": ("phone, mobile, smartphone, telephony, phone case, phone accessory, iphone"),
    "HO": (
        "toy, hobby, puzzle, board game, card game, craft, doll, collectible, action figure, "
        "toy game, model kit"
    ),
    "JW": ("jewelry, jewellery, ring, necklace, earring, bracelet, watch, pendant"),
    "HB": (
        "health, beauty, cosmetic, makeup, skincare, skin care, hair care, personal care, "
        "fragrance, perfume, vitamin, supplement, shampoo, conditioner, toothbrush, "
        "toothpaste, pharmacy"
    ),
    "FS": (
        "fashion, clothing, apparel, shoe, footwear, boot, sneaker, sandal, shirt, tshirt, "
        "tee, hoodie, sweater, dress, skirt, jean, pant, trouser, jacket, coat, hat, beanie, "
        "glove, scarf, sock, underwear, swimwear, handbag, bag, luggage, sunglasses, belt, "
        "menswear, womenswear"
    ),
    "AU": ("automotive, auto, car, vehicle, motorcycle, tire, tyre, truck"),
    "AE": (
        "art, entertainment, movie, film, dvd, blu ray, music, album, vinyl, poster, party supply"
    ),
    "GM": ("gaming, video game, console, game console, playstation, xbox, nintendo, pc game"),
    "CP": ("camera, photo, photography, lens, camcorder, optic, tripod, drone, binocular"),
    "SF": (
        "sport, sporting, fitness, exercise, outdoor recreation, camping, hiking, cycling, "
        "bike, bicycle, golf, tennis, fishing, yoga, ski, snowboard, skateboard, surfboard, "
        "ski boot, snowboard boot, helmet, goggle, football, soccer, baseball, basketball"
    ),
    "FD": (
        "food, grocery, beverage, drink, snack, coffee, tea, wine, beer, cereal, candy, "
        "chocolate, gourmet, bakery"
    ),
    "FB": ("baby, toddler, maternity, nursery, diaper, stroller, family"),
    "MM": ("musical instrument, guitar, piano, drum, violin, synthesizer, sheet music, musician"),
    "PT": ("pet, dog, cat, aquarium, dog food, cat food, pet food, dog toy, cat toy, pet toy"),
    "OT": ("office, stationery, business, industrial"),
}
# Departments that hold other industries: Google files phones and cameras under Electronics.
_NARROWER = {"CE": {"CM", "CP", "GM"}, "FS": {"JW"}, "AE": {"MM", "HO", "BK"}, "HO": {"GM"}}
_LEVELS = re.compile(r"\s*(?:>|»|›|\||/)\s*")


def _stems(text: str) -> tuple[str, ...]:
    words = re.findall(r"[^\W_]+", text.casefold())
    return tuple(re.sub(r"(?:ies|ie|y|(?<=[hsx])es|(?<!s)s)$", "", word) for word in words)


_INDUSTRY_OF = {
    _stems(phrase): code for code, listed in _WORDS.items() for phrase in listed.split(", ")
}


@lru_cache(maxsize=20_000)
def default_industry(category: str) -> str:
    """Go by a path's first telling level, as "Sports > Shoes" is sport. "" if none tells."""
    found = ""
    for level in _LEVELS.split(category):
        code = _industry_of_level(level)
        if not found or code in _NARROWER.get(found, ()):
            found = code
    return found


def _industry_of_level(level: str) -> str:
    """The last telling words win, as an English name ends in its head: "coffee table"."""
    stems = _stems(level)
    for end in range(len(stems), 0, -1):
        for phrase in (stems[max(end - 2, 0) : end], stems[end - 1 : end]):
            if phrase in _INDUSTRY_OF:
                return _INDUSTRY_OF[phrase]
    return ""
