"""Names the user's data in a library that `build --save-library` wrote."""

from pathlib import Path

from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import quote_value
from asp_playgol.fill.stored_data import format_save_notes
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import to_clauses
from asp_playgol.programs.storage.formats import SavedProgram


def format_library_notes(library: Library, spec: DomainSpec, path: Path) -> list[str]:
    """Return a note on the constants in `library`, saved at `path`, if any of them may be the user's data."""
    calls = library.list_constant_calls()
    if not calls:
        return []
    if not spec.load().writes_text:
        constants = dict.fromkeys(quote_value(call.constant) for call in calls)
        return [f"{path} holds these constants: {', '.join(constants)}."]
    # A program that makes the same calls holds the same data.
    clauses = tuple(to_clauses({"library": tuple((call,) for call in calls)}))
    return format_save_notes(SavedProgram(spec.label, spec.options, "library", "library", clauses), path)
