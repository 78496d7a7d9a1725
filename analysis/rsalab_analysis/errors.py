"""Errors that reach the user as a message and an exit status, never as a traceback."""

import difflib
from collections.abc import Iterable

EXIT_FAILED = 1
EXIT_BAD_INPUT = 2
_MOST_LISTED = 40


class RsalabError(Exception):
    """The work failed. The message names the cause and the fix."""

    exit_status = EXIT_FAILED


class InputError(RsalabError):
    """A file, flag or name that the user gave is wrong."""

    exit_status = EXIT_BAD_INPUT


def suggestion(typed: str, valid: Iterable[str]) -> str:
    """The nearest valid spelling, if one is near, and the valid ones."""
    choices = list(valid)
    nearest = difflib.get_close_matches(typed.lower(), choices, n=1, cutoff=0.5)
    guess = f"Did you mean `{nearest[0]}`? " if nearest else ""
    more = f" and {len(choices) - _MOST_LISTED} more" if len(choices) > _MOST_LISTED else ""
    return f"{guess}Use one of: {', '.join(choices[:_MOST_LISTED])}{more}."
