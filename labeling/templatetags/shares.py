from django import template

register = template.Library()


@register.filter
def percent(share: float | None, decimals: int = 1) -> str:
    """Only a whole is shown as 100%, since that reads as a promise."""
    if share is None:
        return "–"
    shown = share if share >= 1 else min(share, 1 - 10 ** -(decimals + 2))
    return f"{shown:.{decimals}%}"
