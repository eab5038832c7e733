"""Selects the rules of a Prolog background that given predicates depend on, and evaluates them.

clingo evaluates them bottom-up if all can be translated to ASP. Otherwise SWI-Prolog answers calls to them on demand.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from asp_playgol.ilp.background.grounding import group_atoms, load_in_prolog
from asp_playgol.ilp.background.prolog_arithmetic import TooManyValuesError, make_arithmetic_functions
from asp_playgol.ilp.background.prolog_to_asp import (
    UNDEFINED,
    ClauseTranslation,
    NotDatalogError,
    decode_row,
    encode_facts,
    encode_predicate_name,
)
from asp_playgol.ilp.database import FactTables, GroundBackground, PrologSources, Signature, is_selected
from asp_playgol.logic import terms
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.parser import Statement
from asp_playgol.logic.terms import Compound, ParsedTerm
from asp_playgol.solver.budget import Budget
from asp_playgol.solver.user_rules import SourceFragment, locate_error
lazy from asp_playgol.solver.clingo_solver import AspRejectedError, solve_user_program

# These reach predicates whose names are computed, so a rule that mentions one may depend on any clause.
_REFLECTION_PREDICATES = frozenset(
    ("clause", "current_predicate", "predicate_property", "retract", "retractall", "=..", "functor")
)
_BASE_VALUE_LIMIT = 10_000
_VALUES_PER_FACT = 10

type ClauseSpan = tuple[str | None, int, int]
"""The predicate name and the start and end offsets of consecutive clauses. A skipped directive has no name."""


class PrologRule(NamedTuple):
    """A clause that is not a ground fact."""

    statement: Statement
    head_and_body: tuple[Compound, ParsedTerm] | None = None
    """None unless the clause has the form `Head :- Body`."""


class _TranslatedProgram(NamedTuple):
    """Prolog rules translated to ASP."""

    fragments: Sequence[SourceFragment]
    """The rules, followed by the facts that they call."""
    head_predicates: Collection[Signature]
    value_limit: int
    """The maximum number of values that arithmetic may generate."""


@dataclass(frozen=True)
class _PrologRuleSelection:
    """Implements `RuleSelection` for Prolog."""

    sources: PrologSources
    reachable_sources: PrologSources
    reachable_names: Collection[str] | None
    """The predicate names whose clauses are in `reachable_sources`. None means all."""
    translation: _TranslatedProgram | str
    """The rules for clingo, or the reason why they require SWI-Prolog."""

    def evaluate_rules(self, library_predicates: tuple[Signature, ...], budget: Budget) -> GroundBackground:
        """Return the tables that clingo derives or, if it cannot, the predicates as SWI-Prolog loads them."""
        if isinstance(self.translation, str):
            return self._load_in_prolog(library_predicates, self.translation, budget)
        try:
            return GroundBackground(_derive_tables(self.translation, self.sources.root_file))
        except NotDatalogError as error:
            reason = str(error)
        return self._load_in_prolog(library_predicates, reason, budget)

    def _load_in_prolog(
        self, library_predicates: tuple[Signature, ...], reason: str, budget: Budget
    ) -> GroundBackground:
        loaded = load_in_prolog(self.reachable_sources._replace(library_predicates=library_predicates), reason, budget)

        def is_reachable(signature: Signature) -> bool:  # a declaration remains after its clauses were removed
            names = self.reachable_names
            return names is None or signature[0] in names or signature in library_predicates

        return loaded._replace(
            tables={signature: rows for signature, rows in loaded.tables.items() if is_reachable(signature)},
            procedures=list(filter(is_reachable, loaded.procedures)),
            sources=self.sources._replace(library_predicates=library_predicates),
        )


@dataclass(frozen=True)
class PrologRules:
    """The clauses of a Prolog background that are not ground facts. It implements `BackgroundRules`."""

    sources: PrologSources
    spans_by_file: Sequence[Sequence[ClauseSpan]] = field(default=(), compare=False)
    """The spans of each file of `sources`."""
    rules: Mapping[Signature, Sequence[PrologRule]] = field(default_factory=dict, compare=False)
    declared_predicates: Sequence[Signature] = ()
    opaque_reason: str | None = None
    """Why only SWI-Prolog can determine the clauses of the files, as with modules, operators and directives."""

    def has_rules(self, signature: Signature) -> bool:
        return signature in self.rules

    def select_rules(self, selectors: Collection[str] | None, facts: FactTables) -> _PrologRuleSelection | None:
        if self.opaque_reason:
            return _PrologRuleSelection(self.sources, self.sources, None, self.opaque_reason)
        if not (roots := [signature for signature in self.rules if is_selected(signature, selectors)]):
            return None
        translation: _TranslatedProgram | str
        try:
            translation = self._translate_rules(roots, facts)
        except NotDatalogError as error:
            translation = str(error)
        names = self._find_reachable_names(roots)
        if names & _REFLECTION_PREDICATES:
            return _PrologRuleSelection(self.sources, self.sources, None, translation)
        return _PrologRuleSelection(self.sources, self._remove_other_clauses(names), names, translation)

    def _translate_rules(self, roots: Sequence[Signature], facts: FactTables) -> _TranslatedProgram:
        """Return the rules and facts that `roots` depend on. Raise NotDatalogError if clingo cannot evaluate one."""
        defined_predicates = {*facts, *self.declared_predicates, *self.rules}
        file = self.sources.root_file
        translations: list[ClauseTranslation] = []
        fragments: list[SourceFragment] = []

        def translate_predicate(signature: Signature) -> list[Signature]:
            """Translate the rules of `signature`, and return the predicates that they call."""
            callees: set[Signature] = set()
            for statement, head_and_body in self.rules.get(signature, ()):
                if head_and_body is None:
                    raise NotDatalogError.from_statement(statement)
                translation = ClauseTranslation(statement, *head_and_body, defined_predicates, len(fragments))
                translations.append(translation)
                fragments.append(SourceFragment(translation.text, statement.file, statement.line))
                callees |= translation.callees
            return sorted(callees)

        reachable = set(find_reachable(roots, translate_predicate))
        uses_term_order = any(translation.uses_term_order for translation in translations)
        if uses_term_order and any(translation.has_verbatim for translation in translations):
            raise NotDatalogError(f"{file}: its rules compare strings or lists in the standard order of terms.")
        fact_count = 0
        for signature in sorted(reachable & facts.keys()):
            text = encode_facts(file, signature[0], facts[signature], uses_term_order=uses_term_order)
            fragments.append(SourceFragment(text, file))
            fact_count += len(facts[signature])
        value_limit = _BASE_VALUE_LIMIT + _VALUES_PER_FACT * fact_count
        return _TranslatedProgram(fragments, reachable & self.rules.keys(), value_limit)

    def _find_reachable_names(self, roots: Sequence[Signature]) -> set[str]:
        """Return a superset of the names that `roots` can call. The sandbox rejects goals that come from data."""
        mentioned_names: dict[str, set[str]] = {}
        for (name, _), rules in self.rules.items():
            for rule in rules:
                mentioned_names.setdefault(name, set()).update(terms.collect_names(rule.statement.tree))
        return set(find_reachable((name for name, _ in roots), lambda name: mentioned_names.get(name, ())))

    def _remove_other_clauses(self, names: Collection[str]) -> PrologSources:
        """Return the sources with only the clauses of `names`, each on its original line."""
        files = []
        for (path, text), spans in zip(self.sources.files, self.spans_by_file, strict=True):
            parts: list[str] = []
            offset = 0
            for name, start, end in spans:
                if name not in names:
                    parts += text[offset:start], "\n" * text.count("\n", start, end)
                    offset = end
            files.append((path, "".join([*parts, text[offset:]])))
        return self.sources._replace(files=tuple(files))


def _derive_tables(program: _TranslatedProgram, file: str) -> FactTables:
    """Return the tables that `program` derives. Raise NotDatalogError if they could differ from Prolog's answers."""
    fragments, head_predicates, value_limit = program
    show_directives = [f"#show {encode_predicate_name(name)}/{arity}." for name, arity in sorted(head_predicates)]
    text = "\n".join([*(fragment.text for fragment in fragments), *show_directives, f"#show {UNDEFINED}/1."])
    try:
        answer_sets = solve_user_program(text, 2, make_arithmetic_functions(value_limit))
    except TooManyValuesError:
        raise NotDatalogError(f"{file}: its rules compute more than {value_limit:,} numbers.") from None
    except AspRejectedError as error:
        location = str(locate_error(str(error), fragments)).partition(": unsafe")[0]
        raise NotDatalogError(f"{location}: this rule has a variable that only its caller binds.") from None
    if len(answer_sets) != 1:
        raise NotDatalogError(f"{file}: its rules recurse through negation.")
    [atoms] = answer_sets
    if undefined_rule_indexes := [int(row[0]) for name, row in atoms if name == UNDEFINED]:
        rule = fragments[min(undefined_rule_indexes)]
        raise NotDatalogError(
            f"{rule.file}, line {rule.line}: an operand or a result of this rule is not a 32-bit integer."
        )
    original_names = {encode_predicate_name(name): name for name, _ in head_predicates}
    return group_atoms((original_names[name], decode_row(row)) for name, row in atoms)
