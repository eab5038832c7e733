"""The record that defines a primitive, and the conversion of such records into the arguments of a `Domain`."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from textwrap import dedent
from typing import Any, NamedTuple

from asp_playgol.domain import Not, Phrase
from asp_playgol.domain.deduction import Inverse
from asp_playgol.errors import InputError
from asp_playgol.logic.clauses import format_term


class PrologHelpers(NamedTuple):
    """The Prolog predicates that the clauses of several primitives share."""

    read_source: Callable[[], str]
    is_optional: bool = False
    """Whether an export omits them, and the clauses of their primitives, if the program calls none of those."""


class Operand(NamedTuple):
    """A function of the state whose value a primitive receives in place of a constant. See docs/arguments.md."""

    name: str
    function: Callable[..., Any]
    """It takes the state and the values of its arguments, and returns None where it is undefined."""
    phrase: Phrase
    prolog: str
    """The clauses of `operand/3`, which the domain's `evaluate_operand/3` calls."""


@dataclass(frozen=True, eq=False)
class Primitive:
    """A step or a test with all that the search, `fill` and the exports know about it. See docs/primitives.md.

    It is a record beside `function` and not a decorator, since the compiler inlines only undecorated functions.
    """

    name: str
    """The predicate name, which saved programs store."""
    function: Callable[..., Any]
    _: KW_ONLY
    is_test: bool = False
    constant_kind: str | None = None
    """The kind of constant that `function` takes after the state, or None if it takes none."""
    takes_operands: bool = False
    """Whether its Prolog clauses accept an `Operand` term as the constant."""
    cost: int | None = None
    """None is the default cost of a step or test."""
    inverse: Inverse | None = None
    """Yields the constants with which `function` can meet a specification. See docs/deduction.md."""
    phrase: Phrase | None = None
    negation: str | None = None
    """The name of the test that holds exactly where this test fails."""
    negation_phrase: Phrase | None = None
    negation_inverse: Inverse | None = None
    contrary: str | None = None
    """The name of a test, other than the negation, that never holds together with this one for one constant."""
    prolog: str = ""
    """The clauses that define the predicate for the Prolog export. Common indentation is removed."""
    prolog_helpers: PrologHelpers | None = None
    traits: Collection[str] = ()
    """Properties by which an application selects primitives, so that it need not list their names."""

    def __post_init__(self) -> None:
        if not self.is_test and (self.negation or self.contrary):
            raise InputError(f"the primitive {self.name} has a `negation` or `contrary`, so it needs is_test=True")

    def derive_negation(self) -> Primitive:
        """Return the test named by `negation`, which has the same cost, constant kind and traits as this one."""
        if self.negation is None:
            raise InputError(f"the primitive {self.name} has no `negation`")
        arguments = "A,Constant" if self.constant_kind else "A"
        clause = f"{format_term(self.negation)}({arguments}) :- \\+ {format_term(self.name)}({arguments})."
        return Primitive(
            self.negation,
            Not(self.function),
            is_test=True,
            constant_kind=self.constant_kind,
            cost=self.cost,
            inverse=self.negation_inverse,
            phrase=self.negation_phrase,
            prolog=clause if self.prolog else "",
            prolog_helpers=self.prolog_helpers,
            traits=self.traits,
        )


def add_negations(primitives: Sequence[Primitive]) -> tuple[Primitive, ...]:
    """Return `primitives` with the negation of each test directly after it, unless it is already listed."""
    listed_names = {primitive.name for primitive in primitives}
    completed = []
    for primitive in primitives:
        completed.append(primitive)
        if primitive.negation and primitive.negation not in listed_names:
            completed.append(primitive.derive_negation())
    return tuple(completed)


def select_names(
    primitives: Iterable[Primitive], *, trait: str | None = None, constant_kind: str | None = None
) -> tuple[str, ...]:
    """Return the names of the `primitives` that have `trait` and `constant_kind`, in order. None matches all."""
    return tuple(
        primitive.name
        for primitive in primitives
        if (trait is None or trait in primitive.traits) and constant_kind in (None, primitive.constant_kind)
    )


def build_domain_arguments(
    primitives: Sequence[Primitive],
    *,
    phrases: Mapping[str, Phrase] | None = None,
    inverses: Mapping[str, Inverse] | None = None,
    operands: Sequence[Operand] = (),
) -> dict[str, Any]:
    """Return the arguments of a `Domain` that describe `primitives` and `operands`, such as `steps` and `prolog`.

    Steps and tests keep the order of `primitives`, which breaks ties in the search. `phrases` adds English for loops
    and sequences, and `inverses` adds to or replaces those of `primitives`.
    """
    primitives = add_negations(primitives)
    name_counts = Counter(primitive.name for primitive in primitives)
    if duplicates := [name for name, count in name_counts.items() if count > 1]:
        raise InputError(f"several primitives have the same name: {', '.join(duplicates)}")
    own_phrases = {primitive.name: primitive.phrase for primitive in primitives if primitive.phrase is not None}
    own_inverses = {primitive.name: primitive.inverse for primitive in primitives if primitive.inverse}
    return {
        "steps": {primitive.name: primitive.function for primitive in primitives if not primitive.is_test},
        "tests": {primitive.name: primitive.function for primitive in primitives if primitive.is_test},
        "curried": {primitive.name for primitive in primitives if primitive.constant_kind},
        "costs": {primitive.name: primitive.cost for primitive in primitives if primitive.cost is not None},
        "inverses": {**own_inverses, **(inverses or {})},
        "phrases": {**own_phrases, **{operand.name: operand.phrase for operand in operands}, **(phrases or {})},
        "operands": {operand.name: operand.function for operand in operands},
        "contraries": [
            (primitive.name, primitive.contrary) for primitive in primitives if primitive.contrary in name_counts
        ],
        "prolog": _build_prolog_source(primitives) + _build_operand_section(operands),
    }


def _build_prolog_source(primitives: Sequence[Primitive]) -> str:
    """Return the clauses of `primitives`, grouped by their helpers.

    Optional groups come last, since a `% Only for:` section extends to the next one or to the end of the source.
    """
    groups: dict[PrologHelpers | None, list[Primitive]] = {}
    for primitive in primitives:
        if primitive.prolog:
            groups.setdefault(primitive.prolog_helpers, []).append(primitive)
    required_sections, optional_sections = [], []
    for helpers, members in groups.items():
        section = "".join(map(_format_clauses, members))
        if helpers:
            section = f"{helpers.read_source()}\n{section}"
        if helpers and helpers.is_optional:
            optional_sections.append(f"% Only for: {' '.join(select_names(members))}\n{section}")
        else:
            required_sections.append(section)
    return "\n".join([*required_sections, *optional_sections])


def _format_clauses(primitive: Primitive) -> str:
    """Return the clauses of `primitive`, after one that evaluates an operand if it takes them."""
    call = f"{format_term(primitive.name)}({'A' if primitive.is_test else 'A,B'}"
    operand_clause = f"{call},K) :- compound(K), !, evaluate_operand(K,A,Value), {call},Value).\n"
    return f"{operand_clause if primitive.takes_operands else ''}{dedent(primitive.prolog).strip()}\n"


def _build_operand_section(operands: Sequence[Operand]) -> str:
    clauses = "".join(f"{dedent(operand.prolog).strip()}\n" for operand in operands)
    return clauses and f"\n% Only for: {' '.join(operand.name for operand in operands)}\n{clauses}"
