"""The cache of played libraries, in the user's cache directory.

The key covers the code, so only the code that wrote an entry reads it. An entry therefore holds indexed tables that
need no clause parsing, and is validated only by the checksum in its file name.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import InputError
from asp_playgol.io.fingerprints import compute_code_digest, compute_digest
from asp_playgol.io.output import write_text
from asp_playgol.logic.abstractions import Abstraction, AbstractionSet, ProgramSchema
from asp_playgol.logic.library import Library
from asp_playgol.logic.program import PARAMETER, Call, iter_all_calls
from asp_playgol.settings import PlaySettings
from asp_playgol.synthesis.play.outcomes import OutcomeLog, PlayOutcome, PlaySolution

_LIBRARY_SUFFIX = ".json"
_CHECKPOINT_SUFFIX = ".checkpoint"


class LibraryCacheEntry:
    """The cache entry for the library that play produces from `domain`, `settings` and the training `inputs`."""

    def __init__(self, domain: DomainSpec, settings: PlaySettings, inputs: Sequence[Any]) -> None:
        code_digest = compute_code_digest(__name__, domain.sources)
        settings = replace(settings, timeout=PlaySettings.timeout)  # only a library that it did not affect is cached
        self._key = compute_digest(
            [code_digest, domain.code, domain.fingerprint, domain.options, domain.metarules, settings.to_json(), inputs]
        )
        self._directory = user_cache_path("asp-playgol")

    def read_library(self) -> Library | None:
        """Return the cached library, or None if there is none."""
        tables = self._read_document(_LIBRARY_SUFFIX)
        return _from_tables(tables) if tables else None

    def write_library(self, library: Library) -> None:
        """Store `library`, which replaces any checkpoint."""
        self._write_document(_LIBRARY_SUFFIX, _to_tables(library))

    def read_checkpoint(self) -> OutcomeLog:
        """Return the outcomes of an earlier run of play that did not finish. They may be empty."""
        rounds = self._read_document(_CHECKPOINT_SUFFIX) or []
        return {
            index: [PlayOutcome(solution and _parse_solution(*solution), work) for solution, work in outcomes]
            for index, outcomes in rounds
        }

    def write_checkpoint(self, outcomes: OutcomeLog) -> None:
        self._write_document(_CHECKPOINT_SUFFIX, list(outcomes.items()))

    def _read_document(self, suffix: str) -> Any:
        """Return the content of this entry's file with `suffix`, or None. A file with a wrong checksum is deleted."""
        for path in self._directory.glob(f"{self._key}-*{suffix}"):
            with suppress(OSError):
                content = path.read_bytes()
                if path == self._compute_path(content, suffix):
                    return json.loads(content)
                path.unlink()
        return None

    def _write_document(self, suffix: str, document: Any) -> None:
        """Replace any checkpoint by `document`. A write error is ignored: it only makes the next run play again."""
        text = json.dumps(document, separators=(",", ":"))
        with suppress(InputError, OSError):
            for path in self._directory.glob(f"{self._key}-*{_CHECKPOINT_SUFFIX}"):
                path.unlink(missing_ok=True)
            write_text(self._compute_path(text.encode(), suffix), text)

    def _compute_path(self, content: bytes, suffix: str) -> Path:
        return self._directory / f"{self._key}-{sha256(content).hexdigest()[:16]}{suffix}"


def _parse_solution(definitions: dict[str, Any], task_cost: int | None, skeleton: str | None) -> PlaySolution:
    program = {
        name: tuple(tuple(Call(*call) for call in body) for body in bodies) for name, bodies in definitions.items()
    }
    return PlaySolution(program, task_cost, skeleton)


def _to_tables(library: Library) -> dict[str, Any]:
    """Return `library` as JSON data in which clause bodies hold indexes into a table of the distinct calls."""
    call_indexes = {call: index for index, call in enumerate(dict.fromkeys(iter_all_calls(library.definitions)))}
    return {
        "calls": list(call_indexes),
        "definitions": {
            name: [[call_indexes[call] for call in body] for body in bodies]
            for name, bodies in library.definitions.items()
        },
        "costs": library.costs,
        "examples": library.examples,
        "skeleton_counts": library.skeleton_counts,
        "schemas": [
            (schema.definitions, [(member.name, member.fixed_values) for member in members])
            for schema, members in library.abstractions.by_schema.items()
        ],
        "negations": library.abstractions.negations,
        "guidance": library.guidance,
    }


def _from_tables(tables: dict[str, Any]) -> Library:
    # JSON stores `PARAMETER`, a named tuple, as a list.
    calls = [
        Call(name, PARAMETER if type(constant) is list else constant, is_test)
        for name, constant, is_test in tables["calls"]
    ]
    get_call = calls.__getitem__
    definitions = {
        name: tuple([tuple(map(get_call, body)) for body in bodies]) for name, bodies in tables["definitions"].items()
    }
    members = []
    for schema_definitions, named_values in tables["schemas"]:
        schema = ProgramSchema(tuple(tuple(map(tuple, definition)) for definition in schema_definitions))
        for name, fixed_values in named_values:
            members.append(Abstraction(name, schema, tuple(value and Call(*value) for value in fixed_values)))
    abstractions = AbstractionSet(tuple(members), tables["negations"])
    return Library(
        definitions, tables["costs"], tables["examples"], tables["skeleton_counts"], abstractions, tables["guidance"]
    )
