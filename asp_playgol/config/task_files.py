"""Reads tasks that are listed in a build file, stored in a task file or table column, or generated from a seed."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

from asp_playgol.config.splits import select_fold, split_task
from asp_playgol.domain import Domain
from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.background.grounding import Background
from asp_playgol.ilp.spec import PROLOG_SUFFIXES
from asp_playgol.io.documents import DocumentValue, read_document, read_json_lines, read_lines
from asp_playgol.tasks import Task
lazy from asp_playgol.ilp.background.table_reader import TableBackground
lazy from asp_playgol.ilp.popper import read_popper_examples

MAX_FOLDS = 1000
MAX_GENERATED_TASKS = 100_000
_EXAMPLE_KEYS = ("train", "negative", "test", "test_negative")
_ORIGIN_KEYS = ("generate", "file", "column")
_SOURCE_KEYS = (*_ORIGIN_KEYS, "positive", "table", "split", "folds", "fold", "seed")


def read_tasks(
    value: DocumentValue,
    directory: Path,
    domain: Domain | None,
    sheets: TableBackground | None = None,
    background: Background | None = None,
) -> tuple[Task, ...]:
    """Return the tasks of the `tasks` key. `value` is a list, a path relative to `directory`, or a source mapping.

    `domain` is None for relations.
    """
    if isinstance(value.raw, dict):
        return _read_source(value, directory, domain, sheets, background)
    if isinstance(value.raw, str) and domain is None and value.get_text().lower().endswith(PROLOG_SUFFIXES):
        return tuple(read_popper_examples(directory / value.get_text(), background))
    if isinstance(value.raw, str):
        entries = list(_read_entries(path := directory / value.get_text()))
        if not entries:
            raise InputError(f"{path}: expected at least one task, found an empty file")
    elif isinstance(value.raw, list):
        entries = value.get_items()
    else:
        raise value.make_mismatch_error("a list of tasks or the path of a task file")
    tasks: dict[str, Task] = {}
    for entry in entries:
        task = _read_task(entry, domain)
        if task.test_negative and domain is not None:
            raise entry.make_error("the key test_negative belongs to `domain: relations`")
        if tasks.setdefault(task.name, task) is not task:
            raise entry.make_error(
                f"duplicate task name {quote_value(task.name)}, first used at {tasks[task.name].place}"
            )
    return tuple(tasks.values())


def complete_source_overrides(file_tasks: Any, overrides: Mapping[str, Any]) -> Mapping[str, Any]:
    """Return `overrides` with a complete `tasks` source if they set part of one, such as `tasks.seed`.

    The other keys come from `file_tasks`, the value of `tasks` in the build file.
    """
    if not any(key.startswith("tasks.") for key in overrides):
        return overrides
    other_overrides = dict(overrides)
    source = other_overrides.pop("tasks", file_tasks)
    if not isinstance(source, dict):
        source = {"file": source} if source else {}
    if overrides.keys() & {f"tasks.{key}" for key in _ORIGIN_KEYS}:
        source = {key: value for key, value in source.items() if key not in _ORIGIN_KEYS}
    return {"tasks": source, **other_overrides}


def _read_source(
    value: DocumentValue,
    directory: Path,
    domain: Domain | None,
    sheets: TableBackground | None,
    background: Background | None,
) -> tuple[Task, ...]:
    """Return the tasks of a source mapping, after any `split` or `folds`."""
    fields = value.get_fields(_SOURCE_KEYS)
    seed = fields["seed"].convert_to(int) if "seed" in fields else 1
    if len(fields.keys() & _ORIGIN_KEYS) != 1:
        raise value.make_error("expected either the key generate or the key file, or for a table the key column")
    if "column" not in fields:
        for key in fields.keys() & {"positive", "table"}:
            raise fields[key].make_error(f"the key {key} belongs with the key column")
    if "generate" in fields:
        for key in fields.keys() & {"split", "folds", "fold"}:
            raise fields[key].make_error("a generated task has one example, which cannot be split")
        return _generate_tasks(fields["generate"], domain, seed)
    if "file" in fields:
        tasks = read_tasks(fields["file"], directory, domain, sheets, background)
    else:
        tasks = _read_column_tasks(fields, sheets)
    if "split" in fields:
        for key in fields.keys() & {"folds", "fold"}:
            raise fields[key].make_error("expected either split or folds")
        if not 0 < (train_fraction := fields["split"].convert_to(float)) <= 1:
            raise fields["split"].make_mismatch_error("the share of the examples to train on, above 0 and up to 1")
        return tuple(split_task(task, train_fraction, seed, is_relation=domain is None) for task in tasks)
    if not fields.keys() & {"folds", "fold"}:
        return tasks
    value.get_fields(_SOURCE_KEYS, required=["folds", "fold"])
    if not 2 <= (fold_count := fields["folds"].convert_to(int)) <= MAX_FOLDS:
        raise fields["folds"].make_mismatch_error(f"a whole number from 2 to {MAX_FOLDS:,}")
    if not 1 <= (fold_number := fields["fold"].convert_to(int)) <= fold_count:
        raise fields["fold"].make_mismatch_error(f"a whole number from 1 to {fold_count}")
    try:
        return tuple(select_fold(task, fold_number, fold_count, seed, is_relation=domain is None) for task in tasks)
    except InputError as error:
        raise fields["folds"].make_error(error) from None


def _read_column_tasks(fields: Mapping[str, DocumentValue], sheets: TableBackground | None) -> tuple[Task, ...]:
    """Return the classification tasks whose labels are in a column of a background table."""
    if sheets is None:
        raise fields["column"].make_error("this needs `domain: relations`, with a CSV or xlsx file as its background")
    for key in ("column", "table", "positive"):
        if key in fields:
            fields[key].check_comments()
    entries = []
    if value := fields.get("positive"):
        entries = value.get_items() if isinstance(value.raw, list) else [value]
    positive = [str(entry.to_data(verbatim=True)) for entry in entries]
    column, table = fields["column"].get_text(), fields["table"].get_text() if "table" in fields else None
    try:
        return tuple(sheets.extract_tasks(column, positive, table))
    except InputError as error:
        raise fields["column"].make_error(error) from None


def _generate_tasks(count: DocumentValue, domain: Domain | None, seed: int) -> tuple[Task, ...]:
    """Return `count` tasks of one example each, from the domain's `sample_task`."""
    if not 1 <= (task_count := count.convert_to(int)) <= MAX_GENERATED_TASKS:
        raise count.make_mismatch_error(f"a number of tasks from 1 to {MAX_GENERATED_TASKS:,}")
    if domain is None or domain.sample_task is None:
        raise count.make_error("this domain has no sample_task, so it cannot generate tasks")
    # The seed differs from that of play, which would otherwise have trained on these same tasks.
    random = Random(f"build tasks {seed}")
    with watch_callbacks():
        return tuple(
            Task(f"task_{number}", [domain.sample_task(random)], place=count.source_location)
            for number in range(1, task_count + 1)
        )


def _read_entries(path: Path) -> Iterable[DocumentValue]:
    """Return one value for each task in the task file `path`, whose suffix selects the format."""
    if path.suffix.lower() in (".jsonl", ".ndjson"):
        return read_json_lines(path)
    if path.suffix.lower() == ".txt":
        return _read_arrow_entries(path)
    document = read_document(path)
    return (
        document.get_fields(["tasks"], ["tasks"])["tasks"] if isinstance(document.raw, dict) else document
    ).get_items()


def _read_arrow_entries(path: Path) -> list[DocumentValue]:
    """Read the format of the Playgol paper: a `%name` line, then a line `input => output` for each example."""
    entries: list[DocumentValue] = []
    for line in read_lines(path):
        text = line.get_text().rstrip(" \t")
        pair = text.split(" => ") if " => " in text else re.split(" ?=> ?", text)
        if len(pair) == 1 and (heading := re.fullmatch(r"%\s*(.+)", text.strip())):
            entries.append(replace(line, raw={"name": heading[1], "train": []}))
        elif not entries:
            raise line.make_mismatch_error("a line such as %p1, which names the first task")
        elif len(pair) != 2:
            raise line.make_mismatch_error("input => output, with one arrow")
        else:
            entries[-1].raw["train"].append(pair)
    return entries


def _read_task(entry: DocumentValue, domain: Domain | None) -> Task:
    """Return the task in the mapping `entry`. Scalars stay verbatim text if `domain` writes text."""
    fields = entry.get_fields(["name", *_EXAMPLE_KEYS, "query"], required=["name", "train"])
    verbatim = domain is not None and domain.writes_text
    for key, value in fields.items():
        is_text = verbatim or key == "name"
        value.check_comments(is_text=is_text)
        if not is_text:
            value.check_spellings(is_relation=domain is None)
    examples = {
        key: [_read_example(item, verbatim) for item in fields[key].get_items()]
        for key in _EXAMPLE_KEYS
        if key in fields
    }
    if not examples["train"]:
        raise fields["train"].make_mismatch_error("at least one example")
    query = [item.to_data(verbatim=verbatim) for item in fields["query"].get_items()] if "query" in fields else []
    if not (name := fields["name"].get_text().strip()):
        raise fields["name"].make_mismatch_error("a name")
    return Task(name, **examples, query=query, place=entry.source_location)


def _read_example(value: DocumentValue, verbatim: bool) -> Any:
    if not isinstance(value.raw, list):
        raise value.make_mismatch_error("an example in brackets, such as [input, output]")
    return value.to_data(verbatim=verbatim)
