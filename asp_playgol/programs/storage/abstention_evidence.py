"""The data with which a program of `fill` decides when to abstain, and its JSON form under the key `doubts`."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic.clauses import Clause, format_clause
from asp_playgol.logic.parser import parse_clause
from asp_playgol.programs.storage.schema import JSON_TYPE_NAMES

# The values of `AbstentionEvidence.rejection_reason`. The strings are part of the file format.
TIMED_OUT = "HURRIED"
OVERFITTED = "CHANCE"
UNTESTED = "UNTESTED"
REDACTED = "REDACTED"


class AlternativeProgram(NamedTuple):
    """A program other than the best that is consistent with the labeled rows. Its first clause defines its target."""

    clauses: tuple[Clause, ...]
    cost_delta: int
    """Its cost minus the cost of the best program."""
    base_cost_delta: int
    """`cost_delta` without the anomaly costs of the outputs for unlabeled rows."""
    must_answer: bool = False
    """Whether its failure on a row counts as disagreement, because it differs from the best only in a condition."""


@dataclass(frozen=True, kw_only=True)
class AbstentionEvidence:
    """A summary of the search and of the labeled rows."""

    cost: int
    """The cost of the best program."""
    alternative_programs: tuple[AlternativeProgram, ...]
    rejection_reason: str
    """A doubt about every row, or empty. `TIMED_OUT` and `REDACTED` withhold all answers; the others are features."""
    input_patterns: tuple[str, ...]
    """The patterns of the labeled inputs that the program gets right, with a placeholder for each parsed value."""
    failed_input_patterns: tuple[str, ...]
    """The patterns that occur only among the labeled inputs that the program gets wrong."""
    masked_outputs: tuple[str, ...]
    """A sample of the labeled outputs, with each letter and digit replaced by its character class."""
    transformation_features: tuple[str, ...]
    """Features of how the labeled outputs relate to their inputs."""
    constant_words: tuple[str, ...]
    """Words that occur in every labeled input, so that the labels cannot show whether the output depends on them."""
    numeric_bounds: tuple[str, ...]
    """The range of the labeled numbers, if numbers outside it may have other outputs."""
    date_order: str = ""
    """For a program that copies parts of dates as text: `dmy`, `mdy`, `mixed` or `unknown`; or else empty."""
    cell_values: str = ""
    """Which value of a rounded workbook cell the labels selected: `displayed`, `stored`, or empty if they fit both."""
    is_truncated: bool = False
    """The timeout cut off some stages of the search."""
    no_answer_patterns: tuple[str, ...] = ()
    """The token patterns of the inputs that are labeled as having no answer."""

    def to_json(self) -> dict[str, Any]:
        return {
            "cost": self.cost,
            "rivals": [_write_alternative_program(program) for program in self.alternative_programs],
            "unproven": self.rejection_reason,
            "shapes": list(self.input_patterns),
            "unexplained": list(self.failed_input_patterns),
            "outputs": list(self.masked_outputs),
            "habits": list(self.transformation_features),
            "untested": list(self.constant_words),
            "bounds": list(self.numeric_bounds),
            "date_order": self.date_order,
            "cell_values": self.cell_values,
            **({"truncated": True} if self.is_truncated else {}),
            **({"no_answer": list(self.no_answer_patterns)} if self.no_answer_patterns else {}),
        }

    @staticmethod
    def from_json(document: Any) -> AbstentionEvidence:
        """Return the evidence in `document`, the value of the key `doubts`. Unknown keys are ignored."""
        _check_type(document, "doubts", dict)
        entries = _read_key(document, "doubts.rivals", list)
        return AbstentionEvidence(
            cost=_read_key(document, "doubts.cost", int),
            alternative_programs=tuple(
                _read_alternative_program(entry, f"doubts.rivals[{index}]") for index, entry in enumerate(entries)
            ),
            rejection_reason=_read_key(document, "doubts.unproven", str),
            input_patterns=_read_strings(document, "doubts.shapes", allow_empty=False),
            failed_input_patterns=_read_strings(document, "doubts.unexplained"),
            masked_outputs=_read_strings(document, "doubts.outputs", allow_empty=False),
            transformation_features=_read_strings(document, "doubts.habits"),
            constant_words=_read_strings(document, "doubts.untested"),
            numeric_bounds=_read_strings(document, "doubts.bounds"),
            date_order=_read_choice(document, "date_order", ("dmy", "mdy", "mixed", "unknown")),
            cell_values=_read_choice(document, "cell_values", ("displayed", "stored")),
            is_truncated=_check_type(document.get("truncated", False), "doubts.truncated", bool),
            no_answer_patterns=_read_strings({"no_answer": []} | document, "doubts.no_answer"),
        )


def _write_alternative_program(program: AlternativeProgram) -> dict[str, Any]:
    return {
        "clauses": [format_clause(clause) for clause in program.clauses],
        "extra": program.cost_delta,
        "bare_extra": program.base_cost_delta,
        "must_answer": program.must_answer,
    }


def _read_alternative_program(entry: Any, key_path: str) -> AlternativeProgram:
    _check_type(entry, key_path, dict)
    return AlternativeProgram(
        clauses=tuple(map(parse_clause, _read_strings(entry, f"{key_path}.clauses", allow_empty=False))),
        cost_delta=_read_key(entry, f"{key_path}.extra", int),
        base_cost_delta=_read_key(entry, f"{key_path}.bare_extra", int),
        must_answer=_read_key(entry, f"{key_path}.must_answer", bool),
    )


def _read_strings(parent: dict[str, Any], key_path: str, *, allow_empty: bool = True) -> tuple[str, ...]:
    items = _read_key(parent, key_path, list)
    if not items and not allow_empty:
        raise InputError(f"the key `{key_path}` is empty")
    return tuple(_check_type(item, f"{key_path}[{index}]", str) for index, item in enumerate(items))


def _read_choice(document: dict[str, Any], key: str, choices: tuple[str, ...]) -> str:
    """Return the value of an optional key of `doubts`, which is empty or one of `choices`."""
    value = _check_type(document.get(key, ""), f"doubts.{key}", str)
    if value and value not in choices:
        raise InputError(
            f"the key `doubts.{key}` must be empty or one of {quote_value(choices)}, found {quote_value(value)}"
        )
    return value


def _read_key[Value](parent: dict[str, Any], key_path: str, expected_type: type[Value]) -> Value:
    """Return the value in `parent` under the last component of `key_path`."""
    key = key_path.rpartition(".")[2]
    if key not in parent:
        raise InputError(f"the key `{key_path}` is missing")
    return _check_type(parent[key], key_path, expected_type)


def _check_type[Value](value: Any, key_path: str, expected_type: type[Value]) -> Value:
    if type(value) is not expected_type:
        raise InputError(f"the key `{key_path}` must be {JSON_TYPE_NAMES[expected_type]}, found {quote_value(value)}")
    return value
