"""On PYTHONPATH, this kills a real process at a chosen SQL statement, so that a crash falls in the middle of a stage.

The file named by ANNEXA_TRAP holds a pattern and a victim. It is removed as it springs, so it springs once.
"""

import json
import os
import re
import signal
import time
from contextlib import suppress
from pathlib import Path

from django.db.backends.utils import CursorWrapper

TRAP = Path(os.environ["ANNEXA_TRAP"])


def spring_after(execute):
    def watched(cursor, sql, *arguments, **options):
        result = execute(cursor, sql, *arguments, **options)
        with suppress(FileNotFoundError):
            trap = json.loads(TRAP.read_text())
            if re.search(trap["pattern"], str(sql)):
                TRAP.unlink()
                os.kill(trap["victim"] or os.getpid(), signal.SIGKILL)
                # A worker is taken down by its supervisor's death, and must not finish the job first.
                time.sleep(60)
        return result

    return watched


CursorWrapper.execute = spring_after(CursorWrapper.execute)
CursorWrapper.executemany = spring_after(CursorWrapper.executemany)
