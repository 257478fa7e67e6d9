"""Errors that are the user's to read."""

import errno


class Refusal(Exception):
    """The request cannot be met. The message names the cause and, where there is one, the remedy."""


class Conflict(Refusal):
    """Someone else got there first."""


def out_of_space(error: BaseException | None) -> Refusal | None:
    """The refusal to show when a file system, SQLite or PostgreSQL says that the disk is full."""
    while error:
        if (
            getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
            # The second is what opening the database gives when there is no room for the index of its log.
            or getattr(error, "sqlite_errorname", None) in ("SQLITE_FULL", "SQLITE_IOERR_SHMSIZE")
            or getattr(error, "sqlstate", None) == "53100"
        ):
            return Refusal("The disk is full. What was saved before is intact: free some space, then try again.")
        error = error.__cause__ or error.__context__
    return None
