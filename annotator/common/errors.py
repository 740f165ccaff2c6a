"""The one error type that is shown to people as it is."""


class AnnotatorError(Exception):
    """A failure whose message names the cause in the user's terms."""
