"""The tests that compare a number with a constant, or search the remaining input for a word or substring.

A comparison and its contrary both fail if there is no number, so neither is the negation of the other.
"""

import operator
import re
from fractions import Fraction
from functools import partial

from asp_playgol.primitives.numbers import DEFAULT_NUMBER_STYLE, parse_number_constant
from asp_playgol.primitives.text import TextState
from asp_playgol.primitives.values.definition import ConstantKind, Trait, define_test
from asp_playgol.primitives.values.inverses.conditions import (
    invert_comparison,
    invert_equality,
    invert_has_word,
    invert_lacks_word,
    invert_parity,
    invert_substring_test,
)
from asp_playgol.primitives.values.reading import read_number
from asp_playgol.primitives.values.state import get_register_number
from asp_playgol.primitives.values.tokens import WORD_REGEX

_define_comparison = partial(
    define_test,
    constant_kind=ConstantKind.NUMBER,
    takes_operands=True,
    traits={Trait.COMPARES_NUMBER, Trait.STORES_NUMBER},
)


def _compute_difference(state: TextState, constant: str) -> Fraction | None:
    """Return the number in the register minus `constant`. If the register is empty, use the next number instead."""
    loaded_state = state if state[2] else read_number(state, DEFAULT_NUMBER_STYLE)
    number = get_register_number(loaded_state) if loaded_state else None
    subtrahend = parse_number_constant(constant)
    return None if number is None or subtrahend is None else number - subtrahend


def _compute_remainder(state: TextState, constant: str) -> Fraction | None:
    difference, divisor = _compute_difference(state, constant), parse_number_constant(constant)
    return None if difference is None or not divisor else difference % divisor


def is_below(state: TextState, constant: str) -> bool:
    return (difference := _compute_difference(state, constant)) is not None and difference < 0


IS_BELOW = _define_comparison(
    "is_below",
    is_below,
    inverse=partial(invert_comparison, operator.lt),
    phrase="the number is below {}".format,
    contrary="is_at_least",
    prolog="is_below(A,Constant) :- value_difference(A,Constant,X), X < 0.",
)


def is_at_most(state: TextState, constant: str) -> bool:
    return (difference := _compute_difference(state, constant)) is not None and difference <= 0


IS_AT_MOST = _define_comparison(
    "is_at_most",
    is_at_most,
    inverse=partial(invert_comparison, operator.le),
    phrase="the number is at most {}".format,
    contrary="is_above",
    prolog="is_at_most(A,Constant) :- value_difference(A,Constant,X), X =< 0.",
)


def is_above(state: TextState, constant: str) -> bool:
    return (difference := _compute_difference(state, constant)) is not None and difference > 0


IS_ABOVE = _define_comparison(
    "is_above",
    is_above,
    inverse=partial(invert_comparison, operator.gt),
    phrase="the number is above {}".format,
    prolog="is_above(A,Constant) :- value_difference(A,Constant,X), X > 0.",
)


def is_at_least(state: TextState, constant: str) -> bool:
    return (difference := _compute_difference(state, constant)) is not None and difference >= 0


IS_AT_LEAST = _define_comparison(
    "is_at_least",
    is_at_least,
    inverse=partial(invert_comparison, operator.ge),
    phrase="the number is at least {}".format,
    prolog="is_at_least(A,Constant) :- value_difference(A,Constant,X), X >= 0.",
)


def is_equal_to(state: TextState, constant: str) -> bool:
    return _compute_difference(state, constant) == 0


IS_EQUAL_TO = _define_comparison(
    "is_equal_to",
    is_equal_to,
    inverse=invert_equality,
    phrase="the number is {}".format,
    contrary="is_unequal_to",
    prolog="is_equal_to(A,Constant) :- value_difference(A,Constant,X), X =:= 0.",
)


def is_unequal_to(state: TextState, constant: str) -> bool:
    return bool(_compute_difference(state, constant))


IS_UNEQUAL_TO = _define_comparison(
    "is_unequal_to",
    is_unequal_to,
    inverse=invert_equality,
    phrase="the number is not {}".format,
    prolog=r"is_unequal_to(A,Constant) :- value_difference(A,Constant,X), X =\= 0.",
)


def is_multiple_of(state: TextState, constant: str) -> bool:
    return _compute_remainder(state, constant) == 0


IS_MULTIPLE_OF = _define_comparison(
    "is_multiple_of",
    is_multiple_of,
    inverse=invert_parity,
    phrase="the number is a multiple of {}".format,
    contrary="is_no_multiple_of",
    prolog="is_multiple_of(A,Constant) :- value_remainder(A,Constant,X), X =:= 0.",
)


def is_no_multiple_of(state: TextState, constant: str) -> bool:
    return bool(_compute_remainder(state, constant))


IS_NO_MULTIPLE_OF = _define_comparison(
    "is_no_multiple_of",
    is_no_multiple_of,
    inverse=invert_parity,
    phrase="the number is no multiple of {}".format,
    prolog=r"is_no_multiple_of(A,Constant) :- value_remainder(A,Constant,X), X =\= 0.",
)


def has_word(state: TextState, word: str) -> bool:
    return word in re.findall(WORD_REGEX, state[0][state[1] :].lower())


HAS_WORD = define_test(
    "has_word",
    has_word,
    constant_kind=ConstantKind.WORD,
    inverse=invert_has_word,
    negation_inverse=invert_lacks_word,
    phrase="the word {} is still to come",
    negation="lacks_word",
    negation_phrase="the word {} is not to come",
    prolog="""
        has_word(s(_,In,_,_),Word) :-
            string_chars(Text,In), string_lower(Text,Lower), value_pattern(word,Pattern),
            value_matches(Pattern,Lower,0,Matches), memberchk(m(_,_,Word,_),Matches).
    """,
    traits={Trait.TESTS_WORD, Trait.STORES_TEXT},
)


def has_text(state: TextState, substring: str) -> bool:
    return state[0].find(substring, state[1]) >= 0


HAS_TEXT = define_test(
    "has_text",
    has_text,
    constant_kind=ConstantKind.SUBSTRING,
    inverse=invert_substring_test,
    negation_inverse=invert_substring_test,
    phrase="{} is still to come",
    negation="lacks_text",
    negation_phrase="no {} is to come",
    prolog="has_text(s(_,In,_,_),Text) :- atom_chars(Rest,In), once(sub_atom(Rest,_,_,_,Text)).",
    traits={Trait.TESTS_SUBSTRING, Trait.STORES_TEXT},
)
