"""Reading a user's ASP files, so that clingo receives nothing that runs code or opens another file."""

import json
import re
from collections.abc import Collection, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.files import read_bytes
lazy from asp_playgol.solver.clingo_solver import AspRejectedError
lazy from asp_playgol.solver.namespacing import add_namespace

MAX_ASP_INTEGER = 2**31 - 1  # clingo silently wraps a larger one
CONSTRAINT_PREDICATES = (("instance", 2), ("head", 2), ("calls", 3), ("uses", 3))
"""The predicates by which a user's constraints refer to the learned program."""
ASP_STRING_PATTERN = r'"(?:[^"\\\n\0]|\\["\\n])*+"'
INVALID_BYTE = re.compile("[\udc80-\udcff]")
"""Matches a byte that `read_source` could not decode."""

_PREDICATES_WITH_NAME = (("instance", 2), ("uses", 3))
_MIN_TYPO_SIMILARITY = 0.75
_NAME_IN_USES = re.compile(r'\buses\([^"]*?"((?:[^"\\]|\\.)*)"\)')
_CLINGO_ERROR = re.compile(r"<block>:(\d+):\S*: error: (.*)")
_UNSAFE_VARIABLE = re.compile(r"note: '(.*)' is unsafe")
# The tokens that `sanitize_source` inspects. It copies all other text unchanged.
_INSPECTED_TOKEN = re.compile(
    rf"""(?P<string>{ASP_STRING_PATTERN})
    | (?P<block_comment>%\*) | (?P<line_comment>%[^\n]*)
    | \#include\s*(?P<include>{ASP_STRING_PATTERN})\s*\.
    | (?P<directive>\#program\s+base\s*\.|\#\w*)
    | (?<![\w'])(?P<number>[0-9]{{10,}}|0[xob][0-9a-fA-F]+)
    | (?P<invalid>["@]|[^ -~\n\t\udc80-\udcff])""",
    re.VERBOSE,
)
_BLOCK_COMMENT_DELIMITER = re.compile(r"%\*|\*%")
_ALLOWED_DIRECTIVE = re.compile(
    r"#(const|show|defined|count|sum|min|max|true|false|inf|sup|infimum|supremum|program\s+base\s*\.)"
)


class SourceFragment(NamedTuple):
    """Program text, with the file and the line at which it starts."""

    text: str
    file: str
    line: int = 1


def read_source(path: Path) -> str:
    """Return the text of a program file. Invalid bytes, which comments may have, become surrogates."""
    data = read_bytes(path)
    try:
        return data.decode(json.detect_encoding(data), "surrogateescape")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save the file as UTF-8.") from None


def check_encoding(text: str, file: str) -> None:
    """Raise InputError if `text`, from `read_source` and without its comments, has an invalid byte."""
    if invalid_byte := INVALID_BYTE.search(text):
        line = text.count("\n", 0, invalid_byte.start()) + 1
        raise InputError(f"{file}, line {line}: not UTF-8 text. Save the file as UTF-8.")


def read_constraints(path: Path) -> str:
    """Return the rules of a `build.constraints` file, with a prefix on its private predicates."""
    fragment = read_standalone_file(path)
    try:
        return add_namespace(fragment.text, "user_", CONSTRAINT_PREDICATES, _PREDICATES_WITH_NAME)
    except AspRejectedError as error:
        raise locate_error(str(error), [fragment]) from None


def check_constraint_names(
    constraints: str,
    primitive_names: Collection[str],
    library_names: Collection[str],
    parameterized_names: Collection[str] = (),
) -> None:
    """Raise InputError if a `uses` atom in `constraints` misspells a primitive or omits its constant.

    Such a constraint would have no effect. An unknown name that resembles no primitive may be from another library.
    """
    for name in _NAME_IN_USES.findall(constraints):
        predicate, parenthesis, _ = name.partition("(")
        if predicate in parameterized_names and not parenthesis:
            raise InputError(f"the constraints name {quote_value(name)} without its constant, as in {name}(',')")
        if predicate in primitive_names or predicate in library_names:
            continue
        if similar_names := get_close_matches(predicate, primitive_names, 1, _MIN_TYPO_SIMILARITY):
            raise InputError(
                f"the constraints name {quote_value(name)}, and there is no such predicate. "
                f"Is it {quote_value(similar_names[0])}?"
            )


def read_standalone_file(path: Path) -> SourceFragment:
    """Return the sanitized text of the file at `path`. Raise InputError if it has an `#include`."""
    text, includes = sanitize_source(read_source(path), str(path))
    if includes:
        _, line = includes[0]
        raise InputError(f"{path}, line {line}: this file may not include another. Copy those rules into it.")
    return SourceFragment(text, str(path))


def locate_error(message: str, fragments: Sequence[SourceFragment]) -> InputError:
    """Return clingo's error `message`, about `fragments` joined by newlines, with the user's file and line."""
    error = _CLINGO_ERROR.search(message)
    if not error:
        return InputError(f"{fragments[0].file}: {message}")
    line_index = int(error[1]) - 1
    for fragment in fragments:
        lines = fragment.text.split("\n")
        if line_index < len(lines) or fragment is fragments[-1]:
            break
        line_index -= len(lines)
    line_index = min(line_index, len(lines) - 1)
    source_location = f"{fragment.file}, line {fragment.line + line_index}"
    rule = lines[line_index].strip()
    if variables := _UNSAFE_VARIABLE.findall(message):
        names = ", ".join(dict.fromkeys("_" if variable.startswith("#") else variable for variable in variables))
        return InputError(
            f"{source_location}: unsafe variable {names} in {quote_value(rule, 300)}. "
            "Each variable must get its values from a positive literal of the body."
        )
    return InputError(f"{source_location}: {error[2].rstrip(':')}, in {quote_value(rule)}")


def sanitize_source(text: str, file: str) -> tuple[str, list[tuple[str, int]]]:
    """Return `text` without comments and includes, and the name and line of each include. Line numbers are preserved.

    Raise InputError for a token that is not allowed. Comments are removed here, so that clingo cannot disagree about
    where one ends.
    """
    text = re.sub(r"\r\n?", "\n", text)
    parts, includes = [], []
    offset, line = 0, 1
    while token := _INSPECTED_TOKEN.search(text, offset):
        line += text.count("\n", offset, token.start())
        parts.append(text[offset : token.start()])
        offset = _find_comment_end(text, token.start()) if token["block_comment"] else token.end()
        error = "this comment is never closed: expected *%" if offset < 0 else _describe_token_error(token)
        if error:
            column = token.start() - text.rfind("\n", 0, token.start())
            raise InputError(f"{file}, line {line}, column {column}: {error}")
        if token["include"]:
            includes.append((token["include"][1:-1].replace("\\\\", "\\"), line))
        newline_count = text.count("\n", token.start(), offset)
        is_removed = token.lastgroup in ("block_comment", "line_comment", "include")
        parts.append(" " + "\n" * newline_count if is_removed else token[0])
        line += newline_count
    sanitized_text = "".join([*parts, text[offset:]])
    check_encoding(sanitized_text, file)
    return sanitized_text, includes


def _find_comment_end(text: str, start: int) -> int:
    """Return the offset after the block comment at `start`, or -1 if it is not closed. Block comments nest."""
    depth = 0
    for delimiter in _BLOCK_COMMENT_DELIMITER.finditer(text, start):
        depth += 1 if delimiter[0] == "%*" else -1
        if not depth:
            return delimiter.end()
    return -1


def _describe_token_error(token: re.Match[str]) -> str | None:
    """Return why `token` is not allowed, or None if it is."""
    text = token[0]
    if text in ("#script", "@"):
        return f"{text} would run code, which this file may not do. Write what it computes as facts."
    if token["directive"] and not _ALLOWED_DIRECTIVE.fullmatch(text):
        return f'expected a fact, a rule, #const, #show or #include "file", found {quote_value(text)}'
    if token["number"] and not _is_asp_integer(text):
        return f"{quote_value(text)} is not a number up to {MAX_ASP_INTEGER:,}. Double quotes make it a name."
    if text == '"':
        return 'expected a string that ends on its line, with no escapes but \\", \\\\ and \\n'
    if token["invalid"]:
        return f"expected a fact or a rule, found {quote_value(text)}. Put a name like this in double quotes."
    return None


def _is_asp_integer(text: str) -> bool:
    try:
        return int(text, 0) <= MAX_ASP_INTEGER
    except ValueError:
        return False
