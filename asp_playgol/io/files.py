"""Path arguments, and reading whole files within `limits.MAX_FILE_BYTES`."""

import json
import os
from collections.abc import Iterable
from pathlib import Path

from asp_playgol import limits
from asp_playgol.errors import InputError, make_argument_error
from asp_playgol.io.inputs import record_input

type PathLike = str | os.PathLike[str]


def parse_path(parameter: str, value: object) -> Path:
    """Return an API argument as a Path, or raise an InputError that names `parameter`."""
    if not isinstance(value, str | os.PathLike):
        raise make_argument_error(parameter, "a path", value)
    return Path(os.fsdecode(value))


def parse_paths(parameter: str, value: object) -> list[Path]:
    """Return the items of an iterable of paths. A bare path is one item, and None is no item."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        return [parse_path(parameter, item) for item in value]
    return [] if value is None else [parse_path(parameter, value)]


def read_bytes(path: Path) -> bytes:
    """Return the content of `path`, and record it as an input. Raise InputError if it is unreadable or too large."""
    record_input(path)
    try:
        with path.open("rb") as file:
            data = b"" if os.fstat(file.fileno()).st_size > limits.MAX_FILE_BYTES else _read_bounded(file.fileno())
            is_too_large = max(len(data), os.fstat(file.fileno()).st_size) > limits.MAX_FILE_BYTES
    except (OSError, ValueError) as error:
        raise InputError(f"{path}: cannot be read: {getattr(error, 'strerror', error)}") from None
    if is_too_large:
        raise InputError(f"{path}: larger than the limit of {limits.MAX_FILE_BYTES // 2**20} MiB for one file")
    return data


def _read_bounded(descriptor: int) -> bytes:
    """Read from `descriptor` until EOF or past the size limit. A pipe has no size to check beforehand."""
    data = bytearray()
    while len(data) <= limits.MAX_FILE_BYTES and (block := os.read(descriptor, 2**20)):
        data += block
    return bytes(data)


def read_text(path: Path) -> str:
    """Return the text of `path`, which is in UTF-8, UTF-16 or UTF-32."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line_number = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line_number}: not UTF-8 text. Save the file as UTF-8.") from None
