"""The ways in which a command fails without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class VitacgenError(Exception):
    """A failure whose message is written for the user."""

    exit_status = 1


class UserError(VitacgenError):
    """A mistake in the user's flags or files."""

    exit_status = 2


class RunError(VitacgenError):
    """Something went wrong while the work was running."""


class DivergedError(RunError):
    """Training met a value that is not finite. Resuming would only meet it again."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the choice nearest to a mistyped word, or else all of them."""
    options = list(choices)
    nearest = get_close_matches(word.lower(), options, n=1)
    return f"Did you mean '{nearest[0]}'?" if nearest else f"Choose from: {', '.join(options)}."
