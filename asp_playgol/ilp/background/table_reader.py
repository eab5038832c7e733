"""Converts tables to background facts and tasks. Each column is a relation between a row's key and its cell."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.background.foreign_keys import ColumnId, find_foreign_keys, is_identifier_name, is_numeric
from asp_playgol.ilp.background.grounding import Background
from asp_playgol.ilp.background.table_cells import FALSE_LABELS, TRUE_LABELS
from asp_playgol.ilp.background.table_parsing import RelationTable, read_relation_tables, to_predicate_name
from asp_playgol.ilp.database import KEY_TYPE_PREFIX, Constant, GroundTuple, Signature
from asp_playgol.io.tables.table import normalize_header
from asp_playgol.logic.names import find_unused_name
from asp_playgol.tasks import Task

_MAX_TABLE_ARITY = 4
_MAX_CLASSES = 50
_NUMBER_TYPE = "number"
_NAME_TYPE = "name"


class TableBackground:
    """The tables of one background. A column from which tasks were extracted is excluded from the facts."""

    def __init__(self, paths: Iterable[Path], required_predicates: Collection[Signature] = ()) -> None:
        """Read the tables at `paths`. `required_predicates` are those that a saved program calls."""
        required_names = {name for name, _ in required_predicates}
        self.tables = [table for path in paths for table in read_relation_tables(path, required_names)]
        self._required_predicates = required_predicates
        self._classes: list[tuple[str, Constant]] = []
        self._target_types: dict[Signature, tuple[str, ...]] = {}
        self._label_columns: set[tuple[str, str]] = set()
        """The table's source location and the column's name, for each column that holds labels."""

    def extract_tasks(self, column_name: str, positive_values: Sequence[str], table_name: str | None) -> list[Task]:
        """Return the classification tasks whose labels are in the column `column_name`, of `table_name` if given.

        There is one task if `positive_values` are given or the column is Boolean, and otherwise one for each class.
        Rows without a label are the queries.
        """
        table, column_name = self._find_column(column_name, table_name)
        self._label_columns.add((table.source_location, column_name))
        cells = table.columns[column_name].labels
        labels = [None if cell is None else normalize_header(str(cell)) for cell in cells]
        rows = [((key,), label) for key, label in zip(table.keys, labels, strict=True)]
        classes = _define_classes(column_name, labels, positive_values)
        tasks = [
            Task(
                name if name[:1].isalpha() else f"{column_name}_{name}",
                [row for row, label in rows if label in positive_labels],
                [row for row, label in rows if label is not None and label not in positive_labels],
                query=[row for row, label in rows if label is None],
                place=table.source_location,
            )
            for name, positive_labels in classes.items()
        ]
        self._target_types |= {(task.name, 1): (_get_key_type(table.name),) for task in tasks}
        if len(tasks) > 1:
            spellings = {label: cell for label, cell in zip(labels, cells, strict=True) if cell is not None}
            self._classes = [(task.name, spellings[label]) for task, label in zip(tasks, classes, strict=True)]
        return tasks

    def _find_column(self, column_name: str, table_name: str | None) -> tuple[RelationTable, str]:
        """Return the only table that matches `table_name` and has `column_name`, and its spelling of that name."""
        tables = self.tables
        if table_name is not None:
            predicate = to_predicate_name(Path(table_name).stem)
            tables = [table for table in tables if table.sheet_title == table_name or table.name == predicate]
        columns = [(table, name) for table in tables for name in table.columns]
        matches = [(table, name) for table, name in columns if normalize_header(name) == normalize_header(column_name)]
        if not matches:
            names = quote_value([name for _, name in columns], 1000)
            raise InputError(f"no column is named {quote_value(column_name)}. The columns are {names}.")
        if len(matches) > 1:
            names = quote_value([table.name for table, _ in matches])
            raise InputError(f"the tables {names} all have the column {quote_value(column_name)}. Set `table` to one.")
        return matches[0]

    def merge_into(self, background: Background) -> Background:
        """Return `background` with a predicate for each table, each unlabeled column, and each foreign key's count.

        Types are declared if numbers serve as keys, because inference from shared constants would confuse the two.
        """
        facts: dict[Signature, Sequence[GroundTuple]] = {}
        attributes: list[Signature] = []
        types = dict(self._target_types)
        used_names = {name for (name, _), _ in background.facts} | {table.name for table in self.tables}
        name_counts = Counter(to_predicate_name(name) for table in self.tables for name in table.columns)
        foreign_keys = find_foreign_keys(self.tables)
        has_numeric_keys = False

        def add_predicate(name: str, columns: Sequence[_TypedColumn], *, is_attribute: bool = False) -> None:
            signature = name, len(columns)
            used_names.add(name)
            facts[signature] = _zip_complete_rows([column.values for column in columns])
            types[signature] = tuple(column.type_name for column in columns)
            if is_attribute:
                attributes.append(signature)

        for table_index, table in enumerate(self.tables):
            keys = _TypedColumn(table.keys, _get_key_type(table.name))
            columns = {
                name: _TypedColumn(column.values, self._get_column_type((table_index, name), foreign_keys))
                for name, column in table.columns.items()
                if (table.source_location, name) not in self._label_columns
            }
            table_arguments = [keys, *columns.values()] if table.has_key_column else list(columns.values())
            has_numeric_keys |= any(column.is_key and is_numeric(column.values) for column in table_arguments)
            has_labels = len(columns) < len(table.columns) or (table.name, 1) in self._required_predicates
            add_predicate(
                table.name, [keys] if has_labels or len(table_arguments) > _MAX_TABLE_ARITY else table_arguments
            )
            for column_name, column in columns.items():
                name = to_predicate_name(column_name)
                qualified_name = f"{table.name}_{name}"
                is_ambiguous = name_counts[name] > 1 or name in used_names
                if (qualified_name, 2) in self._required_predicates:
                    is_ambiguous = True
                may_refer_to_program = bool(background.file) and not is_numeric(column.values)
                is_attribute = (table_index, column_name) not in foreign_keys and not may_refer_to_program
                predicate = find_unused_name(qualified_name if is_ambiguous else name, used_names)
                add_predicate(predicate, [keys, column], is_attribute=is_attribute)
                if (referenced_index := foreign_keys.get((table_index, column_name))) is not None:
                    count_columns = _count_references(column, self.tables[referenced_index].keys)
                    count_predicate = find_unused_name(f"{table.name}_per_{name}", used_names)
                    add_predicate(count_predicate, count_columns, is_attribute=True)
        notes = (f"{table.source_location}: {note}" for table in self.tables for note in table.notes)
        declares_types = has_numeric_keys and not background.file and None not in foreign_keys.values()
        return replace(
            background,
            facts=[*background.facts, *facts.items()],
            notes=[*background.notes, *notes],
            attributes=attributes,
            classes=self._classes,
            types=tuple(types.items()) if declares_types else (),
        )

    def _get_column_type(self, column_id: ColumnId, foreign_keys: Mapping[ColumnId, int | None]) -> str:
        table_index, name = column_id
        if (referenced_index := foreign_keys.get(column_id)) is not None:
            return _get_key_type(self.tables[referenced_index].name)
        if is_identifier_name(name):
            return _get_key_type(to_predicate_name(name))
        return _NUMBER_TYPE if is_numeric(self.tables[table_index].columns[name].values) else _NAME_TYPE


class _TypedColumn(NamedTuple):
    values: Sequence[Constant | None]
    type_name: str

    @property
    def is_key(self) -> bool:
        return self.type_name.startswith(KEY_TYPE_PREFIX)


def _get_key_type(table_name: str) -> str:
    return KEY_TYPE_PREFIX + table_name


def _count_references(foreign_key: _TypedColumn, keys: Sequence[Constant]) -> list[_TypedColumn]:
    """Return a column of `keys`, and a column of the number of times that each occurs in `foreign_key`."""
    counts = Counter(foreign_key.values)
    return [foreign_key._replace(values=keys), _TypedColumn([counts[key] for key in keys], _NUMBER_TYPE)]


def _define_classes(
    column_name: str, labels: Sequence[str | None], positive_values: Sequence[str]
) -> dict[str, set[str]]:
    """Return the name of each task for a column of normalized `labels`, with the labels of its positive examples."""
    classes = [label for label in dict.fromkeys(labels) if label is not None]
    positive_labels = list(map(normalize_header, positive_values))
    for label in positive_labels:
        if label not in classes:
            raise InputError(
                f"no row has {quote_value(label)} in {quote_value(column_name)}: "
                f"expected one of {quote_value(classes, 400)}"
            )
    if len(classes) < 2 or (not positive_values and len(classes) > _MAX_CLASSES):
        raise InputError(
            f"{quote_value(column_name)} has {len(classes):,} different values: expected 2 to {_MAX_CLASSES} classes"
        )
    if positive_values:
        return {"_or_".join(positive_values): set(positive_labels)}
    is_boolean = (TRUE_LABELS | FALSE_LABELS).issuperset(classes) and not TRUE_LABELS.isdisjoint(classes)
    if is_boolean:
        return {column_name: set(TRUE_LABELS)}
    return {label: {label} for label in classes}


def _zip_complete_rows(columns: Sequence[Sequence[Constant | None]]) -> list[GroundTuple]:
    """Return the distinct rows of `columns` that have no missing value."""
    rows = (tuple([value for value in row if value is not None]) for row in zip(*columns, strict=True))
    return list(dict.fromkeys(row for row in rows if len(row) == len(columns)))
