"""Opens and incrementally decodes input from a file or a pipe."""

import codecs
import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import BinaryIO

from asp_playgol.errors import InputError, make_argument_error, quote_value
from asp_playgol.io.files import PathLike
from asp_playgol.io.inputs import record_input

_BLOCK_BYTES = 2**16
_UTF16_TEXT = re.compile(rb"(?:[^\0]\0){2}|(?:\0[^\0]){2}")
"""UTF-16 without a byte order mark is valid UTF-8 too."""
MAX_LINE_LENGTH = 2**22
"""In characters. It bounds the memory used for input without line breaks."""

type PathOrStream = PathLike | BinaryIO
"""A path, "-" for the standard stream, or a binary stream that is open."""


def check_path_or_stream(parameter: str, value: object) -> None:
    """Raise an InputError that names `parameter`, unless `value` is a path or an open binary stream."""
    if isinstance(value, str | os.PathLike):
        return
    is_stream = hasattr(value, "read") or hasattr(value, "write")
    if not is_stream or isinstance(value, io.TextIOBase) or getattr(value, "closed", False):
        raise make_argument_error(parameter, "a path or an open binary stream", value)


def describe_source(source: PathOrStream) -> str:
    """Return the name of `source` for messages."""
    if not isinstance(source, str | os.PathLike):
        return "input"
    return "standard input" if str(source) == "-" else str(source)


@contextmanager
def open_input(source: PathOrStream) -> Iterator[BinaryIO]:
    """Yield a binary stream for `source`. Close it afterwards only if it was opened here."""
    check_path_or_stream("source", source)
    if not isinstance(source, str | os.PathLike):
        yield source
    elif str(source) == "-":
        yield sys.stdin.buffer
    else:
        record_input(Path(source))
        try:
            file = Path(source).open("rb")  # noqa: SIM115 (the handler must not cover the caller's block)
        except (OSError, ValueError) as error:
            raise InputError(f"{source}: cannot be read: {getattr(error, 'strerror', error)}") from None
        with file:
            yield file


def normalize_encoding(name: str) -> str:
    """Return the canonical name of the text encoding `name`, or raise InputError if there is none."""
    try:
        "".encode(name)
    except LookupError, TypeError, ValueError:
        raise InputError(f"unknown encoding {quote_value(name)}: expected a name such as utf-8 or cp1251") from None
    return codecs.lookup(name).name


def iter_blocks(stream: BinaryIO) -> Iterator[bytes]:
    """Iterate over `stream` in blocks. Data from a pipe is returned without waiting for a full block."""
    return iter(partial(getattr(stream, "read1", stream.read), _BLOCK_BYTES), b"")


def decode_whole_lines(data: Iterable[bytes], name: str, encoding: str, *, translate: bool) -> Iterator[str]:
    """Yield the text of `data` in chunks of whole lines. With `translate`, line breaks become line feeds."""
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), translate)
    line_number, partial_line = 1, ""
    try:
        for block_index, block in enumerate(data):
            if block_index == 0 and encoding.startswith("utf-8") and _UTF16_TEXT.match(block):
                raise InputError(f"{name}: not UTF-8 text. Name its encoding, as in --encoding utf-16-le.")
            text = partial_line + decoder.decode(block)
            end = max(text.rfind("\n"), text.rfind("\r")) + 1
            line_number, partial_line = line_number + text.count("\n"), text[end:]
            if len(partial_line) > MAX_LINE_LENGTH:
                raise InputError(f"{name}, line {line_number}: longer than the limit of {MAX_LINE_LENGTH:,} characters")
            yield text[:end]
        yield partial_line + decoder.decode(b"", final=True)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line_number += error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{name}, line {line_number}: not {encoding.removesuffix('-sig')} text. "
            "Name its encoding, as in --encoding cp1252."
        ) from None
