"""Packed transitions: the answer of one predicate in one state, as an integer that NumPy can compose.

From the lowest bits up, the fields are the id of the successor state, the length of the output, and a polynomial hash
of the output. A hash collision cannot make a result wrong, because the interpreter verifies every program.
"""

from collections.abc import Hashable, Sequence
from functools import lru_cache
from itertools import accumulate
from zlib import crc32

import numpy as np

from asp_playgol.synthesis.transitions.arrays import Array

FAIL_STATE = 0
"""The state id of a failed call. The other fields of its transition are undefined."""

_STATE_BITS = 22
_LENGTH_BITS = 14
_HASH_SHIFT = _STATE_BITS + _LENGTH_BITS
_MAX_LENGTH = (1 << _LENGTH_BITS) - 1
_HASH_MODULUS = 1 << (63 - _HASH_SHIFT)
STATE_MASK = (1 << _STATE_BITS) - 1
_LENGTH_MASK = _MAX_LENGTH << _STATE_BITS
_HASH_MASK = (_HASH_MODULUS - 1) << _HASH_SHIFT
_ALL_FIELDS_MASK = (1 << 63) - 1
_HASH_BASE = 0x5BD1E995 % _HASH_MODULUS
_BASE_POWERS = np.concatenate([[1], np.cumprod(np.full(_MAX_LENGTH, _HASH_BASE, np.int64))]) % _HASH_MODULUS


def get_output_lengths(transitions: Array) -> Array:
    return (transitions >> _STATE_BITS) & _MAX_LENGTH


def compose_transitions(first: Array, second: Array) -> Array:
    """Return the transitions of `first` followed by `second`: the concatenated output, and the state of `second`."""
    composed: Array = (first & _HASH_MASK) * _BASE_POWERS.take(get_output_lengths(second))
    composed += first & _LENGTH_MASK
    composed += second
    composed &= _ALL_FIELDS_MASK
    return composed


def compose_pair(first: int, second: int) -> int:
    """Return `compose_transitions` of two scalars, without NumPy's overhead."""
    if first <= STATE_MASK:  # no output
        return second
    power: int = _BASE_POWERS.item((second >> _STATE_BITS) & _MAX_LENGTH)
    return ((first & _HASH_MASK) * power + (first & _LENGTH_MASK) + second) & _ALL_FIELDS_MASK


def pack_prefixes(output: Sequence[Hashable]) -> list[int]:
    """Return the length and hash fields of every prefix of `output`, from the empty one up."""
    # The built-in hash of a string differs between processes.
    codes = map(ord, output) if isinstance(output, str) else (crc32(ascii(symbol).encode()) for symbol in output)
    hashes = accumulate(codes, lambda value, code: (value * _HASH_BASE + code + 1) % _HASH_MODULUS, initial=0)
    return [
        ((value << _HASH_SHIFT) + (length << _STATE_BITS)) & _ALL_FIELDS_MASK for length, value in enumerate(hashes)
    ]


@lru_cache(4096)
def pack_output(output: Sequence[Hashable]) -> int:
    """Return the length and hash fields of `output`."""
    return pack_prefixes(output)[-1]


def compute_loops(exits: Array, bodies: Array) -> tuple[Array, Array]:
    """Return the transitions of the loops that repeat a body until an exit succeeds, and which loops can diverge.

    `exits` and `bodies` are indexed by loop and state. A divergent run fails. The algorithm is pointer jumping: each
    pass doubles the number of iterations that a transition represents.
    """
    loop_count, state_count = exits.shape
    exit_succeeds = exits & STATE_MASK != FAIL_STATE
    transitions = np.where(exit_succeeds, exits, bodies).reshape(-1)
    is_running = ~exit_succeeds.reshape(-1) & (transitions & STATE_MASK != FAIL_STATE)
    pending = np.flatnonzero(is_running)
    row_offsets = pending - pending % state_count
    for _ in range(state_count.bit_length()):
        if not len(pending):
            break
        prefixes = transitions[pending]
        next_indices = row_offsets + (prefixes & STATE_MASK)
        transitions[pending] = compose_transitions(prefixes, transitions[next_indices])
        is_running[pending] = is_still_running = is_running[next_indices]
        pending, row_offsets = pending[is_still_running], row_offsets[is_still_running]
    transitions[pending] = FAIL_STATE
    return transitions.reshape(loop_count, state_count), is_running.reshape(loop_count, state_count).any(axis=1)
