"""The string primitives of the Playgol paper. Letters and digits are ASCII."""

import string
from functools import partial
from random import Random

from asp_playgol import Domain, Emit
from asp_playgol.primitives import Primitive, PrologHelpers, build_domain_arguments
from asp_playgol.primitives.text import (
    TextCursor,
    compute_output_anomaly_cost,
    format_text_cursor,
    get_token_pattern,
    parse_text_cursor,
    sample_text,
)

UPPER, LOWER = string.ascii_uppercase, string.ascii_lowercase
LETTERS, DIGITS = string.ascii_letters, string.digits
SYMBOLS = LETTERS + DIGITS + ',.@/-:;\\_#<>+()"  '
PROLOG_TRANSFORM = """\
% A state is s(Unread,Output): a list of characters, and the open tail of the output.
transform(Predicate,Input,Output) :-
    string_chars(Input,Chars), call(Predicate,s(Chars,Written),s(_,[])), string_chars(Output,Written).
"""
PROLOG_HELPERS = PrologHelpers(lambda: PROLOG_TRANSFORM)
define_step = partial(Primitive, prolog_helpers=PROLOG_HELPERS)
define_test = partial(Primitive, is_test=True, prolog_helpers=PROLOG_HELPERS)


def skip1(cursor: TextCursor) -> TextCursor | None:
    text, position = cursor
    return (text, position + 1) if position < len(text) else None


SKIP1 = define_step("skip1", skip1, cost=9, phrase="skip a character", prolog="skip1(s([_|In],Out),s(In,Out)).")


def copy1(cursor: TextCursor) -> Emit | None:
    text, position = cursor
    return Emit(cursor, text[position]) if position < len(text) else None


COPY1 = define_step(
    "copy1",
    copy1,
    cost=8,  # it does not advance, so copying a character also takes a `skip1`
    phrase="write the next character without passing it",
    prolog="copy1(s([C|In],[C|Out]),s([C|In],Out)).",
)


def mk_uppercase(cursor: TextCursor) -> Emit | None:
    text, position = cursor
    if position >= len(text) or text[position] not in LOWER:
        return None
    return Emit((text, position + 1), text[position].upper())


MK_UPPERCASE = define_step(
    "mk_uppercase",
    mk_uppercase,
    phrase="copy a lower-case letter as a capital",
    prolog="mk_uppercase(s([C|In],[U|Out]),s(In,Out)) :- C @>= a, C @=< z, upcase_atom(C,U).",
)


def mk_lowercase(cursor: TextCursor) -> Emit | None:
    text, position = cursor
    if position >= len(text) or text[position] not in UPPER:
        return None
    return Emit((text, position + 1), text[position].lower())


MK_LOWERCASE = define_step(
    "mk_lowercase",
    mk_lowercase,
    phrase="copy a capital as a lower-case letter",
    prolog="mk_lowercase(s([C|In],[L|Out]),s(In,Out)) :- C @>= 'A', C @=< 'Z', downcase_atom(C,L).",
)


def is_empty(cursor: TextCursor) -> bool:
    text, position = cursor
    return position >= len(text)


IS_EMPTY = define_test(
    "is_empty",
    is_empty,
    cost=1,
    phrase="nothing is left",
    negation="not_empty",
    negation_phrase="something is left",
    prolog="is_empty(s([],_)).",
)


def is_space(cursor: TextCursor) -> bool:
    text, position = cursor
    return position < len(text) and text[position] == " "


IS_SPACE = define_test(
    "is_space",
    is_space,
    phrase="a space comes next",
    negation="not_space",
    negation_phrase="no space comes next",
    prolog="is_space(s([' '|_],_)).",
)


def is_uppercase(cursor: TextCursor) -> bool:
    text, position = cursor
    return position < len(text) and text[position] in UPPER


IS_UPPERCASE = define_test(
    "is_uppercase",
    is_uppercase,
    phrase="a capital comes next",
    prolog="is_uppercase(s([C|_],_)) :- C @>= 'A', C @=< 'Z'.",
)


def is_lowercase(cursor: TextCursor) -> bool:
    text, position = cursor
    return position < len(text) and text[position] in LOWER


IS_LOWERCASE = define_test(
    "is_lowercase",
    is_lowercase,
    phrase="a lower-case letter comes next",
    prolog="is_lowercase(s([C|_],_)) :- C @>= a, C @=< z.",
)


def is_letter(cursor: TextCursor) -> bool:
    text, position = cursor
    return position < len(text) and text[position] in LETTERS


IS_LETTER = define_test(
    "is_letter",
    is_letter,
    phrase="a letter comes next",
    negation="not_letter",
    negation_phrase="no letter comes next",
    prolog="is_letter(A) :- ( is_lowercase(A) -> true ; is_uppercase(A) ).",
)


def is_number(cursor: TextCursor) -> bool:
    text, position = cursor
    return position < len(text) and text[position] in DIGITS


IS_NUMBER = define_test(
    "is_number",
    is_number,
    phrase="a digit comes next",
    negation="not_number",
    negation_phrase="no digit comes next",
    prolog="is_number(s([C|_],_)) :- C @>= '0', C @=< '9'.",
)

STEPS = [SKIP1, COPY1, MK_UPPERCASE, MK_LOWERCASE]
TESTS = [IS_EMPTY, IS_SPACE, IS_UPPERCASE, IS_LOWERCASE, IS_LETTER, IS_NUMBER]
SEQUENCE_PHRASES = {
    "skip1 times": "skip {} characters",
    "skip1 until": "skip characters until {}",
    "copy1, skip1": "copy a character",
}


def is_viable(cursor: TextCursor, remaining_output: str) -> bool:
    """Return whether the unread input has the characters of `remaining_output` in order. No step moves back."""
    text, position = cursor
    if not text.isascii():
        return True
    text = text.lower()
    return all((position := text.find(char, position)) >= 0 for char in remaining_output.lower())


def sample_task(random: Random) -> tuple[str, str]:
    """Return 3 to 20 random characters and the output of 1 to 10 random steps on them, as in the paper."""
    text = "".join(random.choices(SYMBOLS, k=random.randint(3, 20)))
    cursor, output = (text, 0), ""
    for _ in range(random.randint(1, 10)):
        if results := [result for step in STEPS if (result := step.function(cursor))]:
            result = random.choice(results)
            cursor, written = (result.state, result.text) if isinstance(result, Emit) else (result, "")
            output += written
    return text, output


def domain() -> Domain:
    return Domain(
        **build_domain_arguments([*STEPS, *TESTS], phrases=SEQUENCE_PHRASES),
        metarules=["precon", "postcon", "chain", "tailrec"],
        writes_text=True,
        read=parse_text_cursor,
        show=format_text_cursor,
        viable=is_viable,
        sample_input=sample_text,
        sample_task=sample_task,
        oddness=compute_output_anomaly_cost,
        shape=lambda cursor: get_token_pattern(cursor[0]),
    )
