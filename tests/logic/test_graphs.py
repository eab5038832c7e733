from asp_playgol.logic.graphs import find_reachable

GRAPH = {"a": "bc", "b": "da", "c": "d", "d": "", "e": "a"}


def test_reachable_nodes_are_listed_once_in_breadth_first_order():
    assert find_reachable("a", GRAPH.__getitem__) == ["a", "b", "c", "d"]


def test_depth_first_order_is_preorder():
    assert find_reachable("a", GRAPH.__getitem__, depth_first=True) == ["a", "b", "d", "c"]
