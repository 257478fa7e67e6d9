"""Tags and filters that every template has."""

import shutil

from django import template
from django.conf import settings

from annexa.recovery import unserved

NEARLY_FULL_BYTES = 20 * 10**6

register = template.Library()


@register.simple_tag
def queues_without_worker() -> list[str]:
    return unserved(settings.QUEUES)


@register.simple_tag
def disk_nearly_full() -> bool:
    """With no room left, jobs cannot even record why they stopped."""
    return shutil.disk_usage(settings.HOME).free < NEARLY_FULL_BYTES


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    minutes = round(seconds / 60)
    return f"{minutes} min" if minutes < 90 else f"{minutes // 60} h {minutes % 60} min"
