"""The text of an ASP program: facts from Python, and rules from `encodings/`."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache

from asp_playgol.errors import escape_unprintable
from asp_playgol.resources import get_resource_directory


@cache
def read_encoding(name: str) -> str:
    """Return the text of `encodings/<name>.lp`."""
    return (get_resource_directory("encodings") / f"{name}.lp").read_text("utf-8")


def quote_asp_string(text: str) -> str:
    """Return `text` as a string literal, with clingo's three escapes. A NUL in `text` would truncate the program."""
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'


def quote_asp_name(text: str) -> str:
    """Return a string literal that displays any `text`. Unprintable characters, such as NUL, are spelled out."""
    return quote_asp_string(escape_unprintable(text))


class AspProgram:
    """A builder for a program: statements and comments in the order added, followed by the named `encodings`."""

    def __init__(self, *encodings: str) -> None:
        self.encodings = list(encodings)
        self.statement_count = 0
        self._parts: list[str | Callable[[], Iterable[str]]] = []

    def add_heading(self, text: str) -> None:
        """Add a blank line and the comment `text`."""
        self._parts.append("")
        self.add_comments(lambda: [text])

    def add_comments(self, get_lines: Callable[[], Iterable[str]]) -> None:
        """Add comment lines. Only `to_text(commented=True)` calls `get_lines`, so they cost nothing in a search."""
        self._parts.append(get_lines)

    def add_fact(self, predicate: str, *args: int | str) -> None:
        """Add a fact. `args` are integers or ASP terms, so a user's text must first be quoted."""
        self.add_statement(f"{predicate}({','.join(map(str, args))})." if args else f"{predicate}.")

    def add_flat_facts(self, predicate: str, arity: int, arguments: Sequence[int]) -> None:
        """Add a fact for each `arity` consecutive `arguments`. One formatting operation produces them all."""
        fact_count = len(arguments) // arity
        if fact_count:
            template = f"{predicate}({','.join(['%d'] * arity)}).\n" * fact_count
            self._parts.append(template[:-1] % tuple(arguments))
            self.statement_count += fact_count

    def add_facts(self, predicate: str, rows: Sequence[Sequence[int]]) -> None:
        """Add a fact for each of `rows`, which all have the same length."""
        if rows:
            self.add_flat_facts(predicate, len(rows[0]), [argument for row in rows for argument in row])

    def add_statement(self, text: str) -> None:
        self._parts.append(text)
        self.statement_count += 1

    def to_text(self, *, commented: bool = False) -> str:
        """Return the whole program. The added headings and comments appear only if `commented`."""
        lines = []
        for part in self._parts:
            if isinstance(part, str):
                lines.append(part)
            elif commented:
                lines += ["% " + escape_unprintable(line).replace("\n", "\\n") for line in part()]
        return "\n".join([*lines, "", *map(read_encoding, self.encodings)]).lstrip()
