from collections.abc import Callable
from io import StringIO
from typing import TextIO

from django.http import HttpResponse


def csv_download(name: str, write: Callable[[TextIO], object]) -> HttpResponse:
    write(text := StringIO())
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    # Without the byte-order mark, Excel garbles accents.
    return HttpResponse(text.getvalue().encode("utf-8-sig"), "text/csv; charset=utf-8", headers=headers)
