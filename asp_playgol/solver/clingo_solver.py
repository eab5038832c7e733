"""The interface to clingo's grounder and solver. No other module creates a `clingo.Control`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import clingo
lazy from clingo import ast

from asp_playgol.solver.asp_program import AspProgram
from asp_playgol.solver.budget import Budget, BudgetExhaustedError

# Grounding cannot be interrupted, so a program is refused if a fast machine could not ground it before the deadline.
_FACTS_PER_SECOND = 150_000
_SMALL_PROGRAM_STATEMENTS = 1000
_SHORT_SOLVE_CONFLICTS = 10_000
_POLL_INTERVAL_SECONDS = 0.1
_DISPLAY_PREDICATE = "uses"  # it is shown for human readers, and is not decoded
_SIMPLE_ATOM = re.compile(r"(\w+)\(([\w,]+)\)")
_PRINTED_ATOM = re.compile(r'\b[a-z]\w*\((?:[\w,-]|"(?:[^"\\]|\\.)*")+\)', re.ASCII)

type AtomArguments = tuple[int | str, ...]
"""Integers, the contents of strings, and the text of any other term."""
type ExternalFunction = Callable[..., Iterable[int | str]]
"""An `@` function. It takes integers, and the text of any other term. It returns integers and strings."""


class AspRejectedError(Exception):
    """clingo could not parse or ground a program. The message is clingo's first error."""


class AnswerSet(NamedTuple):
    """The shown atoms of one model."""

    atoms: dict[str, list[AtomArguments]]
    """The sorted argument tuples of each predicate."""
    symbols: Sequence[clingo.Symbol]


class ClingoSolver:
    """One ground program, which can be solved repeatedly. Its facts and conflicts count as work of `budget`."""

    def __init__(self, asp_program: AspProgram, budget: Budget, *options: str) -> None:
        """Ground `asp_program`. `options` are clingo's command-line options."""
        budget.check_limits()
        if asp_program.statement_count > budget.remaining_seconds * _FACTS_PER_SECOND:
            raise BudgetExhaustedError
        budget.fact_count += asp_program.statement_count
        self.exhausted = False
        """Whether the last `find_` call covered the whole search space."""
        self._budget = budget
        self._is_small = asp_program.statement_count < _SMALL_PROGRAM_STATEMENTS
        self._configuration: tuple[str, int, int | None] | None = None
        self._literal_cache: dict[str, int] = {}
        self._control = clingo.Control(["--warn=no-atom-undefined", *options])
        self._control.add(asp_program.to_text())
        self._control.ground()

    def find_best_model(self, max_conflicts: int | None = None) -> AnswerSet | None:
        """Return the lowest-cost model found within `max_conflicts` and the deadline. It is optimal if `exhausted`."""
        models = self._find_models("opt", 0, max_conflicts)
        return _decode_model(models[-1]) if models else None

    def find_first_model(self, max_conflicts: int | None = None) -> AnswerSet | None:
        """Return any model found within `max_conflicts`, without optimization."""
        models = self._find_models("ignore", 1, max_conflicts)
        return _decode_model(models[0]) if models else None

    def find_all_models(self, max_models: int = 0) -> list[AnswerSet]:
        """Return every model, or the first `max_models` if that is positive, without optimization."""
        return [_decode_model(symbols) for symbols in self._find_models("ignore", max_models, None)]

    def find_brave_consequences(self, predicate: str) -> list[AtomArguments]:
        """Return the arguments of the atoms of `predicate` that hold in some model. Later calls stay in brave mode."""
        self._control.configuration.solve.enum_mode = "brave"  # type: ignore[union-attr]
        models = self._find_models("ignore", 0, None)
        return _decode_model(models[-1]).atoms.get(predicate, []) if models else []

    def iter_models(self) -> Iterator[list[str]]:
        """Yield the shown atoms of every model as text. The budget is checked only between models."""
        self._configure_solver("ignore", 0, None)
        with self._control.solve(yield_=True) as models:
            for model in models:
                self._budget.fact_count += 1
                self._budget.check_limits()
                yield [str(symbol) for symbol in model.symbols(shown=True)]

    def has_model_with(self, atoms: Iterable[str]) -> bool:
        """Return whether a model that contains all `atoms` is found within `_SHORT_SOLVE_CONFLICTS`."""
        assumptions = [self._get_literal(atom) for atom in atoms]
        if 0 in assumptions:
            return False
        self._budget.fact_count += len(assumptions)
        self._configure_solver("ignore", 1, _SHORT_SOLVE_CONFLICTS)
        return bool(self._control.solve(assumptions).satisfiable)

    def exclude_model(self, model: AnswerSet, predicate: str | None = None) -> None:
        """Add a constraint against the conjunction of the atoms of `model`, or only of those of `predicate`."""
        if predicate:
            symbols = [symbol for symbol in model.symbols if symbol.name == predicate]
        else:
            symbols = [symbol for symbol in model.symbols if symbol.name != _DISPLAY_PREDICATE]
        with self._control.backend() as backend:
            backend.add_rule([], [backend.add_atom(symbol) for symbol in symbols])

    def _get_literal(self, atom_text: str) -> int:
        """Return the program literal of an atom, or 0 if the ground program does not have it."""
        if atom_text not in self._literal_cache:
            atom = self._control.symbolic_atoms[clingo.parse_term(atom_text)]
            self._literal_cache[atom_text] = atom.literal if atom else 0
        return self._literal_cache[atom_text]

    def _find_models(self, opt_mode: str, max_models: int, max_conflicts: int | None) -> list[Sequence[clingo.Symbol]]:
        """Return the shown symbols of each model. Raise BudgetExhaustedError if the deadline precedes the first."""
        self._budget.check_limits()
        self._configure_solver(opt_mode, max_models, max_conflicts)
        models: list[Sequence[clingo.Symbol]] = []

        def record_model(model: clingo.Model) -> None:
            models.append(model.symbols(shown=True))

        is_short = self._is_small and max_conflicts is not None and max_conflicts <= _SHORT_SOLVE_CONFLICTS
        result = self._solve_synchronously(record_model) if is_short else self._solve_until_deadline(record_model)
        if not (self._is_small and result.exhausted):  # reading the statistics would take longer than solving did
            self._budget.conflict_count += int(self._control.statistics["solving"]["solvers"]["conflicts"])
        self.exhausted = result.exhausted
        if result.interrupted and not models:
            raise BudgetExhaustedError
        return models

    def _configure_solver(self, opt_mode: str, max_models: int, max_conflicts: int | None) -> None:
        """Set clingo's solve options, unless they are unchanged. A `max_models` of 0 means no limit."""
        if self._configuration != (opt_mode, max_models, max_conflicts):
            self._configuration = opt_mode, max_models, max_conflicts
            options = self._control.configuration.solve
            assert isinstance(options, clingo.Configuration)
            options.opt_mode = opt_mode
            options.models = max_models
            options.solve_limit = max_conflicts or "umax"

    def _solve_synchronously(self, on_model: Callable[[clingo.Model], None]) -> clingo.SolveResult:
        """Solve in this thread. Starting another takes longer than solving a small program."""
        with self._control.solve(yield_=True) as handle:
            for model in handle:
                on_model(model)
            result: clingo.SolveResult = handle.get()
            return result

    def _solve_until_deadline(self, on_model: Callable[[clingo.Model], None]) -> clingo.SolveResult:
        """Solve in another thread. A blocking call would ignore the deadline, and crash on Ctrl-C."""
        with self._control.solve(on_model=on_model, async_=True) as handle:
            while not handle.wait(min(_POLL_INTERVAL_SECONDS, max(0.0, self._budget.remaining_seconds))):
                if self._budget.remaining_seconds <= 0:
                    handle.cancel()
            result: clingo.SolveResult = handle.get()
            return result


def solve_user_program(
    text: str, max_models: int, functions: Mapping[str, ExternalFunction] | None = None
) -> list[list[tuple[str, AtomArguments]]]:
    """Return the shown atoms of up to `max_models` optimal answer sets of `text`, with `functions` as `@` functions.

    This cannot be interrupted. Outside its strings `text` must be ASCII, or clingo's logger crashes.
    """
    with capture_clingo_errors() as logger:
        control = clingo.Control(["--warn=none", "--opt-mode=optN", f"--models={max_models}"], logger)
        control.add(text)
        control.ground(context=_GroundingContext(functions or {}))
    with control.solve(yield_=True) as models:
        optimal_models = (model for model in models if model.optimality_proven or not model.cost)
        return [list(filter(None, map(_decode_atom, model.symbols(shown=True)))) for model in optimal_models]


def parse_answer_set(line: str) -> AnswerSet:
    """Return the atoms in `line`, one answer set as clingo prints it. Atoms with nested terms are skipped."""
    try:
        symbols = [clingo.parse_term(atom) for atom in _PRINTED_ATOM.findall(line)]
    except RuntimeError as error:
        raise AspRejectedError(error) from None
    atoms: dict[str, list[AtomArguments]] = {}
    for symbol in sorted(symbols):
        atoms.setdefault(symbol.name, []).append(tuple(map(_decode_term, symbol.arguments)))
    return AnswerSet(atoms, symbols)


def ground_facts(text: str, arities: Mapping[str, int]) -> dict[str, list[AtomArguments]]:
    """Return the facts that grounding `text` derives for each predicate in `arities`, even if it is unsatisfiable."""
    with capture_clingo_errors() as logger:
        control = clingo.Control(["--warn=none"], logger)
        control.add(text)
        control.ground()
    return {
        name: [
            tuple(map(_decode_term, atom.symbol.arguments))
            for atom in control.symbolic_atoms.by_signature(name, arity)
            if atom.is_fact
        ]
        for name, arity in arities.items()
    }


def check_program(text: str) -> None:
    """Raise AspRejectedError if `text` has a syntax error or an unsafe variable. No rule is grounded."""
    with capture_clingo_errors() as logger:
        control = clingo.Control(["--warn=none"], logger)
        control.add(text)
        control.ground([])


def index_predicates(text: str) -> tuple[dict[tuple[str, int], int], dict[tuple[str, int], int]]:
    """Return the signatures that the program `text` defines and those that it calls, each with its first line."""
    defined: dict[tuple[str, int], int] = {}
    called: dict[tuple[str, int], int] = {}

    def visit_node(node: ast.AST, signatures: dict[tuple[str, int], int]) -> None:
        if node.ast_type is ast.ASTType.Defined:
            defined.setdefault((node.name, node.arity), node.location.begin.line)
        elif node.ast_type is ast.ASTType.SymbolicAtom:
            for atom in node.unpool():
                term = atom.symbol.argument if atom.symbol.ast_type is ast.ASTType.UnaryOperation else atom.symbol
                signatures.setdefault((term.name, len(term.arguments)), term.location.begin.line)
        else:
            for key in node.child_keys:
                children = getattr(node, key)
                for child in [children] if isinstance(children, ast.AST) else children or ():
                    visit_node(child, called if key in ("body", "condition") else signatures)

    with capture_clingo_errors() as logger:
        ast.parse_string(text, lambda statement: visit_node(statement, defined), logger=logger)
    return defined, called


@contextmanager
def capture_clingo_errors() -> Iterator[Callable[[clingo.MessageCode, str], None]]:
    """Yield a logger for clingo. If clingo fails in the block, raise AspRejectedError with the first message."""
    messages: list[str] = []
    try:
        yield lambda _, message: messages.append(message)
    except RuntimeError as error:
        raise AspRejectedError(messages[0] if messages else error) from None


class _GroundingContext:
    """Exposes `functions` to clingo as `@` functions. A call that returns no value drops its ground rule."""

    def __init__(self, functions: Mapping[str, ExternalFunction]) -> None:
        self._functions = functions

    def __getattr__(self, name: str) -> Callable[..., list[clingo.Symbol]]:
        def call_function(*symbols: clingo.Symbol) -> list[clingo.Symbol]:
            args = [symbol.number if symbol.type is clingo.SymbolType.Number else str(symbol) for symbol in symbols]
            values = self._functions[name](*args)
            return [clingo.Number(value) if isinstance(value, int) else clingo.String(value) for value in values]

        return call_function


def _decode_model(symbols: Sequence[clingo.Symbol]) -> AnswerSet:
    atoms: dict[str, list[AtomArguments]] = {}
    for symbol in symbols:
        if (name := symbol.name) != _DISPLAY_PREDICATE:
            atoms.setdefault(name, []).append(tuple(map(_decode_term, symbol.arguments)))
    return AnswerSet({name: sorted(rows) for name, rows in sorted(atoms.items())}, symbols)


def _decode_atom(symbol: clingo.Symbol) -> tuple[str, AtomArguments] | None:
    """Return the predicate and the arguments of `symbol`, or None if it is a shown term that is not an atom."""
    if match := _SIMPLE_ATOM.fullmatch(str(symbol)):  # several times faster than one API call for each argument
        return match[1], tuple([int(arg) if arg.isdigit() else arg for arg in match[2].split(",")])
    if symbol.type is not clingo.SymbolType.Function:
        return None
    predicate = f"-{symbol.name}" if symbol.negative else symbol.name
    return predicate, tuple(map(_decode_term, symbol.arguments))


def _decode_term(symbol: clingo.Symbol) -> int | str:
    symbol_type = symbol.type
    if symbol_type is clingo.SymbolType.Number:
        return symbol.number
    return symbol.string if symbol_type is clingo.SymbolType.String else str(symbol)
