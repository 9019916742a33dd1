"""The library's errors, warnings and progress, as Python's."""

import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NoReturn

Progress = Callable[[float, float], object] | bool | None


class Error(Exception):
    """Any failure that the library reports, but for a lack of memory."""


class ArgumentError(Error, ValueError):
    """An argument or an option is wrong."""


class FileError(Error, OSError):
    """A file cannot be read or written."""


class ModelError(Error, ValueError):
    """A fault in a model's text. The message quotes the line, with a caret under the place."""

    def __init__(self, message: str) -> None:
        super().__init__(message)
        place = re.search(r":(\d+):(\d+): error", message)
        self.line, self.column = map(int, place.groups()) if place else (0, 0)


class BaleWarning(UserWarning):
    """Something that is allowed, but may not be meant."""


def fail(status: int, message: str) -> NoReturn:
    raise {1: ArgumentError, 2: ModelError, 3: MemoryError, 4: FileError}.get(status, Error)(message)


def warn(_status: int, message: str) -> None:
    level, frame = 1, sys._getframe()
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, BaleWarning, stacklevel=level)


@contextmanager
def showing(progress: Progress) -> Iterator[Callable[[float, float], object] | None]:
    """By default a terminal or a notebook gets a bar, once the work has taken a second."""
    if progress is None:
        progress = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
    if progress is not True:
        yield progress or None
        return
    began, width = time.monotonic(), 0

    def show(done: float, planned: float) -> None:
        nonlocal width
        seconds, share = time.monotonic() - began, min(done / planned, 1) if planned else 1
        if seconds >= 1:
            line = f"[{'#' * int(30 * share):<30}] {share:4.0%} after {seconds:.0f} s"
            width = len(line)
            print(f"\r{line}", end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
