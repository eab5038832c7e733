"""Renaming the predicates in a user's rules, so that they cannot collide with those of an encoding."""

from collections.abc import Collection

from clingo import String, SymbolType, ast

from asp_playgol.solver.clingo_solver import AspRejectedError, capture_clingo_errors, check_program

type _PredicateSignature = tuple[str, int]


def add_namespace(
    text: str,
    prefix: str,
    public_predicates: Collection[_PredicateSignature],
    predicates_with_name: Collection[_PredicateSignature],
) -> str:
    """Return the rules of `text`, with `prefix` on every predicate that is not in `public_predicates`.

    The last argument of `predicates_with_name` is a string, and gets its quotes if they are omitted. Raise
    AspRejectedError if `text` is invalid, has a directive, defines a public predicate, or calls an undefined one.
    """
    check_program(text)
    statements: list[ast.AST] = []
    with capture_clingo_errors() as logger:
        ast.parse_string(text, statements.append, logger=logger)
    transformer = _NamespaceTransformer(prefix, public_predicates, predicates_with_name)
    rules = []
    for statement in statements:
        if statement.ast_type is ast.ASTType.Rule:
            rules.append(str(transformer(statement, False)))
        elif statement.ast_type not in (ast.ASTType.Program, ast.ASTType.Comment):
            raise _make_error(statement.location, "expected a fact, a rule or a constraint")
    for (name, arity), location in transformer.first_locations.items():
        if (name, arity) not in transformer.defined_predicates:
            public_names = ", ".join("{}/{}".format(*signature) for signature in public_predicates)
            raise _make_error(location, f"{name}/{arity} is neither defined here nor one of {public_names}")
    return "\n".join(rules)


class _NamespaceTransformer(ast.Transformer):
    """Renames the private predicates of rules, and records where they occur and which are defined."""

    def __init__(
        self,
        prefix: str,
        public_predicates: Collection[_PredicateSignature],
        predicates_with_name: Collection[_PredicateSignature],
    ) -> None:
        self._prefix = prefix
        self._public_predicates = public_predicates
        self._predicates_with_name = predicates_with_name
        self.defined_predicates: set[_PredicateSignature] = set()
        self.first_locations: dict[_PredicateSignature, ast.Location] = {}

    def visit_Rule(self, rule: ast.AST, is_head: bool) -> ast.AST:
        return rule.update(head=self(rule.head, True), body=self.visit_sequence(rule.body, False))

    def visit_ConditionalLiteral(self, literal: ast.AST, is_head: bool) -> ast.AST:
        condition = self.visit_sequence(literal.condition, False)
        return literal.update(literal=self(literal.literal, is_head), condition=condition)

    def visit_SymbolicAtom(self, atom: ast.AST, is_head: bool) -> ast.AST:
        return atom.update(symbol=self._rename_predicate(atom.symbol, is_head))

    def _rename_predicate(self, term: ast.AST, is_head: bool) -> ast.AST:
        if term.ast_type is ast.ASTType.UnaryOperation:
            return term.update(argument=self._rename_predicate(term.argument, is_head))
        if term.ast_type is ast.ASTType.Pool:
            return term.update(arguments=[self._rename_predicate(member, is_head) for member in term.arguments])
        signature = term.name, len(term.arguments)
        if signature in self._public_predicates and is_head:
            raise _make_error(term.location, "{}/{} may only be called".format(*signature))
        if signature in self._predicates_with_name:
            return term.update(arguments=[*term.arguments[:-1], _quote_constant(term.arguments[-1])])
        if signature in self._public_predicates:
            return term
        if is_head:
            self.defined_predicates.add(signature)
        self.first_locations.setdefault(signature, term.location)
        return term.update(name=self._prefix + term.name)


def _quote_constant(term: ast.AST) -> ast.AST:
    """Return `term` as a string if it is a symbolic constant, and otherwise unchanged."""
    if term.ast_type is ast.ASTType.SymbolicTerm and term.symbol.type is SymbolType.Function:
        return term.update(symbol=String(str(term.symbol)))
    return term


def _make_error(location: ast.Location, message: str) -> AspRejectedError:
    """Return an error in clingo's own format, which `user_rules.locate_error` parses."""
    return AspRejectedError(f"<block>:{location.begin.line}:{location.begin.column}: error: {message}")
