"""Look-up tables as background knowledge: any column of such a table can be the key for any other."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, permutations
from pathlib import Path

from asp_playgol.domain import Constants
from asp_playgol.errors import InputError
from asp_playgol.fill.features.tokens import list_words
from asp_playgol.io.files import PathLike
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.io.tables.reading import read_tables
from asp_playgol.primitives.values import WORD_REGEX, normalize_lookup_key, serialize_lookup_table

_MAX_TABLES_PER_PRIMITIVE = 8
_MAX_SUFFIXES_PER_CELL = 20

type LookupTable = Sequence[Sequence[str]]
"""The columns of a table, including its first row, which may not be a header."""


def read_lookups(path: PathLike) -> Iterator[LookupTable]:
    """Yield one table for each sheet at `path`, and a second with the stored values if number formats round any.

    The labels then select one of the two, or both fit and the rows on which they differ are withheld.
    """
    tables, _ = read_tables(Path(path), include_header=True)
    for table in tables:
        if table.is_encoding_guessed:
            raise InputError(
                f"{table.source_location}: a look-up table must be in UTF-8 or UTF-16. Save it as CSV in UTF-8."
            )
        displayed_rows = [dict(row.cells) for row in table.rows]
        stored_rows = [{**row.cells, **row.unrounded} for row in table.rows]
        for rows in [displayed_rows] if stored_rows == displayed_rows else [displayed_rows, stored_rows]:
            yield [[cells.get(index, "") for cells in rows] for index in range(len(table.column_names))]


def propose_lookup_constants(lookups: Sequence[LookupTable], examples: Sequence[tuple[str, str]]) -> Constants:
    """Return a constant for each pair of columns in `lookups` that yields part of the label of most `examples`."""
    candidate_keys = {
        ("look_up_cell", 0): [_list_cell_suffixes(text) for text, _ in examples],
        ("look_up_word", 1): [list_words(text) for text, _ in examples],
    }  # by primitive and the cost of its constant: the keys that it could read in each example
    constants: dict[str, dict[str, int]] = {}
    for lookup in lookups:
        for key_column, value_column in permutations(lookup, 2):
            entries = _index_values(key_column, value_column)
            for (primitive, cost), keys_by_example in candidate_keys.items():
                hit_count = sum(
                    any(key in entries and entries[key] in label for key in keys)
                    for keys, (_, label) in zip(keys_by_example, examples, strict=True)
                )
                if 2 * hit_count > len(examples) and len(constants.get(primitive, ())) < _MAX_TABLES_PER_PRIMITIVE:
                    constants.setdefault(primitive, {})[serialize_lookup_table(entries)] = cost
    return constants


def _index_values(keys: Sequence[str], values: Sequence[str]) -> dict[str, str]:
    """Return `values` by their normalized `keys`, without blank cells and without keys that have two values."""
    pairs = {(normalize_lookup_key(key), value.strip()) for key, value in zip(keys, values, strict=True)}
    pairs = {(key, value) for key, value in pairs if key and value}
    entries = dict(pairs)
    for key in {key for key, value in pairs if entries[key] != value}:
        del entries[key]
    return entries


def _list_cell_suffixes(text: str) -> list[str]:
    """Return each cell of `text`, and its suffixes that start at one of its first words, as normalized keys."""
    return [
        normalize_lookup_key(cell[start:])
        for cell in text.split(FIELD_SEPARATOR)
        for start in (0, *(word.start() for word in islice(re.finditer(WORD_REGEX, cell), _MAX_SUFFIXES_PER_CELL)))
    ]
