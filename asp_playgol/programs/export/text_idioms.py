"""Idioms of `strings` programs that read better as a whole: templates over columns, and ranges of characters."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from asp_playgol.domain import Domain
from asp_playgol.domain.operands import is_operand
from asp_playgol.errors import quote_value
from asp_playgol.logic.program import Call
from asp_playgol.primitives.text import FIELD_SEPARATOR
from asp_playgol.primitives.text.phrases import CASE_SUFFIXES
from asp_playgol.programs.compiler.blocks import Block, LoopNode, Node
from asp_playgol.programs.compiler.loops import get_loop_key
from asp_playgol.programs.export.phrases import MAX_CONSTANT_LENGTH

_CELL_OPERAND = re.compile(r"cell\(([0-9]+)\)")
_WRITE_TEXT = "write_text"


class Idiom(NamedTuple):
    """The phrase that replaces several nodes of a block."""

    phrase: str
    moves_cursor: bool = False


class _Field(NamedTuple):
    """A whole column in a template."""

    column_index: int
    case_suffix: str = ""


class TextIdioms:
    """Finds the idioms in the blocks of a program that reads `columns`."""

    def __init__(self, domain: Domain, columns: Sequence[str]) -> None:
        self._domain, self._columns = domain, columns

    def replace_idioms(self, block: Block, *, is_whole_program: bool) -> list[Node | Idiom]:
        """Return the nodes of `block`, with an `Idiom` in place of those that form one."""
        if is_whole_program and (template := self._format_template(self._trace_columns(block))):
            return [Idiom(template)]
        nodes: list[Node | Idiom] = []
        for is_write, group in groupby(block, lambda node: self._parse_write(node) is not None):
            run = list(group)
            template = self._format_template(list(map(self._parse_write, run))) if is_write else None
            nodes += [Idiom(template)] if template else run
        return list(_replace_ranges(nodes)) if is_whole_program else nodes

    def _parse_write(self, node: Node) -> str | _Field | None:
        """Return the literal or the column that `node` writes, if it does nothing else."""
        if not isinstance(node, Call) or node.name != _WRITE_TEXT:
            return None
        if not is_operand(node.constant):
            return str(node.constant)
        cell = _CELL_OPERAND.fullmatch(str(node.constant))
        return _Field(int(cell[1]) - 1) if cell and 0 < int(cell[1]) <= len(self._columns) else None

    def _trace_columns(self, block: Block) -> list[str | _Field | None]:
        """Return what `block` writes, with None if it does more than write literals and copy or skip whole columns."""
        pieces: list[str | _Field | None] = []
        last_index, index, is_at_cell_end = len(self._columns) - 1, 0, False
        for node in block:
            key = get_loop_key(self._domain, node) if isinstance(node, LoopNode) else None
            step, _, test = key.name.partition(" until ") if key else ("", "", "")
            has_separator = key is not None and key.constant == FIELD_SEPARATOR
            if index == last_index:
                stops_at_cell_end = test == "at_end" or (has_separator and test == "at_end or is_text")
            else:
                stops_at_cell_end = has_separator and test in ("is_text", "at_end or is_text")
            if (piece := self._parse_write(node)) is not None:
                pieces.append(piece)
            elif stops_at_cell_end and not is_at_cell_end and step in ("skip1", *CASE_SUFFIXES):
                pieces += [] if step == "skip1" else [_Field(index, CASE_SUFFIXES[step])]
                is_at_cell_end = True
            elif (step, test) == ("back1", "at_start"):
                index, is_at_cell_end = 0, False
            elif node == Call("skip1") and is_at_cell_end and index < last_index:
                index, is_at_cell_end = index + 1, False
            elif (step, test) == ("skip1", "after_text") and has_separator and index == 0 < last_index:
                index, is_at_cell_end = 1, False
            else:
                return [None]
        return pieces

    def _format_template(self, pieces: Sequence[str | _Field | None]) -> str | None:
        """Return the instruction to write `pieces`, or None if they have no column or do not fit one template."""
        fields = list(dict.fromkeys(piece for piece in pieces if isinstance(piece, _Field)))
        has_mixed_cases = len({field.column_index for field in fields}) < len(fields)
        is_plain_copy = len(pieces) == len(self._columns) == 1
        if None in pieces or not fields or has_mixed_cases or is_plain_copy:
            return None

        def format_piece(piece: str | _Field | None) -> str:
            if isinstance(piece, _Field):
                return f"{{{self._columns[piece.column_index]}}}"
            return str(piece).replace("{", "{{").replace("}", "}}")

        cases = [format_piece(field) + field.case_suffix.removeprefix(",") for field in fields if field.case_suffix]
        template = quote_value("".join(map(format_piece, pieces)), MAX_CONSTANT_LENGTH)
        return f"write {template}, with {' and '.join(cases)}" if cases else f"write {template}"


def _replace_ranges(nodes: Sequence[Node | Idiom]) -> Iterator[Node | Idiom]:
    """Yield `nodes`, with a range for each run of skips and the copies after it, while the position is known."""
    runs = [list(run) for _, run in groupby(nodes)]
    position = 0
    while runs and (name := _get_step_name(runs[0][0])) in ("skip1", _WRITE_TEXT, *CASE_SUFFIXES):
        run = runs.pop(0)
        position += 0 if name == _WRITE_TEXT else len(run)
        if name == "skip1" and runs and (step := _get_step_name(runs[0][0])) in CASE_SUFFIXES:
            first, position = position + 1, position + len(runs.pop(0))
            characters = f"character {first}" if first == position else f"characters {first} to {position}"
            yield Idiom(f"copy {characters}{CASE_SUFFIXES[step]}", moves_cursor=True)
        else:
            yield from run
    yield from (node for run in runs for node in run)


def _get_step_name(node: Node | Idiom) -> str:
    return node.name if isinstance(node, Call) else ""
