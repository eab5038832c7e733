"""Constructors with the arguments that all list primitives share."""

from functools import partial
from pathlib import Path

from asp_playgol.primitives.definition import Primitive, PrologHelpers

_PROLOG_HELPERS = PrologHelpers(partial(Path(__file__).with_name("helpers.pl").read_text, "utf-8"))
define_step = partial(Primitive, prolog_helpers=_PROLOG_HELPERS)
define_test = partial(Primitive, is_test=True, prolog_helpers=_PROLOG_HELPERS)
