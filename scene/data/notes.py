"""Lets a builder add a sentence to the status message of the run that it works for."""

from collections.abc import Iterator
from contextlib import contextmanager

# One list for each `collected_notes` block that is open.
_open: list[list[str]] = []


def add_note(sentence: str) -> None:
    """Report a sentence, without its full stop. It is dropped if nobody is collecting notes."""
    for notes in _open:
        if sentence not in notes:
            notes.append(sentence)


@contextmanager
def collected_notes() -> Iterator[list[str]]:
    """Yield a list, which receives the notes that are added inside the `with` block."""
    notes: list[str] = []
    _open.append(notes)
    try:
        yield notes
    finally:
        _open.pop()
