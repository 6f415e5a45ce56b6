"""The command line's progress bar. A pipe or a log gets the messages alone."""

import shutil
from typing import TextIO

from .generators.pipeline.runner import Progress

_BAR_WIDTH = 30


class ProgressBar:
    """A one-line bar that is drawn only on a terminal, and never moves backward."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._line, self._done = stream, "", 0.0

    def _draw(self, line: str) -> None:
        if self._stream.isatty() and line != self._line:
            # Overwrite with spaces, since old Windows consoles lack the escape code to clear a
            # line.
            print(f"\r{line:{len(self._line)}}\r", end="", file=self._stream, flush=True)
            self._line = line

    def show(self, stage: str, done: float) -> None:
        self._done = max(self._done, done)
        line = f"[{'#' * round(_BAR_WIDTH * self._done):.<{_BAR_WIDTH}}] {self._done:4.0%} {stage}"
        self._draw(line[: shutil.get_terminal_size().columns - 1])

    def between(self, start: float, end: float) -> Progress:
        """Return a progress callback that maps 0 to 1 onto this part of the bar."""
        return lambda stage, done: self.show(stage, start + (end - start) * done)

    def say(self, message: str) -> None:
        """Print a message above the bar."""
        line = self._line
        self._draw("")
        print(message, file=self._stream)
        self._draw(line)

    def close(self) -> None:
        self._draw("")
