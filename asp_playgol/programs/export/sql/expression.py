"""The SQL expression of a saved program, optionally restricted to inputs of some token patterns."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlglot import exp

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.program import Call, select_reachable_definitions
from asp_playgol.programs.compiler.control_flow import ControlFlowAnalyzer
from asp_playgol.programs.compiler.primitives import PrimitiveCompiler
from asp_playgol.programs.export.sql.dialects import DIALECTS, Sql, SqlDialect, make_search, make_string
from asp_playgol.programs.export.sql.primitives import translate_has_word
from asp_playgol.programs.export.sql.translation import BlockTranslator
from asp_playgol.programs.runner import load_executable_program
from asp_playgol.programs.storage.formats import SavedProgram

type InputPattern = tuple[str | range, ...]
"""The characters of a token pattern, with a range of lengths in place of each run of digits."""


class InputGuard(NamedTuple):
    """Accepts an input that has one of `patterns` and all of `words`."""

    patterns: Sequence[InputPattern]
    words: Sequence[str]


def format_sql_expression(program: SavedProgram, dialect_name: str, guard: InputGuard | None) -> str:
    """Return the answer of `program`, or NULL, in SQL. Raise InputError if the dialect cannot express it."""
    if dialect_name not in DIALECTS:
        raise InputError(f"expected one of the SQL dialects {', '.join(DIALECTS)}, found {quote_value(dialect_name)}")
    if program.domain != "strings":
        raise InputError("only a program of the domain strings can be exported as SQL")
    dialect = DIALECTS[dialect_name]
    spec, definitions = load_executable_program(program, None)
    domain, definitions = spec.load(), select_reachable_definitions([program.predicate], definitions)
    block = ControlFlowAnalyzer(definitions, PrimitiveCompiler(domain, definitions)).convert_to_block(
        Call(program.predicate)
    )
    cells: list[Sql] = [exp.cast(exp.column(name, quoted=True), "TEXT") for name in program.columns or ["input"]]
    if len(cells) > 1:
        cells = [exp.Coalesce(this=cell, expressions=[make_string("")]) for cell in cells]
    translator = BlockTranslator(domain, dialect, cells)
    text = translator.text
    try:
        if block is None:
            raise InputError("it needs backtracking")
        if guard:
            regex = "|".join(dict.fromkeys(_format_pattern(pattern, dialect) for pattern in guard.patterns))
            conditions = [make_search(text, f"^(?:{regex}){dialect.end}")]
            conditions += [translate_has_word(text, word, dialect) for word in guard.words]
            answer: Sql = exp.Nullif(this=translator.translate_program(block, conditions), expression=make_string(""))
        else:
            non_blank_regex = f"[^{dialect.format_ranges(str.isspace)}]"
            has_input = make_search(text, non_blank_regex) if program.columns else exp.not_(text.is_(exp.null()))
            answer = translator.translate_program(block, [has_input])
    except InputError as error:
        raise InputError(f"this program cannot be exported: {error}. `show --python` can export it.") from None
    return dialect.format_expression(answer)


def _format_pattern(pattern: InputPattern, dialect: SqlDialect) -> str:
    """Return a regular expression for the texts of `pattern`."""
    classes = dialect.classes
    letters = {"A": classes.upper, "a": classes.lower + classes.caseless}

    def format_token(token: str | range) -> str:
        if isinstance(token, range):
            return f"[{classes.digit}]{{{','.join(map(str, dict.fromkeys((token[0], token[-1]))))}}}"
        return (
            f"[{letters[token]}][{letters[token]}{classes.mark}]*" if token in letters else dialect.escape_text(token)
        )

    return "".join(map(format_token, pattern))
