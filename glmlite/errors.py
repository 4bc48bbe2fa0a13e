"""The one error and the one warning that users meet, and help in wording them."""

import difflib
import sys
import warnings
from collections.abc import Collection, Iterable
from types import FrameType

_OURS = ("glmlite", "contextlib", "functools")  # with the decorators that stand between our own frames


class GlmliteError(ValueError):
    """A mistake in the formula, the data or the arguments, or a model that has no answer."""


class GlmliteWarning(UserWarning):
    """Something about a result that its reader must know."""


def users_frame() -> tuple[FrameType, int]:
    """The nearest stack frame outside glmlite, and how many levels above the caller it is."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in _OURS:
        frame, depth = frame.f_back, depth + 1
    return frame, depth


def warn(message: str) -> None:
    """Warn at the user's own line."""
    warnings.warn(message, GlmliteWarning, stacklevel=users_frame()[1] + 1)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that names the nearest of `known`; empty if none is near."""
    by_folded = {candidate.strip().casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.strip().casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def check_choice(argument: str, value: object, choices: Collection[str]) -> None:
    """Refuse a `value` that is not one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        listed = ", ".join(map(repr, choices))
        raise GlmliteError(f"{argument} must be one of {listed}, not {value!r}.{did_you_mean(str(value), choices)}")
