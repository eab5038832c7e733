"""Readers for YAML, JSON and JSON Lines that keep each value's source location and each scalar's spelling."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from asp_playgol import limits
from asp_playgol.errors import InputError, quote_value
from asp_playgol.io import syntax_hints
from asp_playgol.io.files import read_text
from asp_playgol.io.scalars import (
    PlainScalar,
    UnquotedScalar,
    find_comment_ambiguity,
    find_type_ambiguity,
    resolve_scalar,
)

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_COMMENT = re.compile(r"[ \t]+#.*")
_SURROGATE = re.compile("[\ud800-\udfff]")


class _LocatedMapping(dict[str, Any]):
    """A dict with the line number of each key."""

    lines: dict[str, int]


class _LocatedSequence(list[Any]):
    """A list with the line number of each item."""

    lines: dict[int, int]


@dataclass(frozen=True)
class DocumentValue:
    """A parsed value with its source location. Its accessors raise an InputError that names the location."""

    raw: Any
    file: str
    line: int | None = None
    path: str = ""
    """The keys and indices that lead to the value, as in `tasks[2].train`."""

    @property
    def source_location(self) -> str:
        return ", ".join(part for part in (self.file, self.line and f"line {self.line}", self.path) if part)

    def make_error(self, message: object) -> InputError:
        return InputError(f"{self.source_location}: {message}")

    def make_mismatch_error(self, expected: str) -> InputError:
        """Return the error for a value that is not what `expected` describes."""
        actual = "nothing" if self.raw is None else quote_value(self.to_data())
        return self.make_error(f"expected {expected}, found {actual}")

    def get_entries(self) -> dict[str, DocumentValue]:
        """Return the entries of a mapping. Null is an empty mapping."""
        if self.raw is not None and not isinstance(self.raw, dict):
            raise self.make_mismatch_error("keys with values")
        return {key: self._get_child(key, f"{self.path}.{key}".lstrip(".")) for key in self.raw or {}}

    def get_fields(self, allowed: Collection[str], required: Collection[str] = ()) -> dict[str, DocumentValue]:
        """Return the entries of a mapping that has only `allowed` keys, and all the `required` ones.

        Keys are normalized: letter case and surrounding spaces are ignored, and `-` stands for `_`.
        """
        fields: dict[str, DocumentValue] = {}
        for raw_key, value in self.get_entries().items():
            key = raw_key.strip().lower().replace("-", "_")
            if key not in allowed:
                hint = "".join(f" Did you mean {match}?" for match in get_close_matches(key, allowed, 1))
                raise value.make_error(
                    f"unknown key {quote_value(raw_key)}: expected one of {', '.join(allowed)}.{hint}"
                )
            if fields.setdefault(key, value) is not value:
                raise value.make_error(f"the key {key} is given twice")
        for key in required:
            if key not in fields:
                raise self.make_error(f"expected the key {key}")
        return fields

    def get_items(self) -> list[DocumentValue]:
        """Return the items of a list. Null is an empty list."""
        if self.raw is not None and not isinstance(self.raw, list):
            raise self.make_mismatch_error("a list")
        return [self._get_child(index, f"{self.path}[{index + 1}]") for index in range(len(self.raw or ()))]

    def get_text(self) -> str:
        if not isinstance(self.raw, str):
            raise self.make_mismatch_error("text")
        return str(self.raw)

    def convert_to(self, value_type: type) -> Any:
        """Return the value as `value_type` if that is int, float or bool, and otherwise as a lower-case string."""
        value = resolve_scalar(UnquotedScalar(self.raw.strip())) if isinstance(self.raw, str) else self.raw
        if value_type is bool and isinstance(value, str):
            value = _BOOLEANS.get(value.lower(), value)
        if value_type is int and type(value) is float and value.is_integer():
            value = int(value)
        description = {int: "a whole number", float: "a number", bool: "true or false"}.get(value_type)
        if description is None:
            return self.get_text().strip().lower()
        if type(value) is not value_type and (value_type, type(value)) != (float, int):
            raise self.make_mismatch_error(description)
        return value

    def to_data(self, *, verbatim: bool = False) -> Any:
        """Return the value as plain data. With `verbatim`, every scalar is a string with its original spelling."""

        def convert_value(raw: Any) -> Any:
            if isinstance(raw, list):
                return [convert_value(item) for item in raw]
            if isinstance(raw, dict):
                return {str(key): convert_value(item) for key, item in raw.items()}
            if isinstance(raw, UnquotedScalar):
                return str(raw) if verbatim else resolve_scalar(raw)
            return json.dumps(raw) if verbatim and isinstance(raw, bool) else raw

        return convert_value(self.raw)

    def check_comments(self, *, is_text: bool = True) -> None:
        """Raise InputError if a comment may have truncated an unquoted scalar at any depth of this value."""
        self._check_scalars(partial(find_comment_ambiguity, is_text=is_text))

    def check_spellings(self, *, is_relation: bool) -> None:
        """Raise InputError if `to_data` would lose the spelling of an unquoted scalar at any depth of this value."""
        self._check_scalars(partial(find_type_ambiguity, is_relation=is_relation))

    def _check_scalars(self, find_problem: Callable[[PlainScalar], str | None]) -> None:
        if isinstance(self.raw, PlainScalar) and (problem := find_problem(self.raw)):
            raise self.make_error(problem)
        if isinstance(self.raw, _LocatedMapping | _LocatedSequence):
            for child in self.get_items() if isinstance(self.raw, list) else self.get_entries().values():
                child._check_scalars(find_problem)

    def _get_child(self, key: Any, path: str) -> DocumentValue:
        return DocumentValue(self.raw[key], self.file, getattr(self.raw, "lines", {}).get(key, self.line), path)


def read_document(path: Path) -> DocumentValue:
    """Return the root value of a YAML or JSON file."""
    text = read_text(path)
    try:
        return DocumentValue(_parse_json(text, str(path)), str(path))
    except json.JSONDecodeError as error:
        if path.suffix.lower() == ".json":
            raise _make_json_error(f"{path}, line {error.lineno}", error) from None
    return parse_yaml(text, str(path))


def read_lines(path: Path) -> Iterator[DocumentValue]:
    """Yield the non-blank lines of `path`."""
    for line_number, line in enumerate(re.split(r"\r\n?|\n", read_text(path)), 1):
        if line.strip():
            yield DocumentValue(line, str(path), line_number)


def read_json_lines(path: Path) -> Iterator[DocumentValue]:
    """Yield the JSON value on each non-blank line of `path`."""
    for line in read_lines(path):
        try:
            yield DocumentValue(_parse_json(line.raw, line.source_location), line.file, line.line)
        except json.JSONDecodeError as error:
            if line.raw.lstrip().startswith("["):
                raise line.make_error("expected one task per line. A JSON list belongs in a .json file.") from None
            raise _make_json_error(line.source_location, error) from None


def _make_json_error(location: str, error: json.JSONDecodeError) -> InputError:
    hint = syntax_hints.find_json_hint(error.doc, error.pos)
    return InputError(f"{location}, column {error.colno}: broken JSON: {error.msg}.{hint}")


def _parse_json(text: str, location: str) -> Any:
    """Parse JSON, with numbers as UnquotedScalar. Reject duplicate keys, lone surrogates and excessive nesting."""

    def create_mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(mapping := dict(pairs)) < len(pairs):
            keys = [key for key, _ in pairs]
            duplicate = next(key for key, unique_key in zip(keys, [*mapping, None], strict=False) if key != unique_key)
            raise InputError(f"{location}: the key {quote_value(duplicate)} is given twice")
        return mapping

    try:
        raw = json.loads(
            text,
            parse_int=UnquotedScalar,
            parse_float=UnquotedScalar,
            parse_constant=UnquotedScalar,
            object_pairs_hook=create_mapping,
        )
    except RecursionError:
        raise _make_nesting_error(location) from None
    level = [raw]
    for _ in range(limits.MAX_NESTING_DEPTH + 1):
        if any(type(value) is str and _SURROGATE.search(value) for value in level):
            raise InputError(f"{location}: a \\u escape holds half of a surrogate pair")
        containers = (
            [*value, *value.values()] if type(value) is dict else value
            for value in level
            if type(value) in (list, dict)
        )
        if not (level := [child for value in containers for child in value]):
            return raw
    raise _make_nesting_error(location)


def _make_nesting_error(location: str) -> InputError:
    return InputError(f"{location}: nested deeper than the limit of {limits.MAX_NESTING_DEPTH} levels")


def parse_yaml(text: str, file: str) -> DocumentValue:
    """Return the root value of the YAML `text`. `file` names it in error messages."""
    try:
        return DocumentValue(_YamlReader(text, file).read_root(), file, 1)
    except yaml.MarkedYAMLError as error:
        mark, context_mark = error.problem_mark, error.context_mark
        location = f"{file}, line {mark.line + 1}, column {mark.column + 1}" if mark else file
        context = f" ({error.context} that starts on line {context_mark.line + 1})" if context_mark else ""
        hint = syntax_hints.find_yaml_hint(text, mark.line) if mark else ""
        raise InputError(f"{location}: broken YAML: {error.problem}{context}.{hint}") from None
    except yaml.reader.ReaderError as error:
        line_number = text.encode().count(b"\n", 0, error.position) + 1
        raise InputError(f"{file}, line {line_number}: broken YAML: {error.reason}") from None


class _YamlReader:
    """Builds values from parser events. PyYAML's loader would convert 010 to 8 and drop the line numbers."""

    def __init__(self, text: str, file: str) -> None:
        self._events: Iterator[Any] = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._file = file
        self._lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", text) if "#" in text else []  # YAML's line breaks
        self._unused_anchors: dict[str, str] = {}
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        """For each anchor: its value, the number of values in it, and its nesting height."""
        self._value_count = self._aliased_count = self._max_depth = 0

    def read_root(self) -> Any:
        """Return the value of the only document, or None if it is empty."""
        documents = [
            self._read_value(next(self._events), 0)
            for event in self._events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
        for anchor, location in self._unused_anchors.items():
            raise InputError(f"{location}: no alias uses the anchor &{anchor}. Put text that starts with & in quotes.")
        documents = [document for document in documents if document is not None]
        if len(documents) > 1:
            raise InputError(f"{self._file}: expected one YAML document, found {len(documents)}")
        return documents[0] if documents else None

    def _read_value(self, event: Any, depth: int) -> Any:
        """Return the value that starts with `event`, which is nested `depth` levels deep."""
        location, initial_count = f"{self._file}, line {event.start_mark.line + 1}", self._value_count
        outer_max_depth, self._max_depth = self._max_depth, depth
        if depth > limits.MAX_NESTING_DEPTH:
            raise _make_nesting_error(location)
        if isinstance(event, yaml.AliasEvent):
            value = self._resolve_alias(event.anchor, depth, location)
        else:
            self._value_count += 1
            if event.tag not in (None, "tag:yaml.org,2002:str"):
                raise InputError(
                    f"{location}: unexpected YAML tag {quote_value(event.tag)}. Put text that starts with ! in quotes."
                )
            if isinstance(event, yaml.ScalarEvent):
                value = event.value if event.style or event.tag else self._read_plain_scalar(event, location)
            else:
                value = (
                    self._read_sequence(depth)
                    if isinstance(event, yaml.SequenceStartEvent)
                    else self._read_mapping(depth)
                )
            if event.anchor:
                self._anchors[event.anchor] = value, self._value_count - initial_count, self._max_depth - depth
        self._max_depth = max(outer_max_depth, self._max_depth)
        return value

    def _read_plain_scalar(self, event: Any, location: str) -> PlainScalar | None:
        scalar, end = PlainScalar(event.value), event.end_mark
        if event.anchor:
            self._unused_anchors[event.anchor] = location
        if end.line < len(self._lines) and (comment := _COMMENT.match(self._lines[end.line], end.column)):
            scalar.comment = comment[0]
        if not scalar and (problem := find_comment_ambiguity(scalar, is_text=False)):  # as in `- #ff0000`
            raise InputError(f"{location}: {problem}")
        return scalar or None

    def _resolve_alias(self, anchor: Any, depth: int, location: str) -> Any:
        """Return the value of `anchor`, and count its expansion towards the limits of size and nesting."""
        self._unused_anchors.pop(anchor, None)
        if anchor not in self._anchors:
            raise InputError(f"{location}: unknown alias *{anchor}. Put text that starts with * in quotes.")
        value, size, height = self._anchors[anchor]
        self._value_count += size
        self._aliased_count += size
        self._max_depth = depth + height
        if self._aliased_count > limits.MAX_ALIASED_VALUES:
            raise InputError(f"{location}: aliases repeat more than the limit of {limits.MAX_ALIASED_VALUES:,} values")
        if self._max_depth > limits.MAX_NESTING_DEPTH:
            raise _make_nesting_error(location)
        return value

    def _read_sequence(self, depth: int) -> _LocatedSequence:
        sequence = _LocatedSequence()
        sequence.lines = {}
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            sequence.lines[len(sequence)] = event.start_mark.line + 1
            sequence.append(self._read_value(event, depth + 1))
        return sequence

    def _read_mapping(self, depth: int) -> _LocatedMapping:
        """Return the mapping whose start event was just read, with `<<` merges applied."""
        mapping = _LocatedMapping()
        mapping.lines = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            line_number = event.start_mark.line + 1
            key, value = self._read_value(event, depth + 1), self._read_value(next(self._events), depth + 1)
            if key == "<<" and isinstance(key, UnquotedScalar):
                for merged in value if isinstance(value, list) else [value]:
                    if not isinstance(merged, dict):
                        raise InputError(
                            f"{self._file}, line {line_number}: << takes keys with values, or a list of them"
                        )
                    mapping.update({**merged, **mapping})
            elif not isinstance(key, str) or key in mapping.lines:
                problem = (
                    f"the key {quote_value(key)} is given twice" if isinstance(key, str) else "expected text as a key"
                )
                raise InputError(f"{self._file}, line {line_number}: {problem}")
            else:
                mapping[key], mapping.lines[key] = value, line_number
        return mapping
