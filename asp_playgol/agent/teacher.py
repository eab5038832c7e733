"""Runs a curriculum one character at a time, by the rules of the General AI Challenge."""

import sys
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from asp_playgol.agent.curriculum import Curriculum, CurriculumTask
from asp_playgol.agent.message_format import MAX_MESSAGE_LENGTH, SILENCE
from asp_playgol.errors import check_callable, check_type, make_argument_error, parse_integer

type StepFunction = Callable[[int, str], str]
"""A learner, such as `Agent.step`: it takes a reward and an input character, and returns an output character."""

_PASSING_STREAK = 10
_DEFAULT_MAX_QUESTIONS = 150


class TeachingOutcome(NamedTuple):
    """The result of one task, with the numbers of questions and steps that it took."""

    name: str
    passed: bool
    questions: int
    steps: int


class Teacher:
    """Asks the tasks of `curriculum`. Each ends after 10 consecutive correct answers, or fails at `max_questions`."""

    def __init__(self, curriculum: Curriculum, seed: int = 1, max_questions: int = _DEFAULT_MAX_QUESTIONS) -> None:
        check_type("curriculum", curriculum, Curriculum, "a curriculum, from read_curriculum(path)")
        self._curriculum = curriculum
        self._seed = parse_integer("seed", seed)
        self._max_questions = parse_integer("max_questions", max_questions, (1, sys.maxsize))
        self._pending_reward = 0
        self._step_count = 0

    def teach(self, step_function: StepFunction) -> Iterator[TeachingOutcome]:
        """Run the tasks in order against `step_function`, and yield the outcome of each."""
        check_callable("step_function", step_function)
        feedback = ""
        for task_index, task in enumerate(self._curriculum.tasks):
            # With a generator for each task, its questions do not depend on the learner's earlier results.
            random = Random(f"{self._seed}/{task_index}")
            streak = question_count = 0
            initial_step_count = self._step_count
            while streak < _PASSING_STREAK and question_count < self._max_questions:
                is_correct, feedback = self._ask_question(step_function, task, random, feedback)
                streak = streak + 1 if is_correct else 0
                question_count += 1
            step_count = self._step_count - initial_step_count
            yield TeachingOutcome(task.name, streak == _PASSING_STREAK, question_count, step_count)

    def _ask_question(
        self, step_function: StepFunction, task: CurriculumTask, random: Random, previous_feedback: str
    ) -> tuple[bool, str]:
        """Send `previous_feedback` and a question. Return whether the answer is correct, and the feedback on it."""
        teacher_format = self._curriculum.teacher_format
        question, expected_answer = task.sample_example(random)
        message = previous_feedback + question + teacher_format.question_end or SILENCE
        for char in message[:-1]:
            if self._send_character(step_function, char) != SILENCE:
                self._pending_reward = -1  # the learner interrupted the message

        def is_complete(answer: str) -> bool:
            if teacher_format.answer_end:
                return answer.endswith(teacher_format.answer_end)
            return len(answer) >= len(expected_answer)

        answer = self._send_character(step_function, message[-1])
        while not is_complete(answer) and len(answer) < MAX_MESSAGE_LENGTH:
            answer += self._send_character(step_function, SILENCE)
        is_correct = answer == (expected_answer + teacher_format.answer_end or SILENCE)
        self._pending_reward = 1 if is_correct else -1
        templates = teacher_format.positive_feedback if is_correct else teacher_format.negative_feedback
        template = templates[int(random.random() * len(templates))]
        feedback = template.render_text({"question": question, "answer": expected_answer})
        return is_correct, feedback + teacher_format.feedback_end if feedback else ""

    def _send_character(self, step_function: StepFunction, char: str) -> str:
        """Send the pending reward and `char`, and return the learner's output."""
        reward, self._pending_reward = self._pending_reward, 0
        self._step_count += 1
        output = step_function(reward, char)
        if not isinstance(output, str) or not output:  # with empty outputs, an answer would never end
            raise make_argument_error("step_function", "a function that returns a character", output)
        return output
