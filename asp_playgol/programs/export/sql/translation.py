"""Translates the compiler's blocks to one SQL expression, by symbolic execution.

The cursor is the expression for the text that remains. SQL has no variables, so each step mentions it only once in
the next cursor, and the size of the result is quadratic in the number of steps. NULL is failure.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby, islice

from sqlglot import exp

from asp_playgol.domain import Domain
from asp_playgol.errors import InputError
from asp_playgol.logic.program import Call
from asp_playgol.primitives.text import FIELD_SEPARATOR
from asp_playgol.programs.compiler.blocks import Block, BranchCondition, IfNode, Jump, LoopNode, Node, walk_nodes
from asp_playgol.programs.compiler.loops import negate_test
from asp_playgol.programs.export.sql.dialects import (
    Sql,
    SqlDialect,
    concatenate_strings,
    make_case,
    make_length,
    make_number,
    make_prefix,
    make_search,
    make_string,
    make_suffix,
)
from asp_playgol.programs.export.sql.primitives import (
    FORWARD_STEPS,
    Lookaround,
    extract_cell,
    get_literal,
    has_special_upper_case,
    make_unsupported_error,
    translate_constant,
    translate_look_up,
    translate_rest_test,
    translate_test,
)

_MAX_NODE_COUNT = 20_000


@dataclass(frozen=True)
class _SymbolicState:
    """The cursor is `offset` characters into `base`, a suffix of the input."""

    base: Sql
    offset: int = 0
    pieces: tuple[Sql, ...] = ()
    conditions: tuple[Sql, ...] = ()
    """What must hold for the steps so far to succeed."""

    @property
    def rest(self) -> Sql:
        return make_suffix(self.base, make_number(self.offset + 1)) if self.offset else self.base

    @property
    def output(self) -> Sql:
        text = concatenate_strings(self.pieces)
        return make_case(exp.and_(*dict.fromkeys(self.conditions)), text) if self.conditions else text

    def move_to(self, rest: Sql) -> _SymbolicState:
        return replace(self, base=_check_size(rest), offset=0)

    def append_output(self, piece: Sql) -> _SymbolicState:
        return replace(self, pieces=(*self.pieces, piece))

    def add_condition(self, condition: Sql) -> _SymbolicState:
        return replace(self, conditions=(*self.conditions, condition))


class BlockTranslator:
    """Translates blocks of `domain` for an input that consists of `cells`."""

    def __init__(self, domain: Domain, dialect: SqlDialect, cells: Sequence[Sql]) -> None:
        self._domain, self._dialect, self._cells = domain, dialect, cells
        separated_cells = [piece for cell in cells for piece in (make_string(FIELD_SEPARATOR), cell)]
        self.text = concatenate_strings(separated_cells[1:])
        # A lambda's parameter would shadow a column of the same name.
        column_names = {column.name.lower() for cell in cells for column in cell.find_all(exp.Column)}
        self._unused_names: Iterator[str] = (name for number in count(1) if (name := f"s{number}") not in column_names)

    def translate_program(self, block: Block, conditions: Sequence[Sql]) -> Sql:
        """Return the output of `block` where all `conditions` hold. Raise InputError if SQL cannot express it."""
        state = _SymbolicState(self.text, conditions=tuple(conditions))
        if Call("upper1") in walk_nodes(block):
            special_characters = self._dialect.format_ranges(has_special_upper_case)
            state = state.add_condition(exp.not_(make_search(self.text, f"[{special_characters}]")))
        return _check_size(self._execute_block(block, state).output)

    def _execute_block(self, block: Block, state: _SymbolicState) -> _SymbolicState:
        for node, repeats in groupby(block):
            if isinstance(node, Call) and node.name in FORWARD_STEPS:
                state = self._move_forward(node, len(list(repeats)), state)
            else:
                for _ in repeats:
                    state = self._execute_node(node, state)
        return state

    def _move_forward(self, step: Call, length: int, state: _SymbolicState) -> _SymbolicState:
        """Return `state` after `length` calls of `step`, which is one of `FORWARD_STEPS`."""
        if convert_text := FORWARD_STEPS[step.name]:
            state = state.append_output(convert_text(make_prefix(state.rest, make_number(length))))
        implied_condition, offset = make_length(state.base) >= state.offset, state.offset + length
        conditions = [condition for condition in state.conditions if condition != implied_condition]
        return replace(state, offset=offset, conditions=(*conditions, make_length(state.base) >= offset))

    def _execute_node(self, node: Node, state: _SymbolicState) -> _SymbolicState:
        if isinstance(node, Call):
            return self._execute_step(node, state)
        if isinstance(node, LoopNode):
            return self._execute_scan(node, state) or self._execute_filter(node, state) or self._fold_loop(node, state)
        if isinstance(node, Jump):
            return state.add_condition(exp.false())
        if node.then == (Jump.FAIL,) and not node.otherwise:
            return state.add_condition(self._translate_condition(node.condition.negation, state))
        condition, start = self._translate_condition(node.condition, state), _SymbolicState(state.base, state.offset)
        then, otherwise = self._execute_block(node.then, start), self._execute_block(node.otherwise, start)
        state = state.append_output(_check_size(make_case(condition, then.output, otherwise.output)))
        return state.move_to(
            then.rest if then.rest == otherwise.rest else make_case(condition, then.rest, otherwise.rest)
        )

    def _execute_step(self, step: Call, state: _SymbolicState) -> _SymbolicState:
        dialect = self._dialect
        match step.name:
            case "write_text":
                return state.append_output(translate_constant(step, self._cells, dialect))
            case "back1" if state.offset:
                return replace(state, offset=state.offset - 1)
            case "back1":
                position = self._get_position(state)
                return state.add_condition(position > 0).move_to(make_suffix(self.text, position))
            case "skip_optional":
                return state.move_to(dialect.replace_matches(state.rest, f"^{dialect.escape_text(get_literal(step))}"))
            case "look_up_cell":
                separator = dialect.escape_text(FIELD_SEPARATOR)
                key = extract_cell(state.rest, dialect)
                state = state.append_output(translate_look_up(key, get_literal(step), dialect))
                return state.move_to(dialect.replace_matches(state.rest, f"^[^{separator}]*"))
        raise make_unsupported_error(step)

    def _get_position(self, state: _SymbolicState) -> Sql:
        """Return the number of characters before the cursor."""
        if state.base == self.text:
            return make_number(state.offset)
        return make_length(self.text) - make_length(state.rest)

    def _translate_condition(self, condition: BranchCondition, state: _SymbolicState) -> Sql:
        tests = [self._translate_test(test, holds, state) for test, holds in condition.tests]
        return exp.and_(*tests) if condition.is_conjunction else exp.or_(*tests)

    def _translate_test(self, call: Call, holds: bool, state: _SymbolicState) -> Sql:
        """Return the condition that the test `call` has the truth value `holds` in `state`."""
        test, is_positive = self._resolve_test(call, holds)
        if test is None:
            for candidate, polarity in ((call, holds), (negate_test(self._domain, call), not holds)):
                if candidate and (sql := translate_rest_test(candidate, state.rest, self._cells, self._dialect)):
                    return sql if polarity else exp.not_(sql)
            raise make_unsupported_error(call)
        if test.is_behind:
            passed_text = make_prefix(self.text, self._get_position(state))
            condition = make_search(passed_text, self._join_tests([test]) + self._dialect.end)
        else:
            condition = make_search(state.rest, f"^{self._join_tests([test])}")
        if test.exception:
            condition = exp.and_(condition, exp.not_(make_search(state.rest, f"^{test.exception}")))
        return condition if is_positive else exp.not_(condition)

    def _resolve_test(self, call: Call, holds: bool) -> tuple[Lookaround | None, bool]:
        """Return a test and a truth value, which is True if possible, that mean that `call` has the value `holds`."""
        test = translate_test(call, self._dialect)
        if test is None and (negation := negate_test(self._domain, call)):
            test, holds = translate_test(negation, self._dialect), not holds
        return (test.negation, True) if test and not holds and test.negation else (test, holds)

    def _join_tests(self, tests: Sequence[Lookaround]) -> str:
        """Return a regular expression for the disjunction of `tests`."""
        regexes = [test.regex for test in tests if test.regex]
        regexes += {"^" if test.is_behind else self._dialect.end: None for test in tests if test.holds_at_edge}
        return regexes[0] if len(regexes) == 1 else f"(?:{'|'.join(regexes)})"

    def _resolve_disjunction(self, condition: BranchCondition) -> list[Lookaround] | None:
        """Return `condition` as a disjunction of regular expressions, or None."""
        resolved = [self._resolve_test(test, holds) for test, holds in condition.tests]
        tests = [test for test, holds in resolved if test and holds]
        return tests if len(tests) == len(resolved) and not condition.is_conjunction else None

    def _execute_scan(self, loop: LoopNode, state: _SymbolicState) -> _SymbolicState | None:
        """Return the state after a loop of one step, if a regular expression finds where it stops."""
        match loop.body:
            case IfNode(condition, (Jump.BREAK,), ()), Call() as step if tests := self._resolve_disjunction(condition):
                if step.name == "back1":
                    return self._scan_backward(tests, state)
                if step.name in FORWARD_STEPS and (scan := self._scan_forward(tests, state)):
                    passed_text, end_state = scan
                    convert_text = FORWARD_STEPS[step.name]
                    return end_state.append_output(convert_text(passed_text)) if convert_text else end_state
        return None

    def _scan_forward(self, tests: list[Lookaround], state: _SymbolicState) -> tuple[Sql, _SymbolicState] | None:
        """Return the text up to the first position where one of `tests` holds, and the state there."""
        dialect, rest, stop = self._dialect, state.rest, self._join_tests(tests)
        stops_at_end = any(test.holds_at_edge and not test.is_behind for test in tests)
        searches = [test for test in tests if test.regex or test.is_behind]
        searched_text, passed_text = rest, None
        match searches:
            case []:
                return rest, state.move_to(make_string(""))
            case [Lookaround(str(regex), is_behind=True) as test]:
                # The search starts before the cursor, since the test may already hold there.
                stop = self._join_tests([Lookaround(regex, holds_at_edge=stops_at_end)])
                if not test.holds_at_edge:
                    unclamped = self._get_position(state) - (test.width - 1)
                    start = exp.Greatest(this=unclamped, expressions=[make_number(1)], ignore_nulls=True)
                    searched_text = rest if rest == self.text else make_suffix(self.text, start)
                elif test == translate_test(Call("after_break"), dialect):
                    padded_text = concatenate_strings([make_string(" "), self.text])
                    searched_text = make_suffix(padded_text, self._get_position(state) + 1)
                else:
                    return None
                new_rest = dialect.replace_matches(searched_text, f"^.*?{stop}")
            case [Lookaround(exception=str())] if not stops_at_end:
                new_rest = dialect.replace_matches(rest, f"^.*({stop}.*){dialect.end}", dialect.first_group)
            case _ if any(test.is_behind or test.exception for test in searches):
                return None
            case [Lookaround(complement=str(complement))]:
                passed_text = dialect.replace_matches(rest, f"{searches[0].regex}.*")
                new_rest = dialect.replace_matches(rest, f"^{complement}*")
            case _:
                passed_text = dialect.replace_matches(rest, f"{stop}.*")
                new_rest = dialect.replace_matches(rest, f"^.*?({stop}.*){dialect.end}", dialect.first_group)
        if not stops_at_end:
            state = state.add_condition(make_search(searched_text, stop))
        return passed_text or make_prefix(rest, make_length(rest) - make_length(new_rest)), state.move_to(new_rest)

    def _scan_backward(self, tests: list[Lookaround], state: _SymbolicState) -> _SymbolicState | None:
        """Return the state at the nearest position, not after the cursor, where one of `tests` holds."""
        if not all(test.is_behind for test in tests) or len({test.width for test in tests if test.regex}) > 1:
            return None
        if not any(test.regex for test in tests):
            return state.move_to(self.text)
        passed_text, stop = make_prefix(self.text, self._get_position(state)), self._join_tests(tests)
        if not any(test.holds_at_edge for test in tests):
            state = state.add_condition(make_search(passed_text, stop))
        kept_text = self._dialect.replace_matches(passed_text, f"^(.*{stop}).*", self._dialect.first_group)
        return state.move_to(make_suffix(self.text, make_length(kept_text) + 1))

    def _execute_filter(self, loop: LoopNode, state: _SymbolicState) -> _SymbolicState | None:
        """Return the state after a loop that copies or skips each remaining character, by its class."""
        match loop.body:
            case IfNode(exit_condition, (Jump.BREAK,), ()), IfNode(condition, (Call() as first,), (Call() as second,)):
                is_to_end = self._resolve_disjunction(exit_condition) == [translate_test(Call("at_end"), self._dialect)]
                if second.name == "skip1":
                    condition, first, second = condition.negation, second, first
                tests, convert_text = self._resolve_disjunction(condition), FORWARD_STEPS.get(second.name)
                if not (is_to_end and tests and first.name == "skip1" and convert_text):
                    return None
                if all(test.regex and test.complement and not test.is_behind for test in tests):
                    kept_text = self._dialect.replace_matches(state.rest, self._join_tests(tests), is_global=True)
                    return state.append_output(convert_text(kept_text)).move_to(make_string(""))
        return None

    def _fold_loop(self, loop: LoopNode, state: _SymbolicState) -> _SymbolicState:
        """Return the state after any loop, as a fold whose accumulator gets a `result` when the loop exits.

        The cursor is the whole state, so a loop with more iterations than there are positions never exits.
        """
        if not self._dialect.has_list_reduce:
            raise InputError("only the dialect duckdb can express its loop")
        name, index_name = islice(self._unused_names, 2)
        rest, output, result = (_get_field(exp.to_identifier(name), key) for key in ("rest", "output", "result"))
        iteration = self._translate_iteration(loop.body, _SymbolicState(rest, pieces=(output,)))
        is_running = exp.and_(result.is_(exp.null()), exp.not_(output.is_(exp.null())))
        step = exp.Lambda(
            this=make_case(is_running, iteration, exp.column(name)),
            expressions=list(map(exp.to_identifier, (name, index_name))),
            colon=True,
        )
        iterations = exp.Anonymous(this="range", expressions=[make_length(self.text) + 1])
        fold = exp.Anonymous(
            this="list_reduce", expressions=[iterations, step, _make_struct(state.rest, make_string(""))]
        )
        return state.append_output(_get_field(fold, "result")).move_to(_get_field(fold, "rest"))

    def _translate_iteration(self, body: Block, state: _SymbolicState) -> Sql:
        """Return the accumulator of `_fold_loop` after `body`."""
        index = next((index for index, node in enumerate(body) if _may_break(node)), len(body))
        state = self._execute_block(body[:index], state)
        match body[index:]:
            case IfNode(condition, then, otherwise), *following:
                branches = (self._translate_iteration((*branch, *following), state) for branch in (then, otherwise))
                return _check_size(make_case(self._translate_condition(condition, state), *branches))
            case Jump.BREAK, *_:
                return _make_struct(state.rest, result=state.output)
        return _make_struct(state.rest, output=state.output)


def _may_break(node: Node) -> bool:
    """Return whether `node` can exit the loop that contains it."""
    return node is Jump.BREAK or (isinstance(node, IfNode) and any(map(_may_break, node.then + node.otherwise)))


def _make_struct(rest: Sql, output: Sql | None = None, result: Sql | None = None) -> Sql:
    fields = {"rest": rest, "output": output, "result": result}
    return exp.Struct(
        expressions=[
            exp.PropertyEQ(this=exp.to_identifier(key), expression=value or exp.cast(exp.null(), "TEXT"))
            for key, value in fields.items()
        ]
    )


def _get_field(struct: Sql, key: str) -> Sql:
    return exp.Bracket(this=struct, expressions=[make_string(key)])


def _check_size(expression: Sql) -> Sql:
    """Return `expression`. Raise InputError if it is too large, as after many consecutive branches."""
    if next(islice(expression.walk(), _MAX_NODE_COUNT, None), None):
        raise InputError(f"its SQL would have more than {_MAX_NODE_COUNT:,} nodes")
    return expression
