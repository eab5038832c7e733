"""Parses a Prolog background into ground facts and rules, without running any of it."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from asp_playgol.errors import InputError, quote_value
from asp_playgol.ilp.background.grounding import Background, resolve_include
from asp_playgol.ilp.background.prolog_rules import ClauseSpan, PrologRule, PrologRules
from asp_playgol.ilp.background.prolog_to_asp import NotDatalogError
from asp_playgol.ilp.database import GroundTuple, PrologSources, Signature
from asp_playgol.logic import terms
from asp_playgol.logic.parser import FactBlock, Statement, locate_statements, normalize_text, remove_comments
from asp_playgol.logic.terms import LIST, Compound, ParsedTerm
from asp_playgol.solver.user_rules import INVALID_BYTE, check_encoding, read_source

_LOAD_DIRECTIVES = ("include", "consult", "ensure_loaded", "use_module", LIST)
_DECLARATION_DIRECTIVES = ("dynamic", "discontiguous", "table", "multifile")
_IGNORED_DIRECTIVES = ("style_check", "encoding")
_IGNORED_FLAGS = ("verbose", "encoding", "stack_limit", "optimise")
# These cannot change any predicate, so they are skipped with a warning and do not require SWI-Prolog.
_SIDE_EFFECT_DIRECTIVES = ("write", "writeln", "print", "format", "nl", "shell", "halt", "use_foreign_library")
_HOOK_PREDICATES = ("term_expansion", "goal_expansion", "attr_unify_hook")  # Prolog calls them implicitly
_LIBRARIES_WITHOUT_OPERATORS = ("lists", "apply", "aggregate", "between", "dif", "tabling")


def read_prolog_background(root_file: Path) -> Background:
    """Return the background in `root_file` and the files that it loads."""
    return _PrologReader(root_file).read_background()


def read_prolog_text(path: Path) -> str:
    """Return the normalized text of the Prolog file at `path`. Only its comments may have bytes that are not UTF-8."""
    text = normalize_text(read_source(path))
    if INVALID_BYTE.search(text):
        text = remove_comments(text)
        check_encoding(text, str(path))
    return text


def parse_atom(term: ParsedTerm, statement: Statement) -> Compound:
    """Return `term` as a predicate name with arguments. Raise an error located at `statement` if it is not callable."""
    if isinstance(term, str) and terms.to_number(term) is None:
        return Compound(term, ())
    if not isinstance(term, Compound) or term.name in (",", ";", "-", LIST):
        raise statement.create_error("expected a predicate. A name with a hyphen needs single quotes.")
    return term


def _get_head_signature(head: ParsedTerm, statement: Statement, extra_arity: int = 0) -> Signature:
    name, args = parse_atom(head, statement)
    return name, len(args) + extra_arity


class _PrologReader:
    """Accumulates the clauses and declarations of a root file and of the files that it loads."""

    def __init__(self, root_file: Path) -> None:
        self._root_file = root_file
        self._paths = [root_file]
        """The files to read. A load directive appends to it."""
        self._facts: dict[Signature, list[GroundTuple]] = {}
        self._rules: dict[Signature, list[PrologRule]] = {}
        self._declared_predicates: set[Signature] = set()
        self._notes: list[str] = []
        self._opaque_reason: str | None = None
        """The first reason why only SWI-Prolog can determine the clauses of the files."""
        self._may_define_operators = False
        """Whether a syntax error may be due to an operator that this parser does not know."""

    def read_background(self) -> Background:
        """Read all the files, and return their background."""
        files: list[tuple[str, str]] = []
        spans_by_file: list[list[ClauseSpan]] = []
        for path in self._paths:
            text = read_prolog_text(path)
            files.append((path.relative_to(self._root_file.parent).as_posix(), text))
            spans_by_file.append(self._add_file(text, path))
        root_file = str(self._root_file)
        sources = PrologSources(root_file, tuple(files))
        if self._opaque_reason:
            return Background(root_file, rules=PrologRules(sources, opaque_reason=self._opaque_reason), sources=sources)
        facts = [(signature, list(dict.fromkeys(rows))) for signature, rows in sorted(self._facts.items())]
        rules = None
        declared_predicates = sorted(self._declared_predicates)
        if self._rules:
            rules = PrologRules(sources, spans_by_file, self._rules, declared_predicates)
        return Background(root_file, facts, rules, self._notes, sources, declared_predicates=declared_predicates)

    def _add_file(self, text: str, path: Path) -> list[ClauseSpan]:
        """Add the statements of `text`, and return the spans of its clauses and of its skipped directives."""
        spans: list[ClauseSpan] = []
        for statement, start, end in locate_statements(text, str(path)):
            note_count = len(self._notes)
            name = self._add_statement(statement)
            is_skipped_directive = len(self._notes) > note_count
            if name is not None or is_skipped_directive:
                spans.append((name, start, end))
        return spans

    def _add_statement(self, statement: Statement | FactBlock | InputError) -> str | None:
        """Add `statement`, and return the name of the predicate that it defines, if any."""
        if isinstance(statement, FactBlock):
            label, name, rows, _ = statement
            if label:  # pos(f(a)) is a fact of pos/1 here
                rows = [(terms.to_constant(Compound(name, row)) or "",) for row in rows]
                name = label
            self._facts.setdefault((name, len(rows[0])), []).extend(rows)
            return name
        if isinstance(statement, Statement):
            return self._add_clause(statement)
        if not self._may_define_operators:
            raise statement
        self._opaque_reason = self._opaque_reason or f"{self._root_file} has user-defined operators."
        return None

    def _add_clause(self, statement: Statement) -> str | None:
        """Add a fact, rule or directive, and return the name of the predicate that it defines, if any."""
        rule = PrologRule(statement)
        match statement.tree:
            case Compound(":-" | "?-", (directive,)):
                self._process_directive(directive, statement)
                return None
            case (
                Compound(":", (_, _))
                | Compound(":-", (Compound(":", _), _))
                | Compound("-->" | "=>", (Compound(":" | ",", _), _))
            ):
                self._mark_opaque(statement)
                return None
            case Compound("-->" | "=>" as operator, (head, _)):
                signature = _get_head_signature(head, statement, 2 if operator == "-->" else 0)
            case Compound(":-", (head, body)):
                signature = _get_head_signature(head, statement)
                rule = PrologRule(statement, (parse_atom(head, statement), body))
            case fact:
                name, args = parse_atom(fact, statement)
                row = tuple([value for arg in args if (value := terms.to_constant(arg)) is not None])
                signature = name, len(args)
                is_ground = len(row) == len(args)
                if is_ground and name not in _HOOK_PREDICATES:
                    self._facts.setdefault(signature, []).append(row)
                    return name
        if signature[0] in _HOOK_PREDICATES:
            self._mark_opaque(statement)
        self._rules.setdefault(signature, []).append(rule)
        return signature[0]

    def _mark_opaque(self, statement: Statement) -> None:
        """Record that, because of `statement`, SWI-Prolog must load the whole background."""
        self._opaque_reason = self._opaque_reason or str(NotDatalogError.from_statement(statement))

    def _process_directive(self, directive: ParsedTerm, statement: Statement) -> None:
        name, args = directive if isinstance(directive, Compound) else (directive, ())
        match directive:
            case Compound(_, _) if name in _DECLARATION_DIRECTIVES:
                self._add_declarations(directive, statement)
            case Compound(_, _) if name in _LOAD_DIRECTIVES:
                for file_spec in _iterate_items(args if name == LIST else args[:1]):
                    self._queue_file(file_spec, statement)
            case Compound("module", (_, exports)) if statement.file == str(self._root_file):
                self._may_define_operators |= any(_has_functor(item, "op") for item in _iterate_items([exports]))
            case Compound("set_prolog_flag", (flag, _)) if flag in _IGNORED_FLAGS:
                pass
            case _ if name in _SIDE_EFFECT_DIRECTIVES:
                self._notes.append(
                    f"{statement.source_location}: the directive {quote_value(statement.text)} was not run."
                )
            case _ if name not in _IGNORED_DIRECTIVES:
                self._may_define_operators = True
                self._mark_opaque(statement)

    def _add_declarations(self, directive: Compound, statement: Statement) -> None:
        for item in _iterate_items(directive.args):
            match item:
                case Compound("/", (str(name), int(arity))):
                    self._declared_predicates.add((name, arity))
                case Compound():  # mode-directed tabling keeps only some answers
                    self._mark_opaque(statement)

    def _queue_file(self, file_spec: ParsedTerm, statement: Statement) -> None:
        """Append the file that `file_spec` names to the files to read, unless it is a library or already there."""
        if isinstance(file_spec, Compound) and file_spec.name == "library":
            self._may_define_operators |= file_spec.args[0] not in _LIBRARIES_WITHOUT_OPERATORS
            return
        name = _parse_file_name(file_spec, statement)
        if not Path(name).suffix:
            name += ".pl"
        path = resolve_include(name, Path(statement.file), self._root_file, statement.line)
        if path not in self._paths:
            self._paths.append(path)


def _parse_file_name(file_spec: ParsedTerm, statement: Statement) -> str:
    """Return the path in `file_spec`, which is an atom, a string or a term such as `data/facts`."""
    if isinstance(file_spec, Compound) and file_spec.name == "/":
        return "/".join(_parse_file_name(segment, statement) for segment in file_spec.args)
    if not isinstance(file_spec, str):
        raise statement.create_error("expected the name of a file, in single quotes")
    is_string = file_spec.startswith('"') and file_spec.endswith('"')
    return terms.unquote_token(file_spec) if is_string else file_spec


def _has_functor(term: ParsedTerm, name: str) -> bool:
    return isinstance(term, Compound) and term.name == name


def _iterate_items(args: Iterable[ParsedTerm]) -> Iterator[ParsedTerm]:
    """Yield the arguments `args` of a directive, with lists, conjunctions and `as` terms flattened breadth first."""
    queue = list(args)
    for item in queue:
        if isinstance(item, Compound) and item.name in (",", "as", LIST):
            queue += item.args
        else:
            yield item
