"""The Prolog parser: terms with the standard operators, the statements of a file, and single clauses."""

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple, cast

from asp_playgol.errors import InputError, quote_value
from asp_playgol.logic import terms
from asp_playgol.logic.clauses import Clause, Literal, Negated, Term, Variable
from asp_playgol.logic.terms import EMPTY_LIST, LIST, PARTIAL_LIST, Compound, ParsedTerm

_LAYOUT = r"(?:\s+|%[^\n]*|/\*.*?\*/)*+"
_LAYOUT_PATTERN = re.compile(_LAYOUT, re.DOTALL)
_SYMBOL_CHARACTER = r"[-+*/\\^<>=~:.?@#&$]"
_ESCAPE_SEQUENCE = r"\\x[0-9a-fA-F]+\\?|\\[0-7]+\\?|\\c\s*|\\."
_CHARACTER = rf"0'(?:{_ESCAPE_SEQUENCE}|''|[^'])"
_QUOTED = rf"""(?P<mark>['"`])(?:(?!(?P=mark))[^\\\n]|(?P=mark){{2}}|{_ESCAPE_SEQUENCE})*+(?P=mark)"""
_CODE_OR_COMMENT = re.compile(
    rf"%[^\n]*|/\*.*?\*/|(?P<code>{_CHARACTER}|\w+|{_SYMBOL_CHARACTER}+|{_QUOTED})", re.DOTALL
)
_TOKEN = re.compile(
    rf"""(?P<end>\.(?=\s|%|\Z))
    | (?P<float>[0-9]+(?:\.[0-9]+(?:[eE][-+]?[0-9]+)?|[eE][-+]?[0-9]+))
    | (?P<character>{_CHARACTER})
    | (?P<integer>0x[0-9a-fA-F]{{1,1000}}|0o[0-7]{{1,1000}}|0b[01]{{1,1000}}|[0-9](?:_?[0-9]){{0,1000}})
    | (?P<word>\w+|\#[A-Z]\w*) | (?P<symbol>(?!/\*){_SYMBOL_CHARACTER}+|[!;])
    | (?P<quoted>{_QUOTED})
    | (?P<other>.|\Z)""",
    re.VERBOSE | re.DOTALL,
)
_MAX_PRIORITY = 1200
_ARGUMENT_PRIORITY = 999
# For each operator: its priority, and the maximum priorities of its left and right operands.
_INFIX_OPERATORS = {
    name: (
        priority,
        priority if specifier[0] == "y" else priority - 1,
        priority if specifier[2] == "y" else priority - 1,
    )
    for priority, specifier, names in (
        (1200, "xfx", ":- --> =>"),
        (1100, "xfy", "; |"),
        (1050, "xfy", "-> *->"),
        (1000, "xfy", ","),
        (700, "xfx", r"= \= == \== @< @> @=< @>= =.. is =:= =\= < > =< >= as =@= \=@="),
        (500, "yfx", r"+ - /\ \/ xor"),
        (400, "yfx", "* / // mod rem div rdiv << >>"),
        (200, "xfy", "** ^ :"),
    )
    for name in names.split()
}
_PREFIX_OPERATORS = {":-": 1200, "?-": 1200, "\\+": 900, "not": 900, "-": 200, "+": 200, "\\": 200} | dict.fromkeys(
    ("dynamic", "discontiguous", "table", "multifile", "initialization", "meta_predicate"), 1150
)

# The fast path. Large files and libraries consist mostly of flat facts and clauses, which need no operator parsing.
_NAME = r"[a-z][A-Za-z0-9_]*+"
_CONSTANT = rf"(?:{_NAME}|0|-?[1-9][0-9]{{0,17}})"
_ARGUMENTS = rf"\( *+({_CONSTANT}(?: *+, *+{_CONSTANT})*+) *+\)"
_FLAT_FACT = re.compile(rf"{_LAYOUT}(?:({_NAME}){_ARGUMENTS}|({_NAME}\({_NAME}){_ARGUMENTS}\))\.(?=\s|\Z)", re.DOTALL)
_ARGUMENT = rf"(?:[A-Z][A-Za-z0-9_]*+|{_CONSTANT}|'[^'\\\n]*+')"
_LITERAL = rf"{_NAME}\({_ARGUMENT}(?:,{_ARGUMENT})*+\)"
_FLAT_CLAUSE = re.compile(rf"{_LITERAL}(?::-{_LITERAL}(?:,{_LITERAL})*+)?\.?")
_FLAT_LITERAL = re.compile(_LITERAL)
_FLAT_ARGUMENT = re.compile(_ARGUMENT)

type FactArguments = tuple[str | int, ...]


class Statement(NamedTuple):
    """One clause or directive of a file, with its source text."""

    tree: ParsedTerm
    file: str
    line: int
    text: str

    @property
    def source_location(self) -> str:
        return f"{self.file}, line {self.line}"

    def create_error(self, message: str) -> InputError:
        """Return an error with `message`, after the location and the text of this statement."""
        return InputError(f"{self.source_location}: in {quote_value(self.text, 300)}: {message}")


class FactBlock(NamedTuple):
    """Consecutive flat facts of one predicate. `label` is the functor that wraps each, as in `pos(p(a))`."""

    label: str | None
    name: str
    rows: list[FactArguments]
    line: int


class _ConstantCache(dict[str, str | int]):
    """Maps the text of an atom or integer to its value. Interning constants saves time and memory."""

    def __missing__(self, text: str) -> str | int:
        self[text] = value = text if text[0] >= "a" else int(text)
        return value


def normalize_text(text: str) -> str:
    """Return `text` with line feeds as its line breaks, and without a `#!` line."""
    return re.sub(r"\A#!.*", "", re.sub(r"\r\n?", "\n", text))


def remove_comments(text: str) -> str:
    """Return normalized Prolog `text` without its comments. Every token stays on its line."""
    return _CODE_OR_COMMENT.sub(lambda match: match["code"] or " " + "\n" * match[0].count("\n"), text)


def parse_statements(text: str, file: str) -> Iterator[Statement | FactBlock | InputError]:
    """Yield the statements of `text`. A syntax error is yielded, not raised, and parsing resumes after it."""
    return (statement for statement, _, _ in locate_statements(normalize_text(text), file))


def locate_statements(text: str, file: str) -> Iterator[tuple[Statement | FactBlock | InputError, int, int]]:
    """Yield each item of `parse_statements` with its start and end offsets in the normalized `text`."""
    constants = _ConstantCache()
    line, previous_start, end = 1, 0, 0
    while (start := _skip_layout(text, end)) < len(text):
        line += text.count("\n", previous_start, start)
        previous_start = start
        if first_fact := _FLAT_FACT.match(text, start):
            block, end = _parse_fact_block(first_fact, line, constants)
            yield block, start, end
            continue
        parser = _TermParser(text, file, start)
        try:
            tree = parser.parse_statement()
        except InputError as error:
            end = parser.find_statement_end()
            yield error, start, end
        else:
            if tree == "end_of_file":
                return
            end = parser.find_statement_end()
            yield Statement(tree, file, line, text[start:end]), start, end


def _parse_fact_block(first_fact: re.Match[str], line: int, constants: _ConstantCache) -> tuple[FactBlock, int]:
    """Return the block of facts that have the label, name and arity of `first_fact`, and its end offset."""
    text, get_constant = first_fact.string, constants.__getitem__
    prefix_group = 1 if first_fact[1] else 3
    arguments_group = prefix_group + 1
    prefix, arity = first_fact[prefix_group], first_fact[arguments_group].count(",") + 1
    rows = []
    end = first_fact.start()
    fact: re.Match[str] | None = first_fact
    while fact and fact[prefix_group] == prefix and len(arguments := fact[arguments_group].split(",")) == arity:
        rows.append(tuple(map(get_constant, map(str.strip, arguments))))
        end = fact.end()
        fact = _FLAT_FACT.match(text, end)
    label, _, name = prefix.rpartition("(")
    return FactBlock(label or None, name, rows, line), end


def parse_term(text: str) -> ParsedTerm:
    """Return the single term in `text`. Its full stop is optional."""
    return _TermParser(text, None, 0).parse_statement()


def parse_clause(text: str) -> Clause:
    """Return the single clause or metarule in `text`. Its full stop is optional."""
    if _FLAT_CLAUSE.fullmatch(text):
        head_literal, *body_literals = map(_parse_flat_literal, _FLAT_LITERAL.findall(text))
        return Clause(head_literal, tuple(body_literals))
    head, body = parse_term(text), []
    if isinstance(head, Compound) and head.name == ":-" and len(head.args) == 2:
        head, conjunction = head.args
        while isinstance(conjunction, Compound) and conjunction.name == "," and len(conjunction.args) == 2:
            goal, conjunction = conjunction.args
            body.append(goal)
        body.append(conjunction)
    return Clause(_to_literal(head, text), tuple(_to_literal(goal, text) for goal in body))


@lru_cache(maxsize=2**14)
def _parse_flat_literal(text: str) -> Literal:
    name, _, arguments = text.partition("(")
    return Literal(name, tuple([_parse_flat_argument(argument) for argument in _FLAT_ARGUMENT.findall(arguments)]))


def _parse_flat_argument(text: str) -> Term:
    if text[0] == "'":
        return text[1:-1]
    if text[0].isupper():
        return Variable(text)
    return text if text[0].islower() else int(text)


def _to_literal(goal: ParsedTerm, clause_text: str) -> Literal:
    """Return `goal` as a literal. Raise InputError for a control construct or a compound argument with variables."""
    match goal:
        case str() | Variable():
            return Literal(goal, ())
        case Compound("\\+", (Compound(str(name), args),)):
            return Literal(Negated(name), _to_literal(Compound(name, args), clause_text).args)
        case Compound(name, args) if name not in (";", ",", ":-", "->", LIST, PARTIAL_LIST):
            arguments = [arg if isinstance(arg, Variable) else terms.to_constant(arg) for arg in args]
            if None not in arguments:
                return Literal(name, tuple(argument for argument in arguments if argument is not None))
    raise InputError(
        f"in the clause {quote_value(clause_text)}: expected literals whose arguments are variables or constants"
    )


def _skip_layout(text: str, offset: int) -> int:
    """Return the offset after any white space and comments at `offset`."""
    return layout.end() if (layout := _LAYOUT_PATTERN.match(text, offset)) else offset


class _TermParser:
    """An operator-precedence parser for the statement of `text` at the offset `start`.

    If `file` is None, `text` is a single clause or metarule, in which a functor may be a variable and `#X` is one.
    """

    def __init__(self, text: str, file: str | None, start: int) -> None:
        self._text = text
        self._file = file
        self._token = self._match_token(start)

    def parse_statement(self) -> ParsedTerm:
        """Return the term that ends at the next full stop or, if there is no file, at the end of the text."""
        try:
            tree = self._parse_term(_MAX_PRIORITY)
        except RecursionError:
            raise self._create_syntax_error("a shorter or less deeply nested clause") from None
        if self._file is None:
            self._accept_token(".")
            if self._token[0]:
                raise self._create_syntax_error("the end of the clause")
        elif not self._token["end"]:
            raise self._create_syntax_error("an operator or a full stop")
        return tree

    def find_statement_end(self) -> int:
        """Advance to the next full stop, and return the offset after it."""
        while self._token[0] and not self._token["end"]:
            self._consume_token()
        return self._token.end()

    def _match_token(self, offset: int) -> re.Match[str]:
        token = _TOKEN.match(self._text, _skip_layout(self._text, offset))
        assert token
        return token

    def _consume_token(self) -> re.Match[str]:
        token = self._token
        self._token = self._match_token(token.end())
        return token

    def _accept_token(self, text: str) -> bool:
        """Consume the current token if it is `text`, and return whether it was."""
        if self._token[0] != text:
            return False
        self._consume_token()
        return True

    def _expect_closing_bracket(self, bracket: str) -> None:
        if not self._accept_token(bracket):
            raise self._create_syntax_error(f'"," or "{bracket}"')

    def _create_syntax_error(self, expected: str, token: re.Match[str] | None = None) -> InputError:
        """Return the error that `expected` is missing at `token`, by default the current one."""
        token = token or self._token
        if self._file is None:
            location, end_description = f"in the clause {quote_value(self._text)}", "the end"
        else:
            line = self._text.count("\n", 0, token.start()) + 1
            column = token.start() - self._text.rfind("\n", 0, token.start())
            location, end_description = f"{self._file}, line {line}, column {column}", "the end of the file"
        actual = quote_value(token[0]) if token[0] else end_description
        return InputError(f"{location}: expected {expected}, found {actual}")

    def _parse_term(self, max_priority: int) -> ParsedTerm:
        left, left_priority = self._parse_primary(max_priority), 0
        while operator := _INFIX_OPERATORS.get(self._token[0]):
            priority, max_left_priority, max_right_priority = operator
            if priority > max_priority or left_priority > max_left_priority:
                break
            name = self._consume_token()[0]
            left, left_priority = Compound(name, (left, self._parse_term(max_right_priority))), priority
        return left

    def _parse_primary(self, max_priority: int) -> ParsedTerm:
        """Return the next term that has no infix operator outside brackets or a prefix operator's operand."""
        if self._accept_token("("):
            inner = self._parse_term(_MAX_PRIORITY)
            self._expect_closing_bracket(")")
            return inner
        if self._accept_token("["):
            return EMPTY_LIST if self._accept_token("]") else self._parse_list()
        if self._accept_token("{"):
            inner = "{}" if self._token[0] == "}" else Compound("{}", (self._parse_term(_MAX_PRIORITY),))
            self._expect_closing_bracket("}")
            return inner
        if self._token.lastgroup in ("end", "other") or self._token[0] == "#":
            raise self._create_syntax_error("a name, a variable or a number")
        token = self._consume_token()
        is_adjacent = self._token.start() == token.end()
        if token.lastgroup in ("integer", "float", "character"):
            return self._parse_number(token, sign=1)
        if token[0] == "-" and is_adjacent and self._token.lastgroup in ("integer", "float"):
            return self._parse_number(self._consume_token(), sign=-1)
        name = self._parse_name(token)
        if is_adjacent and self._token[0] == "(":
            if isinstance(name, Compound) or (isinstance(name, Variable) and self._file is not None):
                raise self._create_syntax_error("a predicate in lower case or in single quotes", token)
            self._consume_token()
            args = self._parse_arguments()
            self._expect_closing_bracket(")")
            return Compound(cast(str, name), tuple(args))  # only a metarule has a variable here
        if token[0] in _PREFIX_OPERATORS and self._is_at_operand():
            return Compound(token[0], (self._parse_term(min(max_priority, _PREFIX_OPERATORS[token[0]])),))
        return name

    def _is_at_operand(self) -> bool:
        """Return whether the current token can start the operand of a prefix operator."""
        text = self._token[0]
        if text in _INFIX_OPERATORS and text not in _PREFIX_OPERATORS:
            return False
        return text in ("(", "[", "{") or self._token.lastgroup not in ("end", "other")

    def _parse_number(self, token: re.Match[str], sign: int) -> ParsedTerm:
        text = token[0]
        if token["character"]:
            if len(character := self._unquote_text(f"'{text[2:]}'", token)) != 1:
                raise self._create_syntax_error("one character", token)
            return ord(character)
        if token["integer"]:
            return sign * int(text, 0 if text[:2] in ("0x", "0o", "0b") else 10)
        if math.isinf(float(text)):
            raise self._create_syntax_error("a smaller number", token)
        return terms.to_decimal_constant(sign * float(text))

    def _parse_name(self, token: re.Match[str]) -> str | Variable | Compound:
        """Return the atom, variable, string or back-quoted code list that `token` denotes."""
        text = token[0]
        if token["quoted"]:
            content = self._unquote_text(text, token)
            if text[0] == "`":
                return Compound(LIST, tuple(map(ord, content))) if content else EMPTY_LIST
            return content if text[0] == "'" else terms.to_string_constant(content)
        if text == "_" and self._file is None:  # a fresh variable, numbered by the tokens that follow it
            following_tokens = _TOKEN.finditer(self._text, token.end())
            return Variable(f"_{sum(not match[0].isspace() for match in following_tokens) - 1}")
        if text[0] == "#" and token["word"] and self._file is not None:
            raise self._create_syntax_error("a name, a variable or a number", token)
        return Variable(text) if token["word"] and (text[0] in "_#" or text[0].isupper()) else text

    def _unquote_text(self, text: str, token: re.Match[str]) -> str:
        try:
            return terms.unquote_token(text)
        except InputError:
            raise self._create_syntax_error("escape sequences of valid Unicode characters", token) from None

    def _parse_list(self) -> ParsedTerm:
        """Return the non-empty list whose opening bracket has been consumed."""
        elements = self._parse_arguments()
        tail = self._parse_term(_ARGUMENT_PRIORITY) if self._accept_token("|") else EMPTY_LIST
        self._expect_closing_bracket("]")
        if isinstance(tail, Compound) and tail.name in (LIST, PARTIAL_LIST):
            return Compound(tail.name, (*elements, *tail.args))
        return Compound(LIST, tuple(elements)) if tail == EMPTY_LIST else Compound(PARTIAL_LIST, (*elements, tail))

    def _parse_arguments(self) -> list[ParsedTerm]:
        args = [self._parse_term(_ARGUMENT_PRIORITY)]
        while self._accept_token(","):
            args.append(self._parse_term(_ARGUMENT_PRIORITY))
        return args
