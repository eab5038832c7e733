"""Explains a saved program in English, from the same blocks that are compiled to Python."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from asp_playgol.domain import Domain, Emit, Not
from asp_playgol.domain.callbacks import unwrap_callbacks, watch_callbacks
from asp_playgol.domain.loading import DomainSpec
from asp_playgol.errors import escape_unprintable, quote_value
from asp_playgol.io.files import PathLike
from asp_playgol.logic.abstractions import NEGATION_PREFIX, STEP_HOLES, TEST_HOLES
from asp_playgol.logic.clauses import Clause, format_literal
from asp_playgol.logic.higher_order import to_open_definitions
from asp_playgol.logic.program import Call, Definitions, from_clauses, select_reachable_definitions
from asp_playgol.programs.compiler.blocks import Block, IfNode, Jump, LoopNode, Node
from asp_playgol.programs.compiler.control_flow import ClauseTable, CompiledGoal, ControlFlowAnalyzer
from asp_playgol.programs.compiler.loops import get_loop_key
from asp_playgol.programs.compiler.primitives import PrimitiveCompiler
from asp_playgol.programs.export.outline import OutlineItem, format_instructions, format_outline, nest_items
from asp_playgol.programs.export.phrases import END_ANCHOR, START_ANCHOR, PhraseFormatter
from asp_playgol.programs.export.selection import PredicateSelection
from asp_playgol.programs.export.text_idioms import Idiom, TextIdioms
from asp_playgol.programs.runner import load_executable_program
from asp_playgol.programs.storage.formats import SavedProgram, check_calls, resolve_program


def explain(program: SavedProgram | PathLike, domain_file: PathLike | None = None) -> str:
    """Return `program` in English: one sentence if it is short, and otherwise a numbered list.

    `domain_file` is required for a user's domain.
    """
    program = resolve_program(program)
    if program.is_relational:
        return escape_unprintable("\n".join(map(_format_implication, program.clauses)))
    spec, definitions = load_executable_program(program, domain_file)
    definitions = select_reachable_definitions([program.predicate], definitions)
    with watch_callbacks():
        domain = unwrap_callbacks(spec.load())
        idioms = TextIdioms(domain, program.columns) if program.domain == "strings" else None
        explainer = _ProgramExplainer(domain, definitions, program.columns, idioms)
        lines = explainer.explain_predicate(program.predicate)
    if len(program.columns) > 1 and explainer.mentions_cursor:
        columns = ", then ".join(map(quote_value, program.columns))
        lines.insert(0, f"The text is {columns}, with a column break (a kind of white space) after all but the last.")
    return escape_unprintable("\n".join(lines))


def explain_abstraction(selection: PredicateSelection, spec: DomainSpec) -> str:
    """Return the higher-order predicate `selection.abstraction` in English, with its parameters as letters."""
    assert selection.abstraction
    open_definitions = to_open_definitions(selection.abstraction, selection.abstractions.negations)
    definitions = {**open_definitions, **from_clauses(selection.clauses)}
    domain = _add_hole_primitives(unwrap_callbacks(spec.load()))
    check_calls(definitions, domain)
    with watch_callbacks():
        lines = _ProgramExplainer(domain, definitions).explain_predicate(selection.abstraction.name)
    return escape_unprintable("\n".join(lines))


def _add_hole_primitives(domain: Domain) -> Domain:
    """Return `domain` with a primitive and a phrase for each hole of a schema, and for each negated hole."""
    steps, tests, phrases = dict(domain.steps), dict(domain.tests), dict(domain.phrases)
    for hole in STEP_HOLES:
        steps[hole] = _create_opaque_primitive()
        phrases[hole] = f"do {hole}"
    for hole in TEST_HOLES:
        tests[hole] = _create_opaque_primitive()
        tests[NEGATION_PREFIX + hole] = Not(tests[hole])
        phrases |= {hole: f"{hole} holds", NEGATION_PREFIX + hole: f"{hole} fails"}
    return replace(domain, steps=steps, tests=tests, phrases=phrases)


def _create_opaque_primitive() -> Callable[[Any], Any]:
    """Return a new function whose source the compiler cannot analyze."""
    return lambda state: state


def _format_implication(clause: Clause) -> str:
    """Return a relational `clause` as a sentence. Relations have no phrases, so the literals stay in Prolog syntax."""
    head, *body = map(format_literal, (clause.head, *clause.body))
    return f"{head} holds if {' and '.join(body)}." if body else f"{head} holds."


class _ProgramExplainer:
    """Converts the blocks of one program to outline items."""

    def __init__(
        self, domain: Domain, definitions: Definitions, columns: Sequence[str] = (), idioms: TextIdioms | None = None
    ) -> None:
        self._domain, self._idioms = domain, idioms
        self.mentions_cursor = False
        """Whether the explanation so far has more than templates and literals."""
        self._phrases = PhraseFormatter(domain, columns)
        self._primitives = PrimitiveCompiler(domain, definitions)
        self._analyzer = ControlFlowAnalyzer(definitions, self._primitives)
        self._needs_backtracking = False

    def explain_predicate(self, target: str) -> list[str]:
        """Return the lines that explain the predicate `target`."""
        block = self._analyzer.convert_to_block(Call(target))
        if block is None:
            self._needs_backtracking = True
            return list(self._explain_clause_table(self._analyzer.build_clause_table(Call(target))))
        return format_instructions(self._describe_block(block, is_whole_program=True))

    def _explain_clause_table(self, clauses: ClauseTable) -> Iterator[str]:
        """Yield the lines of a numbered rule for each predicate in `clauses`."""
        rule_numbers = {predicate: number for number, predicate in enumerate(clauses, 1)}

        def describe_goal(goal: CompiledGoal) -> list[OutlineItem]:
            if not isinstance(goal, Call):
                return self._describe_block(goal) if goal else []
            if goal in rule_numbers:
                return [OutlineItem(f"follow rule {rule_numbers[goal]}")]
            return [OutlineItem(self._phrases.format_call(goal))]

        yield "Follow rule 1. Where there are several ways, take the first with which all that follows succeeds too."
        for predicate, bodies in clauses.items():
            alternatives = [[item for goal in body for item in describe_goal(goal)] for body in bodies]
            if len(alternatives) == 1:
                children = alternatives[0]
            else:
                children = [nest_items("or" if index else "either", items) for index, items in enumerate(alternatives)]
            yield from format_outline([OutlineItem(f"rule {rule_numbers[predicate]}", children)], is_numbered=False)

    def _describe_block(self, nodes: Block, *, is_whole_program: bool = False) -> list[OutlineItem]:
        """Return the items for `nodes`, covering them greedily with idioms and the longest phrases."""
        block = self._idioms.replace_idioms(nodes, is_whole_program=is_whole_program) if self._idioms else nodes
        self.mentions_cursor |= not all(map(self._is_state_preserving, block))
        keys = [self._get_phrase_key(node) for node in block]
        items: list[OutlineItem] = []
        is_initial_state = is_whole_program
        index = 0
        while index < len(block):
            node, remaining_keys = block[index], keys[index:]
            length = _count_leading_repeats(remaining_keys) if isinstance(node, Call) else 1
            if isinstance(node, Idiom):
                items.append(OutlineItem(node.phrase))
            elif match := self._match_longest_phrase(remaining_keys, length, is_initial_state, is_whole_program):
                phrase, length = match
                items.append(OutlineItem(phrase))
            else:
                items += self._describe_node(node, length)
            is_initial_state &= all(map(self._is_state_preserving, block[index : index + length]))
            index += length
        return items or [OutlineItem("do nothing")]

    def _get_phrase_key(self, node: Node | Idiom) -> Call | None:
        if isinstance(node, LoopNode):
            return get_loop_key(self._domain, node)
        return node if isinstance(node, Call) else None

    def _is_state_preserving(self, node: Node | Idiom) -> bool:
        if isinstance(node, Idiom):
            return not node.moves_cursor
        if not isinstance(node, Call):
            return False
        return self._domain.steps[node.name] is Emit or not self._primitives.find_modified_variables(node)

    def _match_longest_phrase(
        self, keys: list[Call | None], min_length: int, is_initial_state: bool, is_whole_program: bool
    ) -> tuple[str, int] | None:
        """Return the phrase for the longest prefix of `keys` that has one, and the length of that prefix.

        A phrase with anchors is preferred where they apply.
        """
        prefixes = [[START_ANCHOR], []] if is_initial_state else [[]]
        for length in range(min(self._phrases.max_key_length, len(keys)), min_length - 1, -1):
            calls = [key for key in keys[:length] if key]
            if len(calls) < length:
                continue
            suffixes = [[END_ANCHOR], []] if is_whole_program and length == len(keys) else [[]]
            for prefix in prefixes:
                for suffix in suffixes:
                    if phrase := self._phrases.find_phrase([*prefix, *calls, *suffix]):
                        return phrase, length
        return None

    def _describe_node(self, node: Node, repeat_count: int) -> list[OutlineItem]:
        """Return the generic items for `node`. If it is a step, it occurs `repeat_count` times in a row."""
        if isinstance(node, Call):
            return [OutlineItem(self._phrases.format_repetition(node, repeat_count))]
        if isinstance(node, LoopNode):
            return [self._describe_loop(node)]
        if node is Jump.BREAK:
            return [OutlineItem("stop repeating")]
        if isinstance(node, Jump):
            return [OutlineItem("this way fails" if self._needs_backtracking else "give no answer")]
        is_guard = node.then == (Jump.FAIL,) and not node.otherwise
        if self._needs_backtracking and is_guard:
            return [OutlineItem(f"check that {self._phrases.format_condition(node.condition.negation)}")]
        return self._describe_conditional(node, "if")

    def _describe_loop(self, loop: LoopNode) -> OutlineItem:
        match loop.body:
            case IfNode(exit_condition, (Jump.BREAK,), ()), Call() as step:
                phrase = self._phrases.format_loop(step, exit_condition)
                return OutlineItem(phrase, is_compound=phrase.startswith("until"))
            case IfNode(exit_condition, (Jump.BREAK,), ()), *body:
                heading = f"until {self._phrases.format_condition(exit_condition)}, repeat"
                return OutlineItem(heading, self._describe_block(tuple(body)), is_compound=True)
        return OutlineItem("repeat", self._describe_block(loop.body), is_compound=True)

    def _describe_conditional(self, node: IfNode, keyword: str) -> list[OutlineItem]:
        """Return one item for each branch of `node`. The first begins with `keyword`."""
        heading = f"{keyword} {self._phrases.format_condition(node.condition)},"
        then_item = nest_items(heading, self._describe_block(node.then))
        match node.otherwise:
            case ():
                else_items = []
            case IfNode(failure_condition, (Jump.FAIL,), ()), *guarded_nodes if guarded_nodes:
                conditional = IfNode(failure_condition.negation, tuple(guarded_nodes), (Jump.FAIL,))
                else_items = self._describe_conditional(conditional, "otherwise, if")
            case (IfNode() as conditional,):
                else_items = self._describe_conditional(conditional, "otherwise, if")
            case _:
                else_items = [nest_items("otherwise,", self._describe_block(node.otherwise))]
        return [then_item, *(item._replace(is_else_branch=True) for item in else_items)]


def _count_leading_repeats(keys: list[Call | None]) -> int:
    """Return the length of the run of equal keys at the start of `keys`."""
    return len(list(takewhile(lambda key: key == keys[0], keys)))
