"""Exporting a saved program as SQL that is NULL on the forms of input that `apply` withholds."""

import re
from importlib.util import find_spec
from itertools import cycle, islice, takewhile
from string import ascii_lowercase

from asp_playgol.errors import InputError, check_type, parse_boolean
from asp_playgol.fill.abstention.weights import DEFAULT_MIN_CONFIDENCE
from asp_playgol.fill.apply import DoubtingRunner
from asp_playgol.io.files import PathLike
from asp_playgol.programs.storage.abstention_evidence import REDACTED, TIMED_OUT
from asp_playgol.programs.storage.formats import SavedProgram, resolve_program
lazy from asp_playgol.programs.export.sql.expression import InputGuard, InputPattern, format_sql_expression

_MAX_EXTRA_DIGITS = 8
_PROBE_WORD_LENGTH = 4


def to_sql(program: SavedProgram | PathLike, dialect: str = "duckdb", *, guess: bool = False) -> str:
    """Return one SQL expression for the answer of `program`, over its saved columns or else the column `input`.

    It is NULL where there is no answer. Unless `guess` is set, it is also NULL for an input without the token pattern
    of a labeled row, if `fill` saved the program. Raises InputError if SQL cannot express the program.
    """
    program = resolve_program(program)
    check_type("dialect", dialect, str, "the name of an SQL dialect")
    if find_spec("sqlglot") is None:
        raise InputError("the SQL export needs SQLGlot. Run: pip install 'asp-playgol[sql]'")
    evidence = None if parse_boolean("guess", guess) else program.abstention_evidence
    if evidence is None:
        return format_sql_expression(program, dialect, None)
    runner = DoubtingRunner(program)
    is_uncertain = runner.policy and runner.policy.model.max_confidence < DEFAULT_MIN_CONFIDENCE
    if is_uncertain or evidence.rejection_reason in (TIMED_OUT, REDACTED):
        raise InputError("`apply` withholds every answer of this program. Label more rows, or export it with --guess.")
    patterns = [_widen_pattern(pattern, runner) for pattern in evidence.input_patterns]
    return format_sql_expression(program, dialect, InputGuard(patterns, evidence.constant_words))


def _widen_pattern(token_pattern: str, runner: DoubtingRunner) -> InputPattern:
    """Return `token_pattern` with the lengths of each number that `runner` accepts in generated inputs."""
    tokens = re.findall("0+|.", token_pattern, re.DOTALL)
    exact_lengths = {index: len(token) for index, token in enumerate(tokens) if token[0] == "0"}

    def is_accepted(lengths: dict[int, int]) -> bool:
        return runner(_generate_input(tokens, exact_lengths | lengths)) is not None

    def find_lengths(index: int, length: int) -> range:
        shorter, longer = (
            list(takewhile(lambda other: is_accepted({index: other}), candidates))
            for candidates in (range(length - 1, 0, -1), range(length + 1, length + _MAX_EXTRA_DIGITS + 1))
        )
        return range(length - len(shorter), length + len(longer) + 1)

    ranges = {index: find_lengths(index, length) for index, length in exact_lengths.items()}
    if not all(is_accepted({index: lengths[end] for index, lengths in ranges.items()}) for end in (0, -1)):
        ranges = {index: range(length, length + 1) for index, length in exact_lengths.items()}
    return tuple(ranges.get(index, token) for index, token in enumerate(tokens))


def _generate_input(tokens: list[str], number_lengths: dict[int, int]) -> str:
    """Return a text of `tokens` in which no word repeats, with numbers of `number_lengths`, by token index."""
    letters, digits = cycle(ascii_lowercase), cycle("23456789")

    def generate_token(index: int, token: str) -> str:
        if index in number_lengths:
            return "".join(islice(digits, number_lengths[index]))
        if token == "a":
            return "".join(islice(letters, _PROBE_WORD_LENGTH))
        return next(letters).upper() if token == "A" else token

    return "".join(map(generate_token, range(len(tokens)), tokens))
