"""The state of the list primitives, and its conversion from and to plain data."""

from typing import Any

type Integers = tuple[int, ...]
type ListState = tuple[Integers, int, int | None, tuple[tuple[Integers, int], ...]]
"""The list, the index of the next element, the register (None while empty), and a stack of lists with their indexes.

The top of the stack, its first item, is called the other list.
"""


def create_list_state(items: Integers, index: int = 0) -> ListState:
    """Return the state with an empty register and an empty stack."""
    return items, index, None, ()


def parse_list_state(value: Any) -> ListState:
    """Return the initial state for the input `value`. Raise ValueError unless it is a list of integers."""
    if not isinstance(value, list | tuple) or any(type(item) is not int for item in value):
        raise ValueError("expected a list of integers, such as [3, 1, 2]")
    return create_list_state(tuple(value))


def serialize_list_state(state: ListState) -> dict[str, Any]:
    """Return `state` as plain data. Saved libraries show these keys in their examples."""
    items, index, register, stack = state
    data: dict[str, Any] = {"behind": list(items[:index]), "ahead": list(items[index:]), "hand": register}
    return data | {"stack": [list(saved_items) for saved_items, _ in stack]} if stack else data
