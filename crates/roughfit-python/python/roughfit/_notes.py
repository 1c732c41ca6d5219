"""Notes on data, as warnings."""

import inspect
import warnings
from collections.abc import Iterable


def warn(notes: Iterable[str], category: type[Warning] = UserWarning) -> None:
    """Warns of each note, at the first caller outside this package."""
    for note in notes:
        level = 1
        frame = inspect.currentframe()
        while frame is not None and frame.f_globals.get("__package__") == __package__:
            frame = frame.f_back
            level += 1
        warnings.warn(note, category, stacklevel=level)
