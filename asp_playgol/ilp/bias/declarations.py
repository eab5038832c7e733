"""The language bias that a bias.pl declares, and the defaults without one."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from asp_playgol import limits
from asp_playgol.errors import InputError
from asp_playgol.ilp.database import Signature, format_indicator
from asp_playgol.solver.user_rules import SourceFragment, locate_error
lazy from asp_playgol.solver.clingo_solver import AspRejectedError, ground_facts, index_predicates

EXTENSIONS = frozenset(("constants", "thresholds", "negation"))
"""The kinds of literal beyond Popper's default language."""
_DECLARATIONS = {"head_pred": 2, "body_pred": 2, "type": 2, "direction": 2, "max_vars": 1, "max_body": 1}
_DECLARATIONS |= {"max_clauses": 1, "enable_recursion": 0, "enable_pi": 0, "non_datalog": 0}
_DECLARATIONS |= {f"enable_{name}": 0 for name in sorted(EXTENSIONS)}
_DECLARATIONS |= {"magic_value": 2, "magic_value_type": 1, "magic_type": 1, "magic_value_all": 0, "numerical_pred": 2}
_DECLARATIONS |= {"unique_type": 1}
_EXTENSION_BY_DECLARATION = {f"enable_{name}": name for name in EXTENSIONS} | {"numerical_pred": "thresholds"}
_EXTENSION_BY_DECLARATION |= {name: "constants" for name in _DECLARATIONS if name.startswith("magic")}
_POPPER_DEFAULT_MAX_VARS = 6
DEFAULT_BODY_VARIABLES = 5
_CLAUSE_PREDICATES = {"clause": 1, "head_literal": 4, "body_literal": 4, "body_size": 2, "head_var": 2, "body_var": 2}
_CLAUSE_PREDICATES |= {"clause_var": 2, "var_type": 3, "var_member": 2, "var_pos": 3, "vars": 2, "var": 1}
_CLAUSE_PREDICATES |= {"recursive_clause": 3, "base_clause": 3, "recursive": 0, "invented": 2, "type_pos": 3}
"""The arity of each predicate that bias.lp defines for the constraints of a bias."""
_OPTIONAL_PREDICATES = {(name, arity) for name, arity in _DECLARATIONS.items() if not name.startswith("max_")}
_OPTIONAL_PREDICATES |= {("bad_body", 2), ("bad_body", 3)}
"""A rule may call these although the file does not define them."""
_UNSUPPORTED_DECLARATIONS = {("custom_max_size", 1), ("direction_", 3), ("sym_ban", 3)}
"""Popper's encodings read these, and bias.lp does not."""


@dataclass(frozen=True)
class Bias:
    """The declarations that bound the hypothesis space. The defaults apply if there is no bias file."""

    head_predicates: Sequence[Signature] = ()
    body_predicates: Sequence[Signature] = ()
    """If there are none, every background predicate may be called."""
    types: Mapping[Signature, tuple[str, ...]] = field(default_factory=dict)
    inputs: Mapping[Signature, tuple[bool, ...]] = field(default_factory=dict)
    """For each argument of a predicate, whether its direction is `in`."""
    max_vars: int | None = None
    max_body: int = 10
    declared_max_vars: int = limits.MAX_VARIABLES
    declared_max_body: int = limits.MAX_CLAUSES
    """The limits that the file sets. Clauses of determinate literals may exceed the defaults of the other two."""
    max_clauses: int = limits.MAX_CLAUSES
    """As in Popper, it bounds only programs with recursion or predicate invention."""
    allows_recursion: bool = True
    allows_invention: bool = True
    extensions: frozenset[str] = EXTENSIONS
    """The extensions that every stage may use. The others are tried only if no program fits without them."""
    requires_datalog: bool = True
    """Whether each head variable must occur in the body."""
    rules: str = ""
    """The text of the file if it may constrain clauses, and otherwise empty."""
    target_name: str = ""
    """The file's name for the target of the current task."""
    unique_types: frozenset[str] = frozenset()
    """If the head has a variable of such a type, the clause has no other variable of that type."""

    def bind_target(self, declared_name: str, predicate: str) -> Bias:
        """Return the bias for the head predicate `declared_name`, which is called `predicate` in learned clauses."""
        types = {(predicate, arity): value for (name, arity), value in self.types.items() if name == declared_name}
        inputs = {(predicate, arity): value for (name, arity), value in self.inputs.items() if name == declared_name}
        return replace(self, types={**self.types, **types}, inputs={**self.inputs, **inputs}, target_name=declared_name)


def read_bias(source: SourceFragment) -> Bias:
    """Return the bias that `source` declares. Call it in a worker: it grounds the file, which may not terminate."""
    try:
        facts = ground_facts(source.text, _DECLARATIONS)
        _check_predicates(source)
    except AspRejectedError as error:
        raise locate_error(str(error), [source]) from None

    def parse_integer(declaration: str, value: int | str, minimum: int, maximum: int) -> int:
        if not isinstance(value, int) or not minimum <= value <= maximum:
            raise InputError(
                f"{source.file}: {declaration}: expected an integer from {minimum} to {maximum}, found {value}"
            )
        return value

    def parse_bound(declaration: str, default: int, maximum: int) -> int:
        """Return the smallest value of the `max_` setting `declaration`, or `default` if it is absent."""
        return min([parse_integer(declaration, value, 1, maximum) for (value,) in facts[declaration]], default=default)

    def parse_signatures(declaration: str) -> list[Signature]:
        return [
            (str(name), parse_integer(declaration, arity, 0, limits.MAX_VARIABLES))
            for name, arity in facts[declaration]
        ]

    def parse_tuples(declaration: str) -> dict[Signature, tuple[str, ...]]:
        """Return the tuple, such as (in,out), that `declaration` gives each predicate."""
        tuples = {}
        for name, text in facts[declaration]:
            items = tuple(filter(None, str(text).strip("()").split(",")))
            tuples[str(name), len(items)] = items
        return tuples

    head_predicates = parse_signatures("head_pred")
    body_predicates = parse_signatures("body_pred")
    if not head_predicates:
        raise InputError(f"{source.file}: expected a line such as head_pred(grandparent,2).")
    directions = parse_tuples("direction")
    _check_directions(source, directions, [*head_predicates, *body_predicates])
    default_max_vars = max(_POPPER_DEFAULT_MAX_VARS, *(arity + 1 for _, arity in head_predicates))
    extensions = frozenset(extension for name, extension in _EXTENSION_BY_DECLARATION.items() if facts[name])
    if "constants" in extensions:  # each constant takes up a variable during the search
        max_head_arity = max(arity for _, arity in head_predicates)
        default_max_vars = max(default_max_vars, min(max_head_arity + DEFAULT_BODY_VARIABLES, limits.MAX_VARIABLES))
    return Bias(
        head_predicates=head_predicates,
        body_predicates=[signature for signature in body_predicates if signature not in head_predicates],
        types=parse_tuples("type"),
        inputs={signature: tuple(item == "in" for item in items) for signature, items in directions.items()},
        max_vars=parse_bound("max_vars", default_max_vars, limits.MAX_VARIABLES),
        max_body=parse_bound("max_body", Bias.max_body, limits.MAX_CLAUSES),
        declared_max_vars=parse_bound("max_vars", Bias.declared_max_vars, limits.MAX_VARIABLES),
        declared_max_body=parse_bound("max_body", Bias.declared_max_body, limits.MAX_CLAUSES),
        max_clauses=parse_bound("max_clauses", Bias.max_clauses, limits.MAX_CLAUSES),
        allows_recursion=bool(facts["enable_recursion"]),
        allows_invention=bool(facts["enable_pi"]),
        extensions=extensions,
        requires_datalog=not facts["non_datalog"],
        rules=source.text if re.search(":-|bad_body|enable_pi", source.text) else "",
        unique_types=frozenset(str(name) for (name,) in facts["unique_type"]),
    )


def _check_predicates(source: SourceFragment) -> None:
    """Raise InputError for a rule that would have no effect, because nothing defines or reads its predicate."""
    definition_lines, call_lines = index_predicates(source.text)
    available_predicates = {*definition_lines, *_OPTIONAL_PREDICATES, *_CLAUSE_PREDICATES.items()}
    for (name, arity), line in call_lines.items():
        if (name, arity) not in available_predicates:
            supported = ", ".join(map(format_indicator, _CLAUSE_PREDICATES.items()))
            raise InputError(
                f"{source.file}, line {line}: {name}/{arity} is neither defined in this file nor supported, so this "
                f"rule cannot be enforced. Rules may call {supported}. To bound a whole program, use max_body, "
                "build.max_clauses or build.constraints."
            )
    for (name, arity), line in definition_lines.items():
        if (name, arity) in _UNSUPPORTED_DECLARATIONS:
            raise InputError(f"{source.file}, line {line}: Popper's {name}/{arity} is not supported. Remove it.")


def _check_directions(
    source: SourceFragment, directions: Mapping[Signature, tuple[str, ...]], predicates: Sequence[Signature]
) -> None:
    """Raise InputError for a direction other than `in` or `out`, or a tuple that matches no arity in `predicates`."""
    for (name, length), items in directions.items():
        arities = [arity for declared_name, arity in predicates if declared_name == name]
        if not set(items) <= {"in", "out"}:
            expected = "in or out"
        elif arities and length not in arities:
            expected = f"as many as its arity, {' or '.join(map(str, arities))}"
        else:
            continue
        match = re.search(rf"\bdirection\([^.]*?\b{re.escape(name)}\b", source.text)
        location = f", line {source.text.count('\n', 0, match.start()) + 1}" if match else ""
        raise InputError(
            f"{source.file}{location}: direction of {name}: expected {expected}, found ({','.join(items)})"
        )
