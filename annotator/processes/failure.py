"""The message that tells the window of a failure in a background process."""

from typing import NamedTuple


class Failure(NamedTuple):
    """A message that says what went wrong in a background process."""

    text: str


def failure(what: str, error: Exception) -> Failure:
    """A `Failure` that says what failed, and gives the error as the reason."""
    reason = "there is not enough memory." if isinstance(error, MemoryError) else str(error)
    return Failure(f"{what}: {reason or type(error).__name__}")
