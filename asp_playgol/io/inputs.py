"""Tracks the files that a run reads, so that none of its outputs overwrites one."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from asp_playgol.errors import InputError

_inputs: ContextVar[set[Path]] = ContextVar("inputs")


@contextmanager
def track_inputs() -> Iterator[None]:
    """Track the inputs of the block. A nested block shares the inputs of the enclosing one."""
    token = _inputs.set(_inputs.get(set()))
    try:
        yield
    finally:
        _inputs.reset(token)


def record_input(path: Path) -> None:
    """Record `path` as an input of the current run. Every function that opens a user's file calls this."""
    _inputs.get(set()).add(path)


def is_input(status: os.stat_result) -> bool:
    """Return whether the current run has read the file with this `status`, under any of its names."""
    for path in _inputs.get(set()):
        with suppress(OSError, ValueError):
            if is_same_file(status, path.stat()):
                return True
    return False


def is_same_file(first: os.stat_result | None, second: os.stat_result | None) -> bool:
    """Return whether two statuses are of the same file. None matches nothing."""
    if first is None or second is None or not os.path.samestat(first, second):
        return False
    # Some Windows network drives report inode 0 for every file.
    return first.st_ino != 0 or (first.st_size, first.st_mtime_ns) == (second.st_size, second.st_mtime_ns)


class InputSnapshot:
    """The digest of an input that will be overwritten. Modification times are too coarse to detect a change."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._digest = self._compute_digest()

    def require_unchanged(self) -> None:
        """Raise InputError if the file's content differs from the snapshot."""
        if self._compute_digest() != self._digest:
            raise InputError(f"{self._path}: changed after it was read, so it was not overwritten. Run this again.")

    def _compute_digest(self) -> bytes | None:
        with suppress(OSError, ValueError):
            if self._path.is_file():
                with self._path.open("rb") as file:
                    return hashlib.file_digest(file, "sha256").digest()
        return None
