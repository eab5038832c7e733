"""The binary operators that the list, value and dialogue primitives share. An operator returns None to fail."""

import operator
from collections.abc import Callable
from typing import Any

MAX_PRODUCT = 10**100  # a loop of multiplications would otherwise exhaust memory

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "plus": operator.add,
    "minus": operator.sub,
    "from": lambda a, b: b - a,
    "apart": lambda a, b: abs(a - b),
    "times": lambda a, b: a * b if abs(a * b) <= MAX_PRODUCT else None,
    "div": lambda a, b: a // b if b else None,
    "mod": lambda a, b: a % b if b else None,
    "min": min,
    "max": max,
    "to": lambda _, b: b,
}
