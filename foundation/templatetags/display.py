"""Filters that every template has."""

from django import template

register = template.Library()

NOT_MEASURED = "–"


@register.filter
def score(share: float | None) -> str:
    """0.8093 as 80.9, the way the papers print F1."""
    return f"{100 * share:.1f}" if isinstance(share, int | float) else NOT_MEASURED


@register.filter
def percent(share: float | None) -> str:
    return f"{share:.0%}" if isinstance(share, int | float) else NOT_MEASURED


@register.filter
def money(cents: float | None, currency: str = "USD") -> str:
    if not isinstance(cents, int | float):
        return NOT_MEASURED
    symbol = {"USD": "$", "GBP": "£", "EUR": "€"}.get(currency, f"{currency} ")
    places = 2 if cents == round(cents) or abs(cents) >= 100 else 3
    return f"{'−' if cents < 0 else ''}{symbol}{abs(cents) / 100:,.{places}f}"


@register.filter
def count(number: int | None) -> str:
    return f"{number:,}" if isinstance(number, int) else NOT_MEASURED
