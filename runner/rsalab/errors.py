"""Every error that a command reports, and the exit statuses."""

from rsalab_analysis.errors import EXIT_BAD_INPUT, EXIT_FAILED, InputError, RsalabError

__all__ = [
    "EXIT_BAD_INPUT", "EXIT_FAILED", "EXIT_REGRESSION", "InputError", "MissingToolError",
    "RsalabError", "TargetError",
]  # fmt: skip

EXIT_REGRESSION = 3


class MissingToolError(RsalabError):
    """A program or box is not installed. The message has the command that installs it."""


class TargetError(RsalabError):
    """A target cannot be reached or has stopped answering. Trying again may help."""
