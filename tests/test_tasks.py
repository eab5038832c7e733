"""Task and Result accept any iterable, and reject values that would be iterated by mistake."""

import numpy as np
import pytest

from asp_playgol import InputError
from asp_playgol.tasks import Result, Task


def test_task_consumes_iterators_and_arrays_once():
    task = Task(
        "double",
        (iter([n, 2 * n]) for n in range(2)),
        negative={1: 3}.items(),
        test=np.array([[4, 8]]),
        query=range(2),
    )
    assert (task.train, task.negative, task.test, task.query) == ([[0, 0], [1, 2]], [(1, 3)], [[4, 8]], [0, 1])
    assert type(task.test[0][0]) is int


def test_string_is_one_query_and_mapping_is_its_items():
    task = Task("initial", {"bo lee": "b"}, query="ada king")
    assert (task.train, task.query) == ([("bo lee", "b")], ["ada king"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"query": None}, "query: expected a list"),
        ({"train": "ab"}, 'train: expected a list, found "ab"'),
        ({"test": [{"a", "b"}]}, "test 1: expected values in order"),
        ({"name": 7}, "name: expected"),
    ],
)
def test_task_rejects_invalid_arguments(arguments, message):
    with pytest.raises(InputError, match=message):
        Task(**{"name": "f", "train": [["a", "b"]]} | arguments)


def test_result_consumes_iterators_once_and_checks_status():
    result = Result("f", "solved", answers=iter("ab"))
    assert result.to_json()["answers"] == result.to_json()["answers"] == ["a", "b"]
    with pytest.raises(InputError, match="status: expected one of solved"):
        Result("f", "done")
