"""The qualifying round. Its questions are built in, so that a first batch has them too."""

from collections.abc import Iterable

from annotation.codes import TERM_TYPES
from annotation.models import Project, TermType
from crowd import questions
from crowd.fees import PRACTICE_ROUND
from crowd.models import Question

PASS_MARK = 4

# Two rounds each: (title, with the term between bars; type or interest; the right answer).
# Neither all yes nor all no passes a round.
_TITLES = (
    ("|Bosch| 18V Cordless Impact Driver with Battery", "BN", True),
    ("Bodum Chambord |French Press|, 1 Litre, Chrome", "PC", True),
    ("Women's |Waterproof| Hiking Jacket, Navy", "BN", False),
    ("Kitchen Knife Set, 5 Piece, |Dishwasher Safe|", "PF", True),
    ("Leather Wallet with Coin Pocket, |Free Shipping|", "PC", False),
    ("Ceramic Table Lamp |with| Linen Shade", "PC", False),
    ("|Nikon| 50mm f/1.8 Lens for Portraits", "BN", True),
    ("Kids' Rain Boots, |Yellow|, Size 3", "PF", True),
    ("Trek Marlin |Mountain Bike|, 29 Inch", "BN", False),
    ("Philips Sonicare |Electric Toothbrush|, White", "PC", True),
)
_INTERESTS = (
    ("|sleeping bag|", "camping", True),
    ("|check the forecast|", "hiking", False),
    ("|rolling pin|", "baking", True),
    ("|snow shovel|", "swimming", False),
    ("|watering can|", "gardening", True),
    ("|privacy policy|", "cycling", False),
    ("|goggles|", "swimming", True),
    ("|fishing rod|", "fishing", True),
    ("|motor oil|", "baking", False),
    ("|bike pump|", "cycling", True),
)
# Shown with the instructions.
_TITLE_EXAMPLES = (
    ("|Garmin| Running Watch, Black", "BN", True),
    ("Garmin |Running| Watch, Black", "PC", False),
)
_INTEREST_EXAMPLES = (("|tent|", "camping", True), ("|have fun|", "camping", False))


def examples(project: Project) -> list[Question]:
    return _worded(project, _TITLE_EXAMPLES if project.has_titles else _INTEREST_EXAMPLES)


def questions_of(project: Project) -> list[Question]:
    """Call this under the project's lock: the first call stores them."""
    stored = Question.objects.filter(project=project, kind=Question.Kind.PRACTICE).order_by("pk")
    rows = _TITLES if project.has_titles else _INTERESTS
    return list(stored) or Question.objects.bulk_create(_worded(project, rows))


def _worded(project: Project, rows: Iterable[tuple[str, str, bool]]) -> list[Question]:
    types = {kind.code: TermType(**kind._asdict()) for kind in TERM_TYPES}
    made = []
    for title, subject, truth in rows:
        before, term, after = title.split("|")
        question = Question(project=project, kind=Question.Kind.PRACTICE, truth=truth, text=term)
        if project.has_titles:
            question.claim, question.hint = questions.type_wording(types[subject])
            question.title_before, question.title_term, question.title_after = before, term, after
        else:
            question.claim, question.hint = questions.interest_wording(subject)
        made.append(question)
    return made


def passed(marks: list[bool]) -> bool | None:
    """Whether these right and wrong answers qualify a worker; None while the test goes on."""
    if len(marks) % PRACTICE_ROUND or not marks:
        return None
    if sum(marks[-PRACTICE_ROUND:]) >= PASS_MARK:
        return True
    return False if len(marks) >= len(_TITLES) else None
