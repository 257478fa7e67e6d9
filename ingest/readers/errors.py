"""Why a file was not read."""

from annexa.errors import Refusal


class Unreadable(Refusal):
    """The fault is the file's."""


class MissingTool(Refusal):
    """The fault is the machine's: the file can be read once the program is installed."""
