"""The one kind of error that the `ladder` command reports without a traceback."""


class LadderError(ValueError):
    """Something the user can put right. The message names the cause and the remedy."""
