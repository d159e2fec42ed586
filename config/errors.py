"""The base class of all exceptions whose message is shown to users."""


class YesandError(Exception):
    """An expected failure. The message names the cause and, if there is one, the fix."""
