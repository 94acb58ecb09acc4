"""The one error that users are meant to read."""


class MuseumtagError(Exception):
    """Something the user can put right. The message names the cause and the remedy."""
