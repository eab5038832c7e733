"""The operands of text primitives: they treat the cells of the input as registers. See docs/arguments.md."""

import re
from functools import lru_cache

from asp_playgol import limits
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.primitives.definition import Operand
from asp_playgol.primitives.text.state import TextState

_INTEGER = re.compile(r" *(-?[0-9]{1,9}) *")


def get_cell(state: TextState, cell_number: int) -> str | None:
    cells = state[0].split(FIELD_SEPARATOR)
    return cells[cell_number - 1] if 0 < cell_number <= len(cells) else None


CELL = Operand(
    "cell",
    get_cell,
    phrase="copy of column {}",
    prolog=r"""
        evaluate_operand(Term,State,Value) :-
            (   compound(Term)
            ->  Term =.. [Name|Terms], findall(V,( member(T,Terms), evaluate_operand(T,State,V) ),Values),
                same_length(Terms,Values), Call =.. [Name|Values], State = s(Read,In,_,_), reverse(Read,Before),
                append(Before,In,Chars), atom_chars(Input,Chars), once(operand(Call,Input,Value))
            ;   Value = Term
            ).
        operand(cell(N),Input,Cell) :- atomic_list_concat(Cells,'\x1f\',Input), nth1(N,Cells,Cell).
    """,
)


def get_cell_integer(state: TextState, cell_number: int) -> int | None:
    match = _INTEGER.fullmatch(get_cell(state, cell_number) or "")
    return int(match[1]) if match else None


INTEGER_IN = Operand(
    "integer_in",
    get_cell_integer,
    phrase="the number in column {}",
    prolog=r"""
        operand(integer_in(N),Input,Integer) :-
            operand(cell(N),Input,Cell), re_matchsub("\\A *(-?[0-9]{1,9}) *\\z",Cell,Match,[]),
            get_dict(1,Match,Digits), number_string(Integer,Digits).
    """,
)


def get_cell_length(state: TextState, cell_number: int) -> int | None:
    cell = get_cell(state, cell_number)
    return None if cell is None else len(cell)


LENGTH_OF = Operand(
    "length_of",
    get_cell_length,
    phrase="the length of column {}",
    prolog="operand(length_of(N),Input,Length) :- operand(cell(N),Input,Cell), atom_length(Cell,Length).",
)


def add_integers(_: TextState, first: int, second: int) -> int:
    return first + second


SUM = Operand("sum", add_integers, phrase="({} plus {})", prolog="operand(sum(X,Y),_,Z) :- Z is X+Y.")


def subtract_integers(_: TextState, first: int, second: int) -> int:
    return first - second


DIFFERENCE = Operand(
    "difference", subtract_integers, phrase="({} minus {})", prolog="operand(difference(X,Y),_,Z) :- Z is X-Y."
)


def repeat_text(_: TextState, text: str, count: int) -> str | None:
    return text * count if len(text) * count <= limits.MAX_TEXT_LENGTH else None


REPEATED = Operand(
    "repeated",
    repeat_text,
    phrase="{}, as many times as {}",
    prolog=f"""
        operand(repeated(Text,Count),_,Repeated) :-
            atom_length(Text,Length), Length*Count =< {limits.MAX_TEXT_LENGTH}, Last is min(Count,Length*Count),
            findall(Text,between(1,Last,_),Texts), atomic_list_concat(Texts,Repeated).
    """,
)


@lru_cache(256)
def find_field(text: str, cell_number: int, delimiter: str, index: int) -> tuple[int, int] | None:
    """Return the start and end of field `index` of a cell of `text`. Without a `delimiter`, fields are characters.

    An `index` counts from 1, or if it is negative, from the end. One that is out of range gives an end of the cell.
    """
    cells = text.split(FIELD_SEPARATOR)
    if not 0 < cell_number <= len(cells):
        return None
    cell = cells[cell_number - 1]
    fields = cell.split(delimiter) if delimiter else list(cell)
    cell_start = sum(map(len, cells[: cell_number - 1])) + cell_number - 1
    number = index + len(fields) + 1 if index < 0 else index
    if not 0 < number <= len(fields):
        position = cell_start + (len(cell) if number > 0 else 0)
        return position, position
    end = cell_start + len(delimiter.join(fields[:number]))
    return end - len(fields[number - 1]), end


_FIND_FIELD_PROLOG = r"""
        find_field(Input,N,Delimiter,Index,Start,End) :-
            atomic_list_concat(Cells,'\x1f\',Input), nth1(N,Cells,Cell), Earlier is N-1, length(Before,Earlier),
            append(Before,_,Cells), atomic_list_concat(Before,Joined), atom_length(Joined,Size), Offset is Size+Earlier,
            ( Delimiter == '' -> atom_chars(Cell,Fields) ; atomic_list_concat(Fields,Delimiter,Cell) ),
            length(Fields,Count), ( Index < 0 -> Number is Index+Count+1 ; Number = Index ),
            (   Number =< 0 -> Start = Offset, End = Offset
            ;   Number > Count -> atom_length(Cell,Length), Start is Offset+Length, End = Start
            ;   length(Leading,Number), append(Leading,_,Fields), atomic_list_concat(Leading,Delimiter,Prefix),
                atom_length(Prefix,Length), End is Offset+Length, last(Leading,Field), atom_length(Field,Width),
                Start is End-Width
            ).
"""


def get_text_before_field(state: TextState, cell_number: int, delimiter: str, index: int) -> str | None:
    """Return the input up to the start of a field. Moving forward, `after_text` first holds for it at that position."""
    bounds = find_field(state[0], cell_number, delimiter, index)
    return state[0][: bounds[0]] if bounds else None


BEFORE_FIELD = Operand(
    "before_field",
    get_text_before_field,
    phrase="text that precedes, in column {} split at {}, the part numbered {}",
    prolog="""
        operand(before_field(N,Delimiter,Index),Input,Text) :-
            find_field(Input,N,Delimiter,Index,Start,_), sub_atom(Input,0,Start,_,Text).
    """,
)


def get_text_through_field(state: TextState, cell_number: int, delimiter: str, index: int) -> str | None:
    """Return the input up to the end of a field."""
    bounds = find_field(state[0], cell_number, delimiter, index)
    return state[0][: bounds[1]] if bounds else None


THROUGH_FIELD = Operand(
    "through_field",
    get_text_through_field,
    phrase="text that ends, in column {} split at {}, with the part numbered {}",
    prolog="""
        operand(through_field(N,Delimiter,Index),Input,Text) :-
            find_field(Input,N,Delimiter,Index,_,End), sub_atom(Input,0,End,_,Text).
    """
    + _FIND_FIELD_PROLOG,
)

TEXT_OPERANDS = (CELL, INTEGER_IN, LENGTH_OF, SUM, DIFFERENCE, REPEATED, BEFORE_FIELD, THROUGH_FIELD)
