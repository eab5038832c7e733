"""The General AI Challenge's protocol over ZeroMQ: each step has a reward, an input and an output."""

from contextlib import suppress

import zmq

from asp_playgol.agent.message_format import SILENCE
from asp_playgol.agent.teacher import StepFunction
from asp_playgol.errors import InputError, quote_value

_REWARD_BY_MESSAGE = {b"0": 0, b"1": 1, b"-1": -1, b"True": 1, b"False": -1}
_MAX_MESSAGE_BYTES = 1024
_POLL_INTERVAL_MS = 200
_HEARTBEAT_INTERVAL_MS = 5_000
_HEARTBEAT_TIMEOUT_MS = 60_000


class _EnvironmentDisconnected(Exception):
    """The environment closed its socket."""


def attend(step_function: StepFunction, address: str = "127.0.0.1", port: int = 5556, wait: float = 10) -> int:
    """Connect `step_function` to the environment at `address` and `port`, and return the step count on disconnection.

    Raise `InputError` if the environment sends nothing within `wait` seconds, or violates the protocol.
    """
    is_ipv6 = ":" in address
    host = f"[{address}]" if is_ipv6 and not address.startswith("[") else address
    endpoint = f"tcp://{host}:{port}"
    step_count = 0
    with zmq.Context() as context, context.socket(zmq.PAIR) as socket:
        socket.linger = 0
        socket.maxmsgsize = _MAX_MESSAGE_BYTES
        socket.ipv6 = is_ipv6
        socket.heartbeat_ivl = _HEARTBEAT_INTERVAL_MS
        socket.heartbeat_timeout = _HEARTBEAT_TIMEOUT_MS
        with socket.get_monitor_socket(zmq.EVENT_DISCONNECTED) as monitor, suppress(_EnvironmentDisconnected):
            try:
                socket.connect(endpoint)
            except zmq.ZMQError as error:
                raise InputError(f"cannot connect to {quote_value(endpoint)}: {error.strerror}") from None
            socket.send(b"hello")
            if not socket.poll(round(1000 * wait)):
                raise InputError(f"no environment answered at {endpoint} within {wait:g} s. Start one, or try --demo.")
            poller = zmq.Poller()
            poller.register(socket, zmq.POLLIN)
            poller.register(monitor, zmq.POLLIN)
            while True:
                reward = _parse_reward(_receive_message(poller, socket))
                char = _parse_character(_receive_message(poller, socket))
                _send_character(socket, step_function(reward, char))
                step_count += 1
    return step_count


def _receive_message(poller: zmq.Poller, socket: zmq.Socket[bytes]) -> bytes:
    """Return the next message of `socket`. Raise `_EnvironmentDisconnected` if only the monitor socket is ready."""
    while not (ready_sockets := dict(poller.poll(_POLL_INTERVAL_MS))):
        pass  # on Windows, Ctrl-C does not interrupt a poll
    if socket not in ready_sockets:
        raise _EnvironmentDisconnected
    return socket.recv()


def _send_character(socket: zmq.Socket[bytes], char: str) -> None:
    """Send `char`, or silence if its code point is 256 or more, which the environment rejects."""
    try:
        socket.send_string(char if ord(char) < 256 else SILENCE, zmq.DONTWAIT)
    except zmq.Again:
        raise _EnvironmentDisconnected from None


def _parse_reward(message: bytes) -> int:
    if message not in _REWARD_BY_MESSAGE:
        raise _make_protocol_error("a reward (0, 1, -1, True or False)", message)
    return _REWARD_BY_MESSAGE[message]


def _parse_character(message: bytes) -> str:
    if len(char := message.decode(errors="replace")) != 1:
        raise _make_protocol_error("one character", message)
    return char


def _make_protocol_error(expected: str, message: bytes) -> InputError:
    text = message.decode(errors="replace")
    return InputError(f"expected {expected} from the environment, found {quote_value(text)}")
