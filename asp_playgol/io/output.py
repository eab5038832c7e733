"""Opens outputs without losing data. docs/output-files.md describes the guarantees.

- An input is overwritten only if it is the source of that very output, and has not changed since it was read.
- A regular file is replaced only when its new content is complete. Until then, it keeps its previous content.
- Devices, pipes and open descriptors are written incrementally, and never replaced.
"""

import errno
import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from asp_playgol.errors import InputError
from asp_playgol.io.atomic_write import open_temporary_file, replace_content
from asp_playgol.io.inputs import InputSnapshot, is_input, is_same_file
from asp_playgol.io.streams import PathOrStream, check_path_or_stream

_MAX_SYMLINKS = 40


@dataclass
class OutputTarget:
    """An open output."""

    stream: BinaryIO
    existing_path: Path | None = None
    """The file that this output will replace, if there is one."""
    is_in_place: bool = False
    """Whether `existing_path` is also the source."""
    should_commit: bool = True

    def discard_changes(self) -> list[str]:
        """Cancel the replacement of an existing file after a failed run. Return a note for the user if there is one."""
        if self.existing_path is None:
            return []
        self.should_commit = False
        return [describe_unchanged_file(self.existing_path)]


class _UnseekableFile(io.FileIO):
    """A file that reports that it cannot seek.

    `zipfile` would otherwise seek back to update its headers, which in append mode (>>) writes at the end.
    """

    def seekable(self) -> bool:
        return False


def describe_unchanged_file(path: Path) -> str:
    return f"{path} was not written. It keeps its previous content."


@contextmanager
def open_output(target: PathOrStream, *, source: PathOrStream | None = None) -> Iterator[OutputTarget]:
    """Yield an open output for `target`. A regular file is replaced only if the block raises no exception.

    Enter this context before reading `source`, the only input that `target` may overwrite.
    """
    check_path_or_stream("out", target)
    if not isinstance(target, str | os.PathLike):
        yield OutputTarget(target)
        return
    path = Path(target)
    if str(target) == "-":
        with _convert_os_errors("standard output"):
            _protect_inputs("standard output", _stat_regular_file(sys.stdout), source)
            sys.stdout.flush()
            yield OutputTarget(sys.stdout.buffer)
            sys.stdout.buffer.flush()
        return
    with _convert_os_errors(path):
        if _is_stream(path):
            _protect_inputs(path, _stat_regular_file(path), source)
            descriptor = _find_descriptor(path)
            # Opening /dev/stdout by its name would truncate the underlying file, even after >>.
            with io.BufferedWriter(_UnseekableFile(path if descriptor is None else os.dup(descriptor), "wb")) as stream:
                yield OutputTarget(stream)
        else:
            with _open_replacement(path, source) as output:
                yield output


@contextmanager
def _open_replacement(path: Path, source: PathOrStream | None) -> Iterator[OutputTarget]:
    """Yield an output to a temporary file, whose content replaces that of `path` at the end of the block."""
    snapshot = InputSnapshot(path) if is_same_file(_stat_regular_file(path), _stat_source(source)) else None
    _require_replaceable(path, snapshot)
    with open_temporary_file(resolved_path := path.resolve()) as temporary_file:
        output = OutputTarget(temporary_file, path if path.exists() else None, is_in_place=snapshot is not None)
        yield output
        if output.should_commit:
            temporary_file.flush()
            _require_replaceable(path, snapshot)
            replace_content(resolved_path, temporary_file)


def encode_text(text: str) -> bytes:
    """Return `text` in UTF-8. A lone surrogate, which JSON input may hold, is written as a JSON escape."""
    return text.encode(errors="backslashreplace")


def write_text(target: PathOrStream, text: str) -> None:
    with open_output(target) as output:
        output.stream.write(encode_text(text))


def check_output(path: Path) -> None:
    """Raise the InputError that `open_output(path)` would raise, before any work is done. Create no file."""
    with _convert_os_errors(path):
        if str(path) != "-" and not _is_stream(path):
            _require_replaceable(path, None)
            open_temporary_file(path.resolve()).close()


def is_same_output(first: PathOrStream, second: PathOrStream) -> bool:
    """Return whether two outputs are the same regular file. Paths that do not exist yet are compared ignoring case."""
    targets = [sys.stdout if str(target) == "-" else target for target in (first, second)]
    if is_same_file(*map(_stat_regular_file, targets)):
        return True
    with suppress(OSError, ValueError):
        new_paths = [path for path in targets if isinstance(path, str | os.PathLike) and not Path(path).exists()]
        return len(new_paths) == 2 and len({os.path.realpath(path).casefold() for path in new_paths}) == 1
    return False


def rename_stale_file(path: Path) -> Path | None:
    """Rename an outdated result to `NAME.stale` and return the new path, or None if there is no such file."""
    with _convert_os_errors(path):
        if _is_stream(path) or not path.exists():
            return None
        stale_path = path.with_name(f"{path.name}.stale")
        for affected_path in (path, stale_path):
            _protect_inputs(affected_path, _stat_regular_file(affected_path))
        return path.replace(stale_path)


def append_text(path: Path, text: str) -> None:
    """Append `text` to `path`. If the write fails, as on a full disk, truncate the file to its previous size."""
    with _convert_os_errors(path):
        size = path.stat().st_size
        try:
            with path.open("ab") as file:
                file.write(encode_text(text))
        except OSError:
            os.truncate(path, size)
            raise


def check_output_directory(path: Path) -> None:
    """Raise InputError unless files can be created in the directory `path`. Create nothing."""
    with _convert_os_errors(path, "cannot be used as a directory"):
        open_temporary_file(Path(os.path.realpath(path), "any")).close()


def make_output_directory(path: Path) -> None:
    check_output_directory(path)
    with _convert_os_errors(path, "cannot be used as a directory"):
        path.mkdir(parents=True, exist_ok=True)


@contextmanager
def _convert_os_errors(name: Path | str, problem: str = "cannot be written") -> Iterator[None]:
    """Convert an OSError in the block, or an invalid file `name`, to an InputError that states `problem`."""
    if "\0" in str(name):
        raise InputError(f"{name}: {problem}: a file name cannot contain a NUL character")
    try:
        os.fsencode(name)
    except UnicodeError:
        encoding = sys.getfilesystemencoding()
        raise InputError(f"{name}: {problem}: file names are {encoding} here. Set PYTHONUTF8=1.") from None
    try:
        yield
    except BrokenPipeError:  # the reader closed the pipe, which is not an input error
        raise
    except OSError as error:
        raise InputError(f"{name}: {problem}: {error.strerror or error}") from None


def _require_replaceable(path: Path, snapshot: InputSnapshot | None) -> None:
    """Raise an error if `path` is a directory, is read-only, or is an input that may not be overwritten.

    An input may be overwritten only if it has a `snapshot` and still matches it.
    """
    if snapshot:
        snapshot.require_unchanged()
    else:
        _protect_inputs(path, _stat_regular_file(path))
    if path.is_dir():
        raise IsADirectoryError(errno.EISDIR, "it is a directory")
    if path.exists() and not os.access(path, os.W_OK):
        raise PermissionError(errno.EACCES, "it is read-only")


def _protect_inputs(name: Path | str, status: os.stat_result | None, source: PathOrStream | None = None) -> None:
    """Raise InputError if `status` is that of an input or of `source`."""
    if status and (is_input(status) or is_same_file(status, _stat_source(source))):
        raise InputError(f"{name}: this run reads that file, so it will not write to it. Choose another output.")


def _stat_source(source: PathOrStream | None) -> os.stat_result | None:
    return _stat_regular_file(sys.stdin if str(source) == "-" else source)


def _stat_regular_file(target: object) -> os.stat_result | None:
    """Return the status of a path or stream if it is a regular file, and otherwise None."""
    with suppress(OSError, ValueError):
        if isinstance(target, str | os.PathLike):
            status = Path(target).stat()
        elif hasattr(target, "fileno"):
            status = os.fstat(target.fileno())
        else:
            return None
        if stat.S_ISREG(status.st_mode):
            return status
    return None


def _is_stream(path: Path) -> bool:
    """Return whether `path` is a device, a pipe or an open descriptor."""
    if _find_descriptor(path) is not None:
        return True
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))


def _find_descriptor(path: Path) -> int | None:
    """Return the descriptor that a path such as /dev/stdout or /dev/fd/3 names, following symlinks, or None."""
    for _ in range(_MAX_SYMLINKS):
        if path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd"):
            return int(path.name)
        if not path.is_symlink():
            break
        path = path.parent / path.readlink()
    return None
