"""The message that tells the window of a failure in a background process."""

from typing import NamedTuple

RESTARTED = " and was restarted"


class Failure(NamedTuple):
    """A message that says what went wrong in a background process."""

    text: str


def without_restart(failed: Failure) -> str:
    """A failure's text, for a caller that stops the worker instead of letting it start again."""
    return failed.text.replace(RESTARTED, "")


def failure(what: str, error: Exception) -> Failure:
    """A `Failure` that says what failed, and gives the error as the reason."""
    reason = "there is not enough memory." if isinstance(error, MemoryError) else str(error)
    return Failure(f"{what}: {reason or type(error).__name__}")
