"""How long work reports on itself, whether a command or a worker runs it."""

from typing import Protocol


class Progress(Protocol):
    def __call__(self, done: int, total: int, stage: str = "") -> None:
        """Cheap enough to call for each item. Raises `Cancelled` when the user has asked to stop."""


class Cancelled(BaseException):
    """Not an `Exception`, so that code which shields one file from another lets it through."""


def silent(done: int, total: int, stage: str = "") -> None:
    pass
