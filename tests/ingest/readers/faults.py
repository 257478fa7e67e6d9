"""Finishing functions that misbehave in the pool's processes."""

import os
import signal
import time
from pathlib import Path


def as_the_filing_says(filing):
    word = filing.reading.words[0]
    if word == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    if word == "hang":
        Path(os.environ["HANGING"]).write_text(str(os.getpid()))
        time.sleep(600)
    if word == "fail":
        raise ValueError("a bug")
    return word
