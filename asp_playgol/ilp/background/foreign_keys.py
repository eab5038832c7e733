"""Infers which table columns refer to the rows of a table."""

import re
from collections.abc import Mapping, Sequence

from asp_playgol.ilp.background.table_parsing import RelationTable, to_predicate_name
from asp_playgol.ilp.database import Constant
from asp_playgol.logic.terms import to_number

_MIN_FOREIGN_KEY_SHARE = 0.9
_IDENTIFIER_NAME = re.compile(r"(?i:(?:.*[\W_])?(?:id|key))\W*|.*[a-z]I[dD]")
_NAME_SUFFIX = re.compile(r"(?:y|s)?_?(?:id|key|no|nr|number)?$")

type ColumnId = tuple[int, str]
"""The index of a table, and the name of one of its columns."""


def is_identifier_name(column_name: str) -> bool:
    """Return whether `column_name` ends in the word `id` or `key`."""
    return bool(_IDENTIFIER_NAME.fullmatch(column_name))


def is_numeric(values: Sequence[Constant | None]) -> bool:
    """Return whether a column with `values` holds numbers. A parsed column does not mix numbers and names."""
    return any(to_number(value) is not None for value in values)


def find_foreign_keys(tables: Sequence[RelationTable]) -> Mapping[ColumnId, int | None]:
    """Return the columns that may be foreign keys, each with the index of the table that it refers to.

    Nearly all values of such a column are keys of that table. Quantities are often among the keys by chance, so a
    numeric column also needs a name such as `customer` or `buyer_id`. If there are several `tables` and no column meets
    these conditions, the other numeric columns whose values are keys are returned with None.
    """
    key_sets = {index: set(table.keys) for index, table in enumerate(tables) if table.has_key_column}
    foreign_keys: dict[ColumnId, int | None] = {}
    uncertain_columns: list[ColumnId] = []
    for table_index, table in enumerate(tables):
        for name, column in table.columns.items():
            values = set(column.values) - {None}
            min_match_count = max(1, _MIN_FOREIGN_KEY_SHARE * len(values))
            candidates = [index for index, keys in key_sets.items() if len(values & keys) >= min_match_count]
            stem = _NAME_SUFFIX.sub("", to_predicate_name(name), count=1)
            named = [index for index in candidates if index != table_index and _is_named_after(stem, tables[index])]
            if named or (candidates and (is_identifier_name(name) or not is_numeric(column.values))):
                foreign_keys[table_index, name] = min(named or candidates, key=lambda index: len(key_sets[index]))
            elif candidates and len(tables) > 1:
                uncertain_columns.append((table_index, name))
    return foreign_keys or dict.fromkeys(uncertain_columns)


def _is_named_after(column_stem: str, table: RelationTable) -> bool:
    """Return whether a word of the name of `table` is `column_stem` or its plural."""
    return bool(column_stem and re.search(rf"(?:^|_){re.escape(column_stem)}(?:y|s|es|ses|ies)?(?:_|$)", table.name))
