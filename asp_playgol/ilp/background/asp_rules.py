"""Selects the statements of an ASP background that given predicates depend on, and evaluates them with clingo."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from asp_playgol.errors import InputError
from asp_playgol.ilp.background.grounding import group_atoms
from asp_playgol.ilp.database import FactTables, GroundBackground, GroundTuple, Signature
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.user_rules import ASP_STRING_PATTERN, SourceFragment, locate_error
lazy from asp_playgol.solver.checked_arithmetic import CheckedArithmetic
lazy from asp_playgol.solver.clingo_solver import AspRejectedError, check_program, solve_user_program

_NAME_PARENTHESIS_OR_NECK = re.compile(rf"{ASP_STRING_PATTERN}|(?<![\w'#])([_']*[a-z][\w']*)|([()])|(:-|:~)")
_NAME = re.compile(r"(?<![\w'])[_']*[a-z][\w']*")


def format_facts(name: str, rows: Iterable[GroundTuple], file: str) -> SourceFragment:
    """Return the facts `rows` of the predicate `name` as one pooled statement, located in `file`."""
    return SourceFragment(f"{name}({';'.join([','.join(map(str, row)) for row in rows])}).", file)


@dataclass(frozen=True)
class AspRules:
    """The statements of an ASP background that clingo must ground. It implements `BackgroundRules`."""

    file: str
    statements: Sequence[SourceFragment]

    def has_rules(self, signature: Signature) -> bool:
        """Return False: the derived table of a selected predicate replaces its facts, and no other is called."""
        return False

    def select_rules(self, selectors: Collection[str] | None, facts: FactTables) -> _AspRuleSelection:
        root_names = None if selectors is None else {selector.partition("/")[0].lstrip("-") for selector in selectors}
        return _AspRuleSelection(self, _select_mentioned_facts(facts, self.statements), root_names)


@dataclass(frozen=True)
class _AspRuleSelection:
    """Implements `RuleSelection` for ASP."""

    rules: AspRules
    facts: FactTables
    root_names: Collection[str] | None
    """The names of the selected predicates. None selects all."""

    def evaluate_rules(self, library_predicates: tuple[Signature, ...], budget: Budget) -> GroundBackground:
        """Return the atoms of the unique answer set. Raise InputError if there is none, or more than one.

        By the splitting theorem, unreachable statements can only eliminate answer sets of the reachable ones. They are
        therefore evaluated only if those have several.
        """
        statements = self.rules.statements
        has_weak_constraints = any(statement.text.startswith(":~") for statement in statements)
        if self.root_names is not None and not has_weak_constraints:
            statements = _find_reachable_statements(statements, self.root_names)
        is_partial = len(statements) < len(self.rules.statements)
        answer_sets = self._solve_statements(statements)
        if len(answer_sets) > 1 and is_partial:
            answer_sets = self._solve_statements(self.rules.statements)
        if len(answer_sets) != 1:
            cause = "several answer sets" if answer_sets else "no answer set"
            raise InputError(
                f"{self.rules.file}: the background has {cause}; expected exactly one. "
                "Remove choice rules, violated constraints and recursion through negation."
            )
        return GroundBackground(group_atoms(answer_sets[0]))

    def _solve_statements(self, statements: Sequence[SourceFragment]) -> list[list[tuple[str, GroundTuple]]]:
        """Return up to two answer sets of `statements` and the facts that they mention."""
        arithmetic = CheckedArithmetic()
        facts = _select_mentioned_facts(self.facts, statements)
        fragments = self.rules.statements  # always the text that clingo has last seen, for `locate_error`
        try:
            check_program("\n".join(fragment.text for fragment in fragments))
            fragments = [arithmetic.rewrite_statement(statement) for statement in statements]
            fragments += [format_facts(name, rows, self.rules.file) for (name, _), rows in facts.items()]
            return solve_user_program("\n".join(fragment.text for fragment in fragments), 2, arithmetic.functions)
        except AspRejectedError as error:
            raise locate_error(str(error), fragments) from None


def _select_mentioned_facts(facts: FactTables, statements: Iterable[SourceFragment]) -> FactTables:
    """Return the tables of `facts` whose predicate names occur in the text of `statements`."""
    if not facts:
        return {}
    names = set(_NAME.findall("\n".join(statement.text for statement in statements)))
    return {signature: rows for signature, rows in facts.items() if signature[0] in names}


def _find_reachable_statements(
    statements: Sequence[SourceFragment], root_names: Collection[str]
) -> list[SourceFragment]:
    """Return the directives and constraints among `statements`, and the rules that those or `root_names` depend on."""
    names_by_statement = [_find_predicate_names(statement.text) for statement in statements]
    roots = set(root_names)
    dependencies: dict[str, set[str]] = {}
    for head_names, all_names in names_by_statement:
        if not head_names:
            roots |= all_names
        for name in head_names:
            dependencies.setdefault(name, set()).update(all_names)
    reachable_names = set(find_reachable(roots, lambda name: dependencies.get(name, ())))
    return [
        statement
        for statement, (head_names, _) in zip(statements, names_by_statement, strict=True)
        if not head_names or head_names & reachable_names
    ]


def _find_predicate_names(statement: str) -> tuple[set[str], set[str]]:
    """Return supersets of the predicate names in the head of `statement`, and of those in the whole statement.

    A directive has no head, and `#show p/1.` does not depend on `p`.
    """
    is_directive = statement.startswith("#") and not statement.startswith(("#sum", "#count", "#min", "#max"))
    if is_directive and ":" not in statement:
        return set(), set()
    head_names, all_names = set(), set()
    depth = 0
    is_in_head = not is_directive
    for name, parenthesis, neck in _NAME_PARENTHESIS_OR_NECK.findall(statement):
        if parenthesis:
            depth += 1 if parenthesis == "(" else -1
        elif neck:
            is_in_head = False
        elif name and name != "not" and not depth:
            all_names.add(name)
            if is_in_head:
                head_names.add(name)
    return head_names, all_names
