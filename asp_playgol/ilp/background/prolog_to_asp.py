"""Translates Prolog clauses to ASP rules, where clingo is certain to derive the same atoms as SWI-Prolog.

A clause is translated only if, read from left to right, its body binds each variable before a goal tests it or
computes with it, and binds every variable of its head. Its answers then do not depend on which arguments a caller
binds, so they form a table. Each arithmetic goal also gets a rule that derives `UNDEFINED` if Prolog would reach
the goal with anything but 32-bit integers, or would raise an error. The tables are valid only without that atom.
One difference remains: if a caller passes a non-integer to an output of between/3 or succ/2, the call is false,
where Prolog raises a type error.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple, Self

from asp_playgol.errors import quote_value
from asp_playgol.ilp.database import Constant, GroundTuple, Signature
from asp_playgol.logic import terms
from asp_playgol.logic.clauses import PLAIN_ATOM, Variable, Verbatim
from asp_playgol.logic.parser import Statement
from asp_playgol.logic.terms import Compound, ParsedTerm
from asp_playgol.solver.asp_program import quote_asp_string
from asp_playgol.solver.user_rules import MAX_ASP_INTEGER

UNDEFINED = "_undefined"
"""The predicate whose argument is the index of a rule that clingo cannot evaluate."""
_TERM_COMPARISONS = {"=": "=", "==": "=", "\\=": "!=", "\\==": "!=", "dif": "!="}
_TERM_COMPARISONS |= {"@<": "<", "@>": ">", "@=<": "<=", "@>=": ">="}
_NUMBER_COMPARISONS = {"=:=": "=", "=\\=": "!=", "<": "<", ">": ">", "=<": "<=", ">=": ">="}
_NATURAL = Verbatim("natural")  # a functor that no source text can produce
# The external function of prolog_arithmetic.py for each evaluable functor.
_FUNCTIONS = {("+", 2): "add", ("-", 2): "subtract", ("*", 2): "multiply", ("-", 1): "negate", ("abs", 1): "abs"}
_FUNCTIONS |= {("//", 2): "divide", ("rem", 2): "rem", ("mod", 2): "mod", (_NATURAL, 1): "natural"}
_ANONYMOUS = Variable("_")
_MAX_BRANCHES = 1000
_VERBATIM_PREFIX = "\x01"  # marks an ASP string that stands for a Verbatim constant, such as a list


class NotDatalogError(Exception):
    """A background cannot be evaluated bottom-up. The message gives the location and the cause."""

    @classmethod
    def from_statement(cls, statement: Statement) -> Self:
        return cls(f"{statement.source_location}: {quote_value(statement.text, 300)} is not Datalog.")


def encode_predicate_name(name: str) -> str:
    """Return `name` if clingo accepts it as a predicate name, and otherwise a hexadecimal encoding of it."""
    return name if PLAIN_ATOM.fullmatch(name) and name != "not" else f"_x{name.encode().hex()}"


def encode_facts(file: str, name: str, rows: Collection[GroundTuple], *, uses_term_order: bool) -> str:
    """Return the facts `rows` of the predicate `name` as one pooled ASP statement.

    Raise NotDatalogError for a constant that clingo cannot represent or, if `uses_term_order`, orders differently.
    """
    encoded = {constant: _encode_constant(constant) for row in rows for constant in row}
    for constant, text in encoded.items():
        if not text or (uses_term_order and isinstance(constant, Verbatim)):
            raise NotDatalogError(f"{file}: its rules compute with {quote_value(constant)}.")
    pool = ";".join([",".join([encoded[constant] for constant in row]) for row in rows])
    return f"{encode_predicate_name(name)}({pool})."


def decode_row(row: GroundTuple) -> GroundTuple:
    """Return the Prolog constants for the arguments `row` of an atom that clingo derived."""
    return tuple(
        [Verbatim(value[1:]) if isinstance(value, str) and value[:1] == _VERBATIM_PREFIX else value for value in row]
    )


def _encode_constant(constant: Constant) -> str:
    """Return the ASP term for `constant`, or the empty string if clingo cannot represent it.

    Every atom becomes an ASP string, so that atoms compare as they do in Prolog.
    """
    if isinstance(constant, int):
        return str(constant) if abs(constant) < MAX_ASP_INTEGER else ""
    if "\0" in constant or _VERBATIM_PREFIX in constant:
        return ""
    return quote_asp_string(_VERBATIM_PREFIX + constant if isinstance(constant, Verbatim) else constant)


def _is_bound(term: ParsedTerm, bound_variables: Collection[Variable]) -> bool:
    return all(variable in bound_variables for variable in terms.iter_variables(term))


def _binds_variables(goal: ParsedTerm, bound_variables: Collection[Variable]) -> bool:
    """Return whether all variables of `goal` are bound after it succeeds, given the `bound_variables` before it."""
    if not isinstance(goal, Compound) or goal.name not in ("=", "dif"):
        return True
    return goal.name == "=" and any(_is_bound(arg, bound_variables) for arg in goal.args)


def _require_natural(expression: ParsedTerm) -> Compound:
    """Return an expression that equals `expression`, and is undefined if that is negative."""
    return Compound(_NATURAL, (expression,))


class _Branch(NamedTuple):
    """One path through the disjunctions of a body, up to some goal."""

    literals: tuple[str, ...] = ()
    bound_variables: frozenset[Variable] = frozenset()

    def add_literals(self, literals: Iterable[str], new_variables: Iterable[Variable] = ()) -> _Branch:
        """Return this branch followed by `literals`, which bind `new_variables`."""
        return _Branch((*self.literals, *literals), self.bound_variables.union(new_variables) - {_ANONYMOUS})


class ClauseTranslation:
    """The ASP rules for one Prolog clause. The constructor raises NotDatalogError if there is no equivalent."""

    def __init__(
        self,
        statement: Statement,
        head: Compound,
        body: ParsedTerm,
        defined_predicates: Collection[Signature],
        rule_index: int,
    ) -> None:
        self._statement = statement
        self._defined_predicates = defined_predicates
        self._rule_index = rule_index
        self._occurrence_counts = Counter(terms.iter_variables(statement.tree))
        self._check_rules: dict[str, None] = {}
        self.callees: set[Signature] = set()
        """The background predicates that the body calls."""
        self.uses_term_order = False
        """Whether the clause compares constants in the standard order of terms."""
        self.has_verbatim = False
        """Whether the clause has a constant that clingo orders differently, such as a string."""
        try:
            branches = self._extend_branch(_Branch(), body, is_negated=False)
        except RecursionError:
            raise NotDatalogError.from_statement(statement) from None
        self._require_datalog(all(_is_bound(head, branch.bound_variables) for branch in branches))
        rules = [f"{self._encode_atom(head)} :- {'; '.join(branch.literals)}." for branch in branches]
        self.text = " ".join([*rules, *self._check_rules])
        """One rule for each branch of the body, followed by the rules for `UNDEFINED`."""

    def _extend_branch(self, prefix: _Branch, goal: ParsedTerm, *, is_negated: bool) -> list[_Branch]:
        """Return each extension of `prefix` by `goal`, in Prolog's order. `is_negated` is true inside a negation."""
        match goal:
            case Compound(",", (left, right)):
                branches = []
                for left_branch in self._extend_branch(prefix, left, is_negated=is_negated):
                    branches += self._extend_branch(left_branch, right, is_negated=is_negated)
                    self._require_datalog(len(branches) <= _MAX_BRANCHES)
                return branches
            case Compound(";" | "|", (left, right)):
                left_branches = self._extend_branch(prefix, left, is_negated=is_negated)
                return left_branches + self._extend_branch(prefix, right, is_negated=is_negated)
            case Compound("\\+" | "not", (negated_goal,)):
                return [prefix.add_literals(self._encode_negation(prefix, negated_goal, is_nested=is_negated))]
        new_variables = terms.iter_variables(goal) if _binds_variables(goal, prefix.bound_variables) else ()
        return [prefix.add_literals([self._encode_goal(prefix, goal)], new_variables)]

    def _encode_negation(self, prefix: _Branch, goal: ParsedTerm, *, is_nested: bool) -> list[str]:
        """Return literals that hold if `goal` fails after `prefix`. `is_nested` is true inside another negation."""
        inner_counts = Counter(terms.iter_variables(goal))
        del inner_counts[_ANONYMOUS]
        for variable, inner_count in inner_counts.items():
            is_local = self._occurrence_counts[variable] == inner_count  # it occurs only under the negation
            self._require_datalog(is_local or variable in prefix.bound_variables)
        branches = self._extend_branch(prefix, goal, is_negated=True)
        conjunctions = [branch.literals[len(prefix.literals) :] for branch in branches]
        if not is_nested:
            return [f"#false : {', '.join(literals)}" for literals in conjunctions]
        # Conditional literals do not nest, so each branch must be one positive literal without local variables.
        self._require_datalog(inner_counts.keys() <= prefix.bound_variables)
        self._require_datalog(all(len(literals) == 1 for literals in conjunctions))
        self._require_datalog(not any(literal.startswith("not ") for (literal,) in conjunctions))
        return [f"not {literal}" for (literal,) in conjunctions]

    def _encode_goal(self, prefix: _Branch, goal: ParsedTerm) -> str:
        """Return the ASP literal for `goal`, a call to a background or built-in predicate that follows `prefix`."""
        call = Compound(goal, ()) if isinstance(goal, str) else goal
        if isinstance(call, Compound) and (call.name, len(call.args)) in self._defined_predicates:
            self.callees.add((call.name, len(call.args)))
            return self._encode_atom(call)
        bound_variables = prefix.bound_variables

        def encode_checked(expression: ParsedTerm) -> str:
            """Return the ASP term for `expression`, and add the rule that detects a non-integer value of it."""
            self._require_datalog(_is_bound(expression, bound_variables))
            text = self._encode_expression(expression)
            if not isinstance(expression, int):
                body = "; ".join([*prefix.literals, f'{text} >= ""'])  # in clingo, integers precede all strings
                self._check_rules[f"{UNDEFINED}({self._rule_index}) :- {body}."] = None
            return text

        match call:
            case Compound("true" | "fail" | "false" as name, ()):
                return "#true" if name == "true" else "#false"
            case Compound(name, (left, right)) if name in _TERM_COMPARISONS:
                self._require_datalog(name in ("=", "dif") or _is_bound(call, bound_variables))
                self.uses_term_order |= name.startswith("@")
                return f"{self._encode_term(left)} {_TERM_COMPARISONS[name]} {self._encode_term(right)}"
            case Compound(name, (left, right)) if name in _NUMBER_COMPARISONS:
                return f"{encode_checked(left)} {_NUMBER_COMPARISONS[name]} {encode_checked(right)}"
            case Compound("is", (left, right)):
                return f"{self._encode_term(left)} = @generate({encode_checked(right)})"
            case Compound("succ", (Variable() | int() as left, Variable() | int() as right)):
                if not _is_bound(left, bound_variables):
                    predecessor = f"@subtract({encode_checked(_require_natural(right))},1)"
                    return f"0 <= {self._encode_term(left)} = @generate({predecessor})"
                if _is_bound(right, bound_variables):
                    encode_checked(_require_natural(right))
                successor = encode_checked(Compound("+", (_require_natural(left), 1)))
                return f"{self._encode_term(right)} = @generate({successor})"
            case Compound("between", (low, high, value)) if all(isinstance(arg, Variable | int) for arg in call.args):
                if _is_bound(value, bound_variables):
                    return f"{encode_checked(low)} <= {encode_checked(value)} <= {encode_checked(high)}"
                return f"{self._encode_term(value)} = @generate({encode_checked(low)},{encode_checked(high)})"
        raise NotDatalogError.from_statement(self._statement)

    def _encode_atom(self, atom: Compound) -> str:
        return f"{encode_predicate_name(atom.name)}({','.join(map(self._encode_term, atom.args))})"

    def _encode_term(self, term: ParsedTerm) -> str:
        """Return the ASP term for `term`, which must be a variable or a constant other than a float."""
        if isinstance(term, Variable):
            if term.name == "_":
                return "_"
            return f"V_{term.name}" if term.name.isascii() else f"V{term.name.encode().hex()}"
        text = "" if isinstance(term, Compound) or terms.to_number(term) not in (None, term) else _encode_constant(term)
        self._require_datalog(bool(text))
        self.has_verbatim |= isinstance(term, Verbatim)
        return text

    def _encode_expression(self, expression: ParsedTerm) -> str:
        """Return the arithmetic `expression` as nested calls of external functions."""
        self._require_datalog(not isinstance(expression, str))
        if not isinstance(expression, Compound):
            return self._encode_term(expression)
        functor = expression.name, len(expression.args)
        self._require_datalog(functor in _FUNCTIONS)
        return f"@{_FUNCTIONS[functor]}({','.join(map(self._encode_expression, expression.args))})"

    def _require_datalog(self, condition: bool) -> None:
        """Raise NotDatalogError for this clause unless `condition` holds."""
        if not condition:
            raise NotDatalogError.from_statement(self._statement)
