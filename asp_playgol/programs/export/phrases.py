"""Formats calls, conditions and loops of one step in English, with the templates in `Domain.phrases`."""

from collections.abc import Sequence

from asp_playgol.domain import Domain
from asp_playgol.domain.operands import is_operand
from asp_playgol.errors import escape_unprintable, quote_value
from asp_playgol.logic.clauses import Term
from asp_playgol.logic.parser import parse_term
from asp_playgol.logic.program import Call
from asp_playgol.logic.terms import Compound, to_constant
from asp_playgol.programs.compiler.blocks import BranchCondition
from asp_playgol.programs.compiler.loops import negate_test

# In the key of a phrase, these match the start and the end of the program.
START_ANCHOR = Call("^")
END_ANCHOR = Call("$")
MAX_CONSTANT_LENGTH = 100_000


class PhraseFormatter:
    """Looks up the phrases of `domain`, and falls back on the names of the primitives.

    In the phrase of an operand, the number after `column` is replaced by its name among `columns`.
    """

    def __init__(self, domain: Domain, columns: Sequence[str] = ()) -> None:
        self._domain = domain
        self._column_names = {str(number): quote_value(name) for number, name in enumerate(columns, 1)}
        self.max_key_length = 1 + max((key.count(", ") for key in domain.phrases), default=0)

    def find_phrase(self, calls: Sequence[Call]) -> str | None:
        """Return the domain's phrase for the whole sequence `calls`, with their constants inserted, or None."""
        phrase = self._domain.phrases.get(", ".join(call.name for call in calls))
        constants = [call.constant for call in calls if call.constant is not None]
        if callable(phrase) and len(constants) == 1 and is_operand(constants[0]):
            template = phrase("{}")
            phrase = template and template.replace(quote_value("{}"), "{}")
        if not isinstance(phrase, str):
            return phrase and phrase(*constants)
        prefix, *segments = phrase.split("{}")
        constant_texts = list(map(self._format_constant, constants))
        if len(segments) != len(constant_texts):
            return f"{phrase} ({', '.join(constant_texts)})" if constant_texts else phrase
        return prefix + "".join(text + segment for text, segment in zip(constant_texts, segments, strict=True))

    def _format_constant(self, constant: Term) -> str:
        """Return a literal `constant` in quotes, and the phrase of an operand."""
        operand = parse_term(str(constant)) if is_operand(constant) else None
        if not isinstance(operand, Compound):
            return quote_value(constant, MAX_CONSTANT_LENGTH)
        phrase = self._domain.phrases.get(operand.name)
        arguments = [self._format_constant(to_constant(argument) or argument) for argument in operand.args]  # type: ignore[arg-type]
        if isinstance(phrase, str) and arguments and phrase.partition("{}")[0].endswith("column "):
            arguments[0] = self._column_names.get(arguments[0], arguments[0])
        return phrase.format(*arguments) if isinstance(phrase, str) else f"`{escape_unprintable(str(constant))}`"

    def format_call(self, call: Call) -> str:
        code = f"`{escape_unprintable(str(call))}`"
        return self.find_phrase([call]) or (f"{code} holds" if call.is_test else f"do {code}")

    def format_repetition(self, step: Call, count: int) -> str:
        """Return the phrase for `count` consecutive calls of `step`."""
        if count == 1:
            return self.format_call(step)
        phrase = self.find_phrase([Call(f"{step.name} times", count)]) if step.constant is None else None
        return phrase or f"{self.format_call(step)} {'twice' if count == 2 else f'{count} times'}"

    def format_loop(self, step: Call, exit_condition: BranchCondition) -> str:
        """Return the phrase for repeating `step` until `exit_condition` holds."""
        phrase = self._domain.phrases.get(f"{step.name} until")
        if isinstance(phrase, str) and step.constant is None:
            return phrase.replace("{}", self.format_condition(exit_condition))
        return f"until {self.format_condition(exit_condition)}, {self.format_call(step)}"

    def format_condition(self, condition: BranchCondition) -> str:
        separator = " and " if condition.is_conjunction else " or "
        return separator.join(self._format_test(test, holds) for test, holds in condition.tests)

    def _format_test(self, test: Call, holds: bool) -> str:
        """Return the statement that `test` has the truth value `holds`, by its own phrase or that of its negation."""
        negation = negate_test(self._domain, test)
        true_test, false_test = (test, negation) if holds else (negation, test)
        if true_test and (phrase := self.find_phrase([true_test])):
            return phrase
        if false_test and (phrase := self.find_phrase([false_test])):
            return f"it is not so that {phrase}"
        return self.format_call(true_test) if true_test else f"`{escape_unprintable(str(test))}` fails"
