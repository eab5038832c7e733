"""Reads an ASP background, and separates its ground facts from the statements that clingo must ground."""

import re
from pathlib import Path

from asp_playgol.ilp.background.asp_rules import AspRules, format_facts
from asp_playgol.ilp.background.grounding import Background, resolve_include
from asp_playgol.ilp.database import GroundTuple, Signature
from asp_playgol.logic.graphs import find_reachable
from asp_playgol.logic.parser import FactBlock, parse_statements
from asp_playgol.solver.user_rules import ASP_STRING_PATTERN, SourceFragment, read_source, sanitize_source

_IDENTIFIER = r"(?!not\b)[a-z][A-Za-z0-9_]*+"
_ARGUMENT = rf"(?:{_IDENTIFIER}|0|-?[1-9][0-9]{{0,8}})"
_FACTS = rf"(?:\s*+{_IDENTIFIER}\({_ARGUMENT}(?:, ?{_ARGUMENT})*+\)\.(?=\s|\Z))++"
# Consecutive facts of one predicate that have strings are one statement, which keeps the number of statements small.
_STRING_ARGUMENTS = rf"\((?:{ASP_STRING_PATTERN}|[\w, ])*+\)\.(?=\s|\Z)"
_STRING_FACTS = rf"(?P<name>{_IDENTIFIER}){_STRING_ARGUMENTS}(?:\s*+(?P=name){_STRING_ARGUMENTS})*+"
# A weak constraint has its weight after the period.
_STATEMENT = rf"""(?:{ASP_STRING_PATTERN}|\.\.|[^."]++)*+(?:\.(?:\s*\[(?:{ASP_STRING_PATTERN}|[^]"])*+\])?|\Z)"""
_FACTS_OR_STATEMENT = re.compile(rf"(?=\S)(?:(?P<facts>{_FACTS})|{_STRING_FACTS}|{_STATEMENT})")


def read_asp_background(root_file: Path) -> Background:
    """Return the background in `root_file` and the files that it includes.

    Facts over identifiers and integers bypass clingo, because grounding them takes many times longer than parsing them.
    """
    facts: dict[Signature, list[GroundTuple]] = {}
    statements = []
    for text, file, line in _read_sources(root_file):
        offset = 0
        for match in _FACTS_OR_STATEMENT.finditer(text):
            line += text.count("\n", offset, match.start())
            offset = match.start()
            if not match["facts"]:
                statements.append(SourceFragment(match[0], file, line))
                continue
            for block in parse_statements(match[0], file):
                assert isinstance(block, FactBlock)
                facts.setdefault((block.name, len(block.rows[0])), []).extend(block.rows)
    tables = [(signature, list(dict.fromkeys(rows))) for signature, rows in sorted(facts.items())]
    if any(statement.text.startswith(("#const", "#show")) for statement in statements):  # these change or hide facts
        statements += [format_facts(name, rows, str(root_file)) for (name, _), rows in tables]
        tables = []
    return Background(str(root_file), tables, AspRules(str(root_file), statements) if statements else None)


def _read_sources(root_file: Path) -> list[SourceFragment]:
    """Return the sanitized text of `root_file` and of each file that it includes, directly or indirectly."""
    sources = []

    def read_file(path: Path) -> list[Path]:
        """Append the text of `path` to `sources`, and return the files that it includes."""
        text, includes = sanitize_source(read_source(path), str(path))
        sources.append(SourceFragment(text, str(path)))
        return [resolve_include(name, path, root_file, line) for name, line in includes]

    find_reachable([root_file], read_file)
    return sources
