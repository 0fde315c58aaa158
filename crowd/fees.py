"""What the platforms charge and demand, and what a batch may come to. Cents round against us."""

from math import ceil
from typing import NamedTuple

from crowd.quality import asking

QUESTIONS_PER_HIT = 10  # MTurk's fee is at least a cent, which is 20% only from five cents up
QUESTIONS_PER_SESSION = 50
SECONDS_PER_QUESTION = 6
SECONDS_TO_START = 90  # the instructions and the qualifying round

GOLD_EVERY = 10
PRACTICE_ROUND = 5
PRACTICE_WORKERS = 10  # how many newcomers a budget allows for
HEADROOM = 1.25  # for asking again after a block
TOP_UP_ROOM = 1.1  # a study's places leave part of the budget for bonuses

# Prolific's is the rate for companies, without VAT; its own quote replaces it before posting.
FEE_PER_THOUSAND = {"hosted": 0, "mturk": 200, "prolific": 428}
PROLIFIC_HOURLY_CENTS = {"USD": 800, "GBP": 600}


def fee(platform: str, cents: int) -> int:
    return -(-cents * FEE_PER_THOUSAND[platform] // 1000)


def with_fee(platform: str, cents: int) -> int:
    return cents + fee(platform, cents)


def session_questions(size: int) -> int:
    return min(QUESTIONS_PER_SESSION, size + size // (GOLD_EVERY - 1))


def session_minutes(questions: int) -> int:
    return ceil((SECONDS_TO_START + questions * SECONDS_PER_QUESTION) / 60)


def least_reward(seconds: float, currency: str) -> int:
    """Prolific's minimum pay for this much time."""
    return ceil(PROLIFIC_HOURLY_CENTS[currency] * seconds / 3600)


def session_reward(questions: int, pay_cents: int, currency: str) -> int:
    return max(questions * pay_cents, least_reward(60 * session_minutes(questions), currency))


class Prices(NamedTuple):
    platform: str
    rule: str
    pay_cents: int
    currency: str
    qualifying: bool

    def expected(self, size: int) -> int:
        """What `size` terms cost if every further answer is used and nobody is blocked."""
        if self.rule == "paper":
            answers = asking.PAPER_ANSWERS * size
        else:
            answers = asking.FIRST_ANSWERS * size + min(size, asking.extra_allowance(size))
            answers += answers // (GOLD_EVERY - 1)
        if self.platform == "mturk":
            hits = ceil(answers / QUESTIONS_PER_HIT) + asking.PAPER_ANSWERS
            return hits * with_fee("mturk", min(size + 1, QUESTIONS_PER_HIT) * self.pay_cents)
        if self.platform == "prolific":
            questions = session_questions(size)
            reward = session_reward(questions, self.pay_cents, self.currency)
            return (ceil(answers / questions) + 1) * with_fee("prolific", reward)
        return (answers + self.qualifying * PRACTICE_ROUND * asking.PAPER_ANSWERS) * self.pay_cents

    def budget(self, size: int) -> int:
        newcomers = self.platform == "hosted" and self.qualifying
        practice = newcomers * PRACTICE_ROUND * PRACTICE_WORKERS * self.pay_cents
        return ceil(self.expected(size) * HEADROOM) + practice
