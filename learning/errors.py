"""Refusals that a caller can work around."""

from foundation.errors import Refused


class EncoderUnavailable(Refused):
    """A pretrained encoder could not be downloaded or read. `fast` and the rules need none."""


class TooFewLabels(Refused):
    """There is not enough to learn from yet."""
