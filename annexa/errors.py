"""Errors that are the user's to read."""


class Refusal(Exception):
    """The request cannot be met. The message names the cause and, where there is one, the remedy."""


class Conflict(Refusal):
    """Someone else got there first."""
