"""Refusals that a caller can work around."""

from foundation.errors import Refused


class EncoderUnavailable(Refused):
    """The text encoder could not be downloaded or read. The rules still work without it."""


class TooLittleData(Refused):
    """There are too few labelled pages to train on."""
