"""Converts the plain data of a task to the examples of a state domain."""

from collections.abc import Sequence
from typing import Any

from asp_playgol.domain import Domain, Example
from asp_playgol.errors import InputError, quote_value
from asp_playgol.tasks import Task


def read_training_examples(domain: Domain, task: Task) -> dict[Example, Sequence[Any]]:
    """Return the positive and negative examples of `task`, each mapped to the pair that it was read from."""
    return {
        domain.read_example(*pair, negative=negative): pair
        for negative, pairs in ((False, task.train), (True, task.negative))
        for pair in pairs
    }


def check_task(domain: Domain, task: Task) -> None:
    """Raise InputError, with the location, if `domain` cannot read an example or a query of `task`."""
    key, number = "train", 1
    try:
        if not task.train:
            raise InputError("expected at least one example")
        for key in ("train", "negative", "test", "query"):
            for number, entry in enumerate(getattr(task, key), 1):  # noqa: B007
                if key == "query":
                    domain.read_initial_state(entry)
                elif not isinstance(entry, list | tuple) or len(entry) != 2:
                    raise InputError(
                        f"expected [input, output], found {quote_value(entry)}. Text with a comma needs quotes."
                    )
                else:
                    domain.read_example(*entry)
    except InputError as error:
        prefix = f"{task.place}: " if task.place else ""
        raise InputError(f"{prefix}task {quote_value(task.name)}, {key} {number}: {error}") from None
