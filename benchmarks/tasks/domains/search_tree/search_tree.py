"""Editing a binary search tree through a cursor.

The state is `(tree, path, query_key)`. A tree is `()` or `(key, left, right)`. `path` is a string of `L` and `R`
from the root to the cursor, which is always on a node. An example's output is the state to reach.
"""

from asp_playgol import Domain, Not

type Tree = tuple[()] | tuple[int, Tree, Tree]
type State = tuple[Tree, str, int]


def get_subtree(state: State) -> Tree:
    tree, path, _ = state
    for direction in path:
        tree = tree[1] if direction == "L" else tree[2]
    return tree


def replace_subtree(tree: Tree, path: str, subtree: Tree) -> Tree:
    if not path:
        return subtree
    key, left, right = tree
    if path[0] == "L":
        return key, replace_subtree(left, path[1:], subtree), right
    return key, left, replace_subtree(right, path[1:], subtree)


def move_left(state: State) -> State | None:
    tree, path, query_key = state
    return (tree, path + "L", query_key) if has_left_child(state) else None


def move_right(state: State) -> State | None:
    tree, path, query_key = state
    return (tree, path + "R", query_key) if has_right_child(state) else None


def move_up(state: State) -> State | None:
    tree, path, query_key = state
    return (tree, path[:-1], query_key) if path else None


def rotate_left(state: State) -> State | None:
    """Promote the right child of the cursor's node. `path` is unchanged."""
    tree, path, query_key = state
    key, left, right = get_subtree(state)
    if not right:
        return None
    return replace_subtree(tree, path, (right[0], (key, left, right[1]), right[2])), path, query_key


def rotate_right(state: State) -> State | None:
    """Promote the left child of the cursor's node. `path` is unchanged."""
    tree, path, query_key = state
    key, left, right = get_subtree(state)
    if not left:
        return None
    return replace_subtree(tree, path, (left[0], left[1], (key, left[2], right))), path, query_key


def delete_node(state: State) -> State | None:
    """Splice out a non-root node with at most one child, and move the cursor to its parent."""
    tree, path, query_key = state
    _, left, right = get_subtree(state)
    if not path or (left and right):
        return None
    return replace_subtree(tree, path, left or right), path[:-1], query_key


def has_left_child(state: State) -> bool:
    return bool(get_subtree(state)[1])


def has_right_child(state: State) -> bool:
    return bool(get_subtree(state)[2])


def is_root(state: State) -> bool:
    return not state[1]


def is_left_child(state: State) -> bool:
    return state[1].endswith("L")


def is_query_equal(state: State) -> bool:
    return state[2] == get_subtree(state)[0]


def is_query_smaller(state: State) -> bool:
    return state[2] < get_subtree(state)[0]


domain: Domain = Domain(
    steps={
        "move_left": move_left,
        "move_right": move_right,
        "move_up": move_up,
        "rotate_left": rotate_left,
        "rotate_right": rotate_right,
        "delete_node": delete_node,
    },
    tests={
        "has_left_child": has_left_child,
        "has_no_left_child": Not(has_left_child),
        "has_right_child": has_right_child,
        "has_no_right_child": Not(has_right_child),
        "is_root": is_root,
        "is_not_root": Not(is_root),
        "is_left_child": is_left_child,
        "is_not_left_child": Not(is_left_child),
        "is_query_equal": is_query_equal,
        "is_query_not_equal": Not(is_query_equal),
        "is_query_smaller": is_query_smaller,
        "is_query_not_smaller": Not(is_query_smaller),
    },
)
