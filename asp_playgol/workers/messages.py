"""The length-prefixed messages between a pool and its workers."""

from collections.abc import Sequence
from typing import Any, BinaryIO, NamedTuple

_LENGTH_BYTES = 8
HANDSHAKE = b"asp-playgol worker\n"


class WorkerReply(NamedTuple):
    """The reply to a request, which is either a pickled job to install or a chunk of items to run it on."""

    outcomes: Sequence[Any] = ()
    """The outcomes of a prefix of the chunk."""
    error: Exception | None = None
    is_last: bool = False
    """Whether the worker exits after this reply, because of memory growth or its idle timeout."""


def wait_for_handshake(pipe: BinaryIO) -> None:
    """Discard what the worker printed before its handshake, for example from a sitecustomize.py."""
    while (line := pipe.readline()) and not line.endswith(HANDSHAKE):
        pass


def send_message(pipe: BinaryIO, message: bytes) -> None:
    pipe.write(len(message).to_bytes(_LENGTH_BYTES))
    pipe.write(message)
    pipe.flush()


def receive_message(pipe: BinaryIO) -> bytes | None:
    """Return the next message, or None at EOF."""
    header = pipe.read(_LENGTH_BYTES)
    message = pipe.read(length := int.from_bytes(header))
    return message if (len(header), len(message)) == (_LENGTH_BYTES, length) else None
