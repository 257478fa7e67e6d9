"""Every URL of the site, for the test that walks them and the benchmark that times them."""

import re

from django.urls import URLResolver, get_resolver


def routes(patterns=None, prefix=""):
    """Each URL's name, with the names of its parameters."""
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + str(pattern.pattern)
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, route)
        else:
            yield pattern.name, re.findall(r"<\w+:(\w+)>", route)
