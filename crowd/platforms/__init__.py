"""The platforms on which a batch can run."""

from urllib.parse import urlsplit

from django.conf import settings

from crowd import fees
from crowd.models import Batch, Platform
from crowd.platforms.base import Marketplace, PlatformError
from foundation.errors import Refused

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def missing_setup(platform: str) -> str:
    """What the operator has still to do before this platform can be used."""
    if platform == Platform.MTURK and not (settings.MTURK_KEY_ID and settings.MTURK_SECRET):
        return "Set TAGSHELF_MTURK_KEY_ID and TAGSHELF_MTURK_SECRET on the server to use MTurk."
    if platform != Platform.PROLIFIC:
        return ""
    if not (settings.PROLIFIC_TOKEN and settings.PROLIFIC_WORKSPACE):
        return (
            "Set TAGSHELF_PROLIFIC_TOKEN and TAGSHELF_PROLIFIC_WORKSPACE on the server to use "
            "Prolific."
        )
    if is_loopback(settings.PUBLIC_URL) and not is_loopback(settings.PROLIFIC_ENDPOINT):
        return "Prolific’s participants must reach this server: set TAGSHELF_PUBLIC_URL."
    return ""


def is_loopback(url: str) -> bool:
    return urlsplit(url).hostname in LOOPBACK


def check(batch: Batch) -> None:
    if missing := missing_setup(batch.platform):
        raise Refused(missing)
    if batch.platform == Platform.MTURK and (batch.currency != "USD" or not batch.pay_cents):
        raise Refused("On MTurk, pay at least one cent an answer, in US dollars.")
    if batch.platform == Platform.PROLIFIC and batch.currency not in fees.PROLIFIC_HOURLY_CENTS:
        raise Refused("Prolific pays in US dollars or pounds. Change the project’s currency.")


def connect(batch: Batch) -> Marketplace:
    """The clients are slow to import, and most processes need none of them."""
    if missing := missing_setup(batch.platform):
        raise PlatformError(missing)
    if batch.platform == Platform.MTURK:
        from crowd.platforms.mturk import MTurk

        return MTurk(batch)
    if batch.platform == Platform.PROLIFIC:
        from crowd.platforms.prolific import Prolific

        return Prolific(batch)
    from crowd.platforms.hosted import Hosted

    return Hosted(batch)
