"""The English words on which the linker's doubts and its evidence rest."""

from termbase.english import (
    AUXILIARIES,
    CONJUNCTIONS,
    DETERMINERS,
    PREPOSITIONS,
    PRONOUNS,
    words,
)

_TWO_MEANINGS = words(
    """anchor apple arm bag balance ball band bank bar base basket bat battery beam bed bell belt
    bench binder bit blade block board bolt book boot bottle bow bowl box brace brake bridge brush
    bucket buckle bug button cabinet cable can cap card carpet carrier cart case cast cell chain
    chair charm chest chip clamp clip clock club clutch coach coat collar comb console cookie cooler
    cord counter cover crane cream crown cup cycle dash date deck diamond dish drain dress drill
    drive driver drone drum engine fan felt fence file film filter fish flag flash flat float floor
    fly fork foundation frame game gate gear glass glue grill grip guard guide gun hammer handle
    harness head heel hood hook horn hose hub iron jack jam jersey jumper key kit lace ladder lead
    lens level lift light lighter line lock log map marker mask mat match memory meter mint mirror
    mixer model monitor mount mouse nail needle net notebook nut oil orange organ pack pad paddle
    paint pan panel paper patch pedal pen phone pick pin pipe pitcher plane plant plate platform
    player plug pocket pole polish pool post pot powder press primer pump puzzle rack racket radio
    rail range receiver record reel remote ring rock rod roll roller rope rose ruler runner saddle
    sail salt saw scale screen screw seal seat sensor server set shade shake sheet shelf shell
    shield ship short shower sign sink skate skirt slide slip speaker sponge spray spring stake
    stamp stand staple starter step stick stock strap string suit swing switch table tablet tackle
    tag tank tap tape target tee tie tile tire toast tool top torch toy track trailer train trainer
    trap treat trunk tub tube turkey vacuum valve van vest watch water wax wedge weight wheel whisk
    whistle window wing wipe wire wrap wrench"""
)
TWO_MEANINGS = _TWO_MEANINGS | {
    *(word + ("es" if word.endswith(("s", "x", "ch", "sh")) else "s") for word in _TWO_MEANINGS),
    *words("batteries mice shelves flies"),
}
"""Categories that are also common as a verb, in idioms, or as something that is not for sale."""

VERB_FORMS = words(
    """saw felt set cut bit rose shot spoke bore ground covers drives guards guides lights locks
    mounts packs presses rings stands supplies supports ties tops treats watches"""
)
"""After a noun these may be the sentence's verb: the table saw, the dog treats."""

OBJECT_STARTS = DETERMINERS | words("me him us them it itself nothing everything something")
VERB_LEADS = PRONOUNS | words(
    "will would can could should must may might don't didn't doesn't won't can't please let's who"
)
PLACE_LEADS = words("in into across through throughout near along visit visited visiting")

BEFORE_NOUN = (
    DETERMINERS
    | (PREPOSITIONS - {"to"})
    | CONJUNCTIONS
    | words(
        """new old good great best better cheap cheaper cheapest expensive decent quality spare
        extra small smaller large larger big bigger light lightweight heavy compact portable
        sturdy solid reliable basic budget favourite favorite first second next same own other
        one two three four used proper nice waterproof wireless cordless electric digital
        buy bought buying sell sells sold selling make makes order ordered need needs bring use
        pack recommend prefer love want get"""
    )
)
AFTER_NOUN = (
    AUXILIARIES
    | (PREPOSITIONS - {"of"})
    | CONJUNCTIONS
    | PRONOUNS
    | words(
        """also too again instead now still just only never always really last today yesterday
        here there online alone first came broke took made went got kept ran held felt cost fit
        sold built work last come make look feel seem"""
    )
)
SHOPPING = words(
    """buy buys buying bought purchase purchased ordered price prices priced sale discount
    discounted cheap cheaper cheapest affordable warranty refurbished retailer retailers
    shopping checkout brand brands $ £ €"""
)
VAGUE = words(
    """arm balance bank bar base bit block board bridge case cases cast counter cover date driver
    file floor foundation frame game gear ground guide head key keys lead level levels light line
    lines log match memory model models net pick platform player point post press range record
    rock scale set sign spring step steps stock switch table top track water weight window"""
)
"""So seldom a product that the text's industry is not evidence enough."""

IDIOMS = frozenset(
    """know the drill, knew the drill, knows the drill, green light, red light, red tape, red flag,
    black belt, black box, on the fence, off the bat, off the hook, on the ball, under the belt,
    under my belt, under his belt, under her belt, under your belt, against the clock, around the
    clock, follow suit, in the bag, big fan, huge fan, on my watch, on your watch, on his watch,
    under the hood, through the lens, under the hammer, in the ring, into the ring,
    in a vacuum""".replace("\n    ", " ").split(", ")
)

ONE_NUMBER = words(
    """antiques babies basics bottoms boxers boys briefs cats checkers children classics contacts
    cosmetics dogs drawers electronics essentials gardens girls greens homes intimates jeans
    khakis kids kitchens ladies men others outdoors overalls oxfords parts pets sales separates
    shades slacks spirits sports supplies sweats sweets trunks waters wellingtons women woods"""
)
"""As categories, these and their singulars do not stand for each other."""

SUBJECTS = PRONOUNS - {"it", "you"}
SINGULAR_DETERMINERS = words("a an this each every another one")
OPENS_NOUN = DETERMINERS | SINGULAR_DETERMINERS | words("that which what whose best new favourite")
PRODUCT_VERBS = words(
    """comes costs covers feels fits gets gives goes holds keeps lasts looks makes needs offers
    performs protects provides seems sells stays suits takes weighs works"""
)
"""After a noun these are its verb. Other words in -s may be a noun: "the ski slopes"."""
