"""Listing the user's data that a saved program holds, for the notes of `fill --save` and `build --out`."""

from collections.abc import Iterable

from asp_playgol.errors import quote_value
from asp_playgol.fill.features.constants import get_number_constant, list_literals, list_parameterized_calls
from asp_playgol.fill.features.program import LOOKUP_PRIMITIVES
from asp_playgol.io.files import PathLike
from asp_playgol.primitives.values import parse_lookup_table
from asp_playgol.programs.storage.abstention_evidence import REDACTED
from asp_playgol.programs.storage.formats import SavedProgram

_MAX_LISTED_VALUES = 20


def format_save_notes(program: SavedProgram, path: PathLike) -> list[str]:
    """Return notes on which data `program`, saved at `path`, holds, and on whether redaction makes it abstain."""
    notes = []
    if descriptions := list_stored_data(program):
        notes.append(f"{path} holds this data: {'; '.join(descriptions)}.")
    if program.abstention_evidence and program.abstention_evidence.rejection_reason == REDACTED:
        notes.append(
            f"{path} answers only with --guess: its answers may depend on a value of the labeled rows, which is not "
            "saved. Label rows that differ more, or omit a --from column that is not needed, and save again."
        )
    return notes


def list_stored_data(program: SavedProgram) -> list[str]:
    """Return descriptions of the tables, texts and numbers in `program`, its alternatives and its evidence."""
    evidence = program.abstention_evidence
    calls = list_parameterized_calls(program.clauses)
    for alternative in evidence.alternative_programs if evidence else ():
        calls += list_parameterized_calls(alternative.clauses)
    serialized_tables = dict.fromkeys(str(call.constant) for call in calls if call.name in LOOKUP_PRIMITIVES)
    descriptions = [_describe_table(table) for table in map(parse_lookup_table, serialized_tables) if table]
    if texts := [text for call in calls for text in list_literals(call)]:
        descriptions.append(_describe_values("the text", map(quote_value, texts)))
    if numbers := [number for number in map(get_number_constant, calls) if number is not None]:
        descriptions.append(_describe_values("the constant", numbers))
    if evidence and evidence.constant_words:
        descriptions.append(f"what all labeled rows share: {', '.join(map(quote_value, evidence.constant_words))}")
    if evidence and evidence.numeric_bounds:
        descriptions.append(f"the approximate range of the labeled rows, {' to '.join(evidence.numeric_bounds)}")
    return descriptions


def _describe_table(table: dict[str, str]) -> str:
    key, value = next(iter(table.items()))
    rows = "1 row" if len(table) == 1 else f"{len(table):,} rows"
    return f"a look-up table of {rows}, such as {quote_value(key)} → {quote_value(value)}"


def _describe_values(noun: str, values: Iterable[str]) -> str:
    """Return `noun`, the first distinct `values`, and the number of the others."""
    distinct_values = list(dict.fromkeys(values))
    phrase = f"{noun}{'s' if len(distinct_values) > 1 else ''} {', '.join(distinct_values[:_MAX_LISTED_VALUES])}"
    omitted_count = len(distinct_values) - _MAX_LISTED_VALUES
    return f"{phrase} and {omitted_count:,} more" if omitted_count > 0 else phrase
