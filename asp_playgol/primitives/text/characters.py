"""The steps and tests that handle one character or one cursor position.

Each function unpacks the state and returns one expression, so that the compiler can inline it. All compare `position`
with the ends of the text in the same form, from which the compiler infers, for example, that `at_end` excludes `skip1`.
"""

import re
import unicodedata
from functools import cache, partial
from pathlib import Path

from asp_playgol.domain import Emit
from asp_playgol.primitives.definition import Primitive, PrologHelpers, add_negations
from asp_playgol.primitives.text.phrases import build_delimiter_phrase
from asp_playgol.primitives.text.state import TextState

_NON_SPACE = re.compile(r"\S")
_CASE_CHANGE_COST = 12  # above that of `copy1`, so that case is changed only if an example requires it
_PROLOG_HELPERS = PrologHelpers(partial(Path(__file__).with_name("helpers.pl").read_text, "utf-8"))
_define_step = partial(Primitive, prolog_helpers=_PROLOG_HELPERS)
_define_test = partial(Primitive, is_test=True, prolog_helpers=_PROLOG_HELPERS)


@cache
def is_alphabetic(char: str) -> bool:
    """Return whether `char` is a letter, or a combining mark such as an accent, which belongs to its word."""
    return unicodedata.category(char)[0] in "LM"


@cache
def is_alphanumeric(char: str) -> bool:
    return is_alphabetic(char) or char.isdecimal()


def skip1(state: TextState) -> TextState | None:
    text, position, _ = state
    return (text, position + 1, None) if position < len(text) else None


SKIP1 = _define_step(
    "skip1", skip1, phrase="skip a character", prolog="skip1(s(Read,[C|In],_,Out),s([C|Read],In,empty,Out))."
)


def back1(state: TextState) -> TextState | None:
    text, position, _ = state
    return (text, position - 1, None) if position > 0 else None


BACK1 = _define_step(
    "back1", back1, phrase="go back a character", prolog="back1(s([C|Read],In,_,Out),s(Read,[C|In],empty,Out))."
)


def copy1(state: TextState) -> Emit | None:
    text, position, _ = state
    return Emit((text, position + 1, None), text[position]) if position < len(text) else None


COPY1 = _define_step(
    "copy1", copy1, phrase="copy a character", prolog="copy1(s(Read,[C|In],_,[C|Out]),s([C|Read],In,empty,Out))."
)


def upper1(state: TextState) -> Emit | None:
    text, position, _ = state
    return Emit((text, position + 1, None), text[position].upper()) if position < len(text) else None


UPPER1 = _define_step(
    "upper1",
    upper1,
    cost=_CASE_CHANGE_COST,
    phrase="copy a character, in capitals",
    prolog=r"""
        upper1(s(Read,[C|In],_,[U|Out]),s([C|Read],In,empty,Out)) :-
            ( C == '\xdf\' -> U = 'SS' ; upcase_atom(C,U) ).
    """,
)


def lower1(state: TextState) -> Emit | None:
    text, position, _ = state
    return Emit((text, position + 1, None), text[position].lower()) if position < len(text) else None


LOWER1 = _define_step(
    "lower1",
    lower1,
    cost=_CASE_CHANGE_COST,
    phrase="copy a character, in lower case",
    prolog="lower1(s(Read,[C|In],_,[L|Out]),s([C|Read],In,empty,Out)) :- downcase_atom(C,L).",
)


WRITE_TEXT = _define_step(
    "write_text",
    Emit,
    constant_kind="literal",
    takes_operands=True,
    phrase="write {}",
    prolog="write_text(s(Read,In,Register,[Text|Out]),s(Read,In,Register,Out),Text).",
)


def is_text(state: TextState, delimiter: str) -> bool:
    text, position, _ = state
    return (
        position < len(text) and text[position] == delimiter
        if len(delimiter) == 1
        else text.startswith(delimiter, position)
    )


IS_TEXT = _define_test(
    "is_text",
    is_text,
    constant_kind="delimiter",
    takes_operands=True,
    cost=1,
    phrase=build_delimiter_phrase("a {} comes next"),
    negation="not_text",
    negation_phrase=build_delimiter_phrase("no {} comes next"),
    prolog="is_text(s(_,In,_,_),Text) :- ( In = [Text|_] -> true ; atom_chars(Text,Chars), append(Chars,_,In) ).",
)


def after_text(state: TextState, delimiter: str) -> bool:
    text, position, _ = state
    return (
        position > 0 and text[position - 1] == delimiter
        if len(delimiter) == 1
        else text.endswith(delimiter, 0, position)
    )


AFTER_TEXT = _define_test(
    "after_text",
    after_text,
    constant_kind="delimiter",
    takes_operands=True,
    cost=1,
    phrase=build_delimiter_phrase("you are just after a {}"),
    negation="not_after_text",
    negation_phrase=build_delimiter_phrase("you are not just after a {}"),
    prolog="""
        after_text(s(Read,_,_,_),Text) :-
            ( Read = [Text|_] -> true ; atom_chars(Text,Chars), reverse(Chars,Last), append(Last,_,Read) ).
    """,
)


def is_last_text(state: TextState, delimiter: str) -> bool:
    text, position, _ = state
    return text.startswith(delimiter, position) and text.find(delimiter, position + 1) < 0


IS_LAST_TEXT = _define_test(
    "is_last_text",
    is_last_text,
    constant_kind="delimiter",
    takes_operands=True,
    cost=3,
    phrase=build_delimiter_phrase("the last {} comes next"),
    negation="not_last_text",
    negation_phrase=build_delimiter_phrase("the last {} does not come next"),
    prolog=r"""
        is_last_text(s(_,In,_,_),Text) :-
            is_text(s(_,In,_,_),Text), \+ ( append([_|_],Rest,In), is_text(s(_,Rest,_,_),Text) ).
    """,
)


def at_end(state: TextState) -> bool:
    text, position, _ = state
    return position >= len(text)


AT_END = _define_test(
    "at_end",
    at_end,
    cost=1,
    phrase="nothing is left",
    negation="not_at_end",
    negation_phrase="something is left",
    prolog="at_end(s(_,[],_,_)).",
)


def at_start(state: TextState) -> bool:
    _, position, _ = state
    return position <= 0


AT_START = _define_test(
    "at_start",
    at_start,
    cost=1,
    phrase="you are at the start",
    negation="not_at_start",
    negation_phrase="you are past the start",
    prolog="at_start(s([],_,_,_)).",
)


def is_break(state: TextState) -> bool:
    text, position, _ = state
    return position >= len(text) or text[position].isspace()


IS_BREAK = _define_test(
    "is_break",
    is_break,
    cost=1,
    phrase="white space or the end comes next",
    negation="not_break",
    negation_phrase="a character other than white space comes next",
    prolog="is_break(s(_,In,_,_)) :- ( In = [C|_] -> blank_char(C) ; true ).",
)


def after_break(state: TextState) -> bool:
    text, position, _ = state
    return position <= 0 or text[position - 1].isspace()


AFTER_BREAK = _define_test(
    "after_break",
    after_break,
    cost=1,
    phrase="you are at the start or just after white space",
    negation="not_after_break",
    negation_phrase="you are just after a character other than white space",
    prolog="after_break(s(Read,_,_,_)) :- ( Read = [C|_] -> blank_char(C) ; true ).",
)


def is_letter(state: TextState) -> bool:
    text, position, _ = state
    return position < len(text) and is_alphabetic(text[position])


IS_LETTER = _define_test(
    "is_letter",
    is_letter,
    cost=2,
    phrase="a letter comes next",
    negation="not_letter",
    negation_phrase="no letter comes next",
    prolog="is_letter(s(_,[C|_],_,_)) :- letter_char(C).",
)


def is_digit(state: TextState) -> bool:
    text, position, _ = state
    return position < len(text) and text[position].isdecimal()


IS_DIGIT = _define_test(
    "is_digit",
    is_digit,
    cost=2,
    phrase="a digit comes next",
    negation="not_digit",
    negation_phrase="no digit comes next",
    prolog="is_digit(s(_,[C|_],_,_)) :- digit_char(C).",
)


def is_alnum(state: TextState) -> bool:
    text, position, _ = state
    return position < len(text) and is_alphanumeric(text[position])


IS_ALNUM = _define_test(
    "is_alnum",
    is_alnum,
    cost=2,
    phrase="a letter or digit comes next",
    negation="not_alnum",
    negation_phrase="no letter or digit comes next",
    prolog="is_alnum(A) :- ( is_letter(A) -> true ; is_digit(A) ).",
)


def is_upper(state: TextState) -> bool:
    text, position, _ = state
    return position < len(text) and text[position].isupper()


IS_UPPER = _define_test(
    "is_upper",
    is_upper,
    cost=3,
    phrase="a capital comes next",
    negation="not_upper",
    negation_phrase="no capital comes next",
    prolog="is_upper(s(_,[C|_],_,_)) :- char_type(C,upper).",
)


def is_lower(state: TextState) -> bool:
    text, position, _ = state
    return position < len(text) and text[position].islower()


IS_LOWER = _define_test(
    "is_lower",
    is_lower,
    cost=4,
    phrase="a lower-case letter comes next",
    negation="not_lower",
    negation_phrase="no lower-case letter comes next",
    prolog="is_lower(s(_,[C|_],_,_)) :- char_type(C,lower).",
)


def after_letter(state: TextState) -> bool:
    text, position, _ = state
    return position > 0 and is_alphabetic(text[position - 1])


AFTER_LETTER = _define_test(
    "after_letter",
    after_letter,
    cost=4,
    phrase="you are just after a letter",
    negation="not_after_letter",
    negation_phrase="you are not just after a letter",
    prolog="after_letter(s([C|_],_,_,_)) :- letter_char(C).",
)


def after_digit(state: TextState) -> bool:
    text, position, _ = state
    return position > 0 and text[position - 1].isdecimal()


AFTER_DIGIT = _define_test(
    "after_digit",
    after_digit,
    cost=4,
    phrase="you are just after a digit",
    negation="not_after_digit",
    negation_phrase="you are not just after a digit",
    prolog="after_digit(s([C|_],_,_,_)) :- digit_char(C).",
)


def before_digit(state: TextState) -> bool:
    text, position, _ = state
    return position + 1 < len(text) and text[position + 1].isdecimal()


BEFORE_DIGIT = _define_test(
    "before_digit",
    before_digit,
    cost=4,
    phrase="the next character is followed by a digit",
    negation="not_before_digit",
    negation_phrase="the next character is not followed by a digit",
    prolog="before_digit(s(_,[_,C|_],_,_)) :- digit_char(C).",
)


def before_end(state: TextState) -> bool:
    text, position, _ = state
    return len(text) - position <= 1


BEFORE_END = _define_test(
    "before_end",
    before_end,
    cost=3,
    phrase="at most one character is left",
    negation="not_before_end",
    negation_phrase="more than one character is left",
    prolog=r"before_end(s(_,In,_,_)) :- In \= [_,_|_].",
)


def within_2_of_end(state: TextState) -> bool:
    text, position, _ = state
    return len(text) - position <= 2


WITHIN_2_OF_END = _define_test(
    "within_2_of_end",
    within_2_of_end,
    cost=5,
    phrase="at most 2 characters are left",
    negation="not_within_2_of_end",
    negation_phrase="more than 2 characters are left",
    prolog=r"within_2_of_end(s(_,In,_,_)) :- In \= [_,_,_|_].",
)


def within_3_of_end(state: TextState) -> bool:
    text, position, _ = state
    return len(text) - position <= 3


WITHIN_3_OF_END = _define_test(
    "within_3_of_end",
    within_3_of_end,
    cost=5,
    phrase="at most 3 characters are left",
    negation="not_within_3_of_end",
    negation_phrase="more than 3 characters are left",
    prolog=r"within_3_of_end(s(_,In,_,_)) :- In \= [_,_,_,_|_].",
)


def within_4_of_end(state: TextState) -> bool:
    text, position, _ = state
    return len(text) - position <= 4


WITHIN_4_OF_END = _define_test(
    "within_4_of_end",
    within_4_of_end,
    cost=5,
    phrase="at most 4 characters are left",
    negation="not_within_4_of_end",
    negation_phrase="more than 4 characters are left",
    prolog=r"within_4_of_end(s(_,In,_,_)) :- In \= [_,_,_,_,_|_].",
)


def is_trailing(state: TextState) -> bool:
    text, position, _ = state
    return not _NON_SPACE.search(text, position)


IS_TRAILING = _define_test(
    "is_trailing",
    is_trailing,
    cost=4,
    phrase="nothing but white space is left",
    negation="not_trailing",
    negation_phrase="more than white space is left",
    prolog="is_trailing(s(_,In,_,_)) :- maplist(blank_char,In).",
)


# The order breaks ties in the search.
CHARACTER_PRIMITIVES = add_negations(
    [
        SKIP1,
        BACK1,
        COPY1,
        UPPER1,
        LOWER1,
        WRITE_TEXT,
        IS_TEXT,
        AFTER_TEXT,
        IS_LAST_TEXT,
        AT_END,
        AT_START,
        IS_BREAK,
        AFTER_BREAK,
        IS_LETTER,
        IS_DIGIT,
        IS_ALNUM,
        IS_UPPER,
        IS_LOWER,
        AFTER_LETTER,
        AFTER_DIGIT,
        BEFORE_DIGIT,
        BEFORE_END,
        WITHIN_2_OF_END,
        WITHIN_3_OF_END,
        WITHIN_4_OF_END,
        IS_TRAILING,
    ]
)
