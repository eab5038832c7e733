"""Merge operations on two ascending integer streams. The state is the unread suffix of each: `(left, right)`."""

from asp_playgol import Domain, Emit, Not

type State = tuple[tuple[int, ...], tuple[int, ...]]


def emit_left(state: State) -> Emit | None:
    left, right = state
    return Emit((left[1:], right), left[0]) if left else None


def emit_right(state: State) -> Emit | None:
    left, right = state
    return Emit((left, right[1:]), right[0]) if right else None


def emit_distance(state: State) -> Emit | None:
    """Write the absolute difference of the two heads, and consume neither."""
    left, right = state
    return Emit(state, abs(left[0] - right[0])) if left and right else None


def skip_left(state: State) -> State | None:
    left, right = state
    return (left[1:], right) if left else None


def skip_right(state: State) -> State | None:
    left, right = state
    return (left, right[1:]) if right else None


def swap_streams(state: State) -> State:
    left, right = state
    return right, left


def has_left(state: State) -> bool:
    return bool(state[0])


def has_right(state: State) -> bool:
    return bool(state[1])


def has_input(state: State) -> bool:
    return any(state)


def is_left_smaller(state: State) -> bool:
    """Compare the heads strictly. The head of an empty stream counts as infinity."""
    left, right = state
    return bool(left) and (not right or left[0] < right[0])


def has_equal_heads(state: State) -> bool:
    left, right = state
    return bool(left and right) and left[0] == right[0]


domain: Domain = Domain(
    steps={
        "emit_left": emit_left,
        "emit_right": emit_right,
        "emit_distance": emit_distance,
        "skip_left": skip_left,
        "skip_right": skip_right,
        "swap_streams": swap_streams,
    },
    tests={
        "has_left": has_left,
        "is_left_empty": Not(has_left),
        "has_right": has_right,
        "is_right_empty": Not(has_right),
        "has_input": has_input,
        "is_input_empty": Not(has_input),
        "is_left_smaller": is_left_smaller,
        "is_left_not_smaller": Not(is_left_smaller),
        "has_equal_heads": has_equal_heads,
        "has_no_equal_heads": Not(has_equal_heads),
    },
    writes_list=True,
)
