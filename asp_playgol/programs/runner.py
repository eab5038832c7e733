"""Executes a saved program as a compiled Python function. No solver is loaded."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from typing import Any

from asp_playgol.domain.callbacks import watch_callbacks
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.files import PathLike
from asp_playgol.logic.program import Definitions, from_clauses, takes_constant
from asp_playgol.programs.compiler.code_generation import compile_program
from asp_playgol.programs.storage.formats import SavedProgram, check_calls, resolve_program


class Runner:
    """A callable that returns the first answer of `program` for an input, or None if there is none.

    `domain_file` is required for a user's domain. An input that the domain cannot read raises InputError.
    """

    def __init__(self, program: SavedProgram | PathLike, domain_file: PathLike | None = None) -> None:
        program = resolve_program(program)
        spec, definitions = load_executable_program(program, domain_file)
        self.domain = spec.load()
        self.task = program.task
        self.columns = program.columns
        self.abstention_evidence = program.abstention_evidence
        self.has_user_domain = spec.source is not None
        self._compiled_function = compile_program(self.domain, definitions, program.predicate).load_function()

    def __call__(self, input_value: Any) -> Any:
        if self.has_user_domain:
            self.domain.read_initial_state(input_value)  # a user's `read` may return an invalid state
        try:
            return self._compiled_function(input_value)
        except Exception:
            self.domain.read_initial_state(input_value)  # raises InputError if the input is invalid
            raise

    def run_on_texts(self, texts: Sequence[str]) -> list[str | None]:
        """Return the answer for each of `texts` in a text domain: None if there is none or the text is invalid."""
        try:
            return list(map(self._compiled_function, texts))
        except ValueError:
            return list(map(self._try_run, texts))

    def _try_run(self, text: str) -> Any:
        with suppress(ValueError):
            return self._compiled_function(text)
        return None

    def require_answer(self, input_value: Any) -> Any:
        """Return the answer for `input_value`. Raise InputError if there is none."""
        if (answer := self(input_value)) is None:
            raise InputError(f"the program has no answer for {quote_value(input_value)}")
        return answer

    @property
    def depends_on_other_rows(self) -> bool:
        """Whether an answer can depend on the rows that `observe_rows` is given."""
        return False

    def observe_rows(self, texts: Iterable[str]) -> None:
        """Record `texts` as rows of the same input, without answering them. The base class ignores them."""

    def needs_later_rows(self, texts: Sequence[str]) -> bool:
        """Return whether the answer to any of `texts` can depend on rows that were not yet observed."""
        return False

    def check_column_count(self, column_count: int) -> None:
        """Raise InputError unless the program was learned from `column_count` columns, or not from a table."""
        if self.columns and column_count != len(self.columns):
            raise InputError(
                f"this program was learned from the columns {quote_value(self.columns)}. "
                f"Pass a table, and name {len(self.columns)} of its columns with --from."
            )

    def watch_callbacks(self) -> AbstractContextManager[None]:
        """Return a context in which a function of a user's domain raises DomainError if it times out."""
        return watch_callbacks() if self.has_user_domain else nullcontext()


def load_executable_program(program: SavedProgram, domain_file: PathLike | None) -> tuple[DomainSpec, Definitions]:
    """Return the domain and the definitions of `program`. Raise InputError if it cannot be run as a function."""
    if program.is_relational:
        raise InputError(
            "this program defines a relation, so it has no output to compute. "
            "To ask whether it holds, use predict_relation, or `apply` with --background."
        )
    spec = program.resolve_domain(domain_file)
    domain, definitions = spec.load(), from_clauses(program.clauses)
    try:
        check_calls(definitions, domain)
        if takes_constant(definitions[program.predicate]):
            raise InputError(f"{quote_value(program.predicate)} needs a constant")
    except InputError as error:
        raise InputError(f"this program is incompatible with the domain {spec.label}: {error}") from None
    return spec, definitions
