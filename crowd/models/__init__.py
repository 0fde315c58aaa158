from crowd.models.batches import Answer, Batch, Question, Trace, Worker
from crowd.models.options import (
    OPTIONS,
    CrowdSettings,
    Currency,
    Options,
    Platform,
    Rule,
    locked,
    new_reference,
    settings_of,
)
from crowd.models.outside import Hit, OutsideCall, Payment, Study, Visit

__all__ = [
    "OPTIONS",
    "Answer",
    "Batch",
    "CrowdSettings",
    "Currency",
    "Hit",
    "Options",
    "OutsideCall",
    "Payment",
    "Platform",
    "Question",
    "Rule",
    "Study",
    "Trace",
    "Visit",
    "Worker",
    "locked",
    "new_reference",
    "settings_of",
]
