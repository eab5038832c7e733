"""Running a learned program on a task's queries and tests, with a timeout of its own."""

import time
from collections.abc import Sequence
from enum import Enum
from typing import Any, NamedTuple

from asp_playgol.domain import Domain, State
from asp_playgol.domain.interpreter import Answer, Interpreter, NonTerminationError, RunLimitError
from asp_playgol.logic.program import Call, Program


class AnswerStatus(Enum):
    UNKNOWN = "a limit or the timeout was reached before the first answer"


class QueryAnswers(NamedTuple):
    answers: list[Any]
    """None where the program fails, or where its answer is unknown."""
    unknown_count: int


class TestScore(NamedTuple):
    accuracy: float | None
    """The fraction correct among the tests whose answer is known, or None if there are none."""
    unknown_count: int


class ProgramScorer:
    """Runs programs until `timeout_seconds` have passed since its creation. Later answers are unknown."""

    def __init__(self, domain: Domain, timeout_seconds: float) -> None:
        self._domain = domain
        self._start_time = time.monotonic()
        self._timeout_seconds = timeout_seconds
        self.timed_out = False

    @property
    def elapsed_seconds(self) -> float:
        return time.monotonic() - self._start_time

    def answer_queries(self, program: Program, queries: Sequence[Any]) -> QueryAnswers:
        """Return the output of the first answer of `program` to each of `queries`."""
        interpreter = Interpreter(self._domain, program.definitions)
        answers = [self._run_program(interpreter, program, self._domain.read_initial_state(query)) for query in queries]
        outputs = [
            None if answer is AnswerStatus.UNKNOWN else self._domain.to_output_value(answer) for answer in answers
        ]
        return QueryAnswers(outputs, answers.count(AnswerStatus.UNKNOWN))

    def score_tests(self, program: Program, pairs: Sequence[Sequence[Any]]) -> TestScore:
        """Return the accuracy of `program` on `pairs` of an input and its expected output."""
        interpreter = Interpreter(self._domain, program.definitions)
        known_count = correct_count = 0
        for pair in pairs:
            example = self._domain.read_example(*pair)
            answer = self._run_program(interpreter, program, example.start)
            if answer is not AnswerStatus.UNKNOWN:
                known_count += 1
                correct_count += answer is not None and example.accepts_answer(self._domain, *answer)
            elif self.timed_out:
                break
        return TestScore(correct_count / known_count if known_count else None, len(pairs) - known_count)

    def _run_program(self, interpreter: Interpreter, program: Program, state: State) -> Answer | AnswerStatus | None:
        """Return the first answer, or None if the program fails or provably does not terminate."""
        if self.elapsed_seconds > self._timeout_seconds:
            self.timed_out = True
            return AnswerStatus.UNKNOWN
        try:
            return next(interpreter.iter_answers(Call(program.target), state), None)
        except RunLimitError:
            return AnswerStatus.UNKNOWN
        except NonTerminationError:
            return None
