"""The curriculum file: a teacher's message format, and tasks as question and answer templates with random slots."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from random import Random

from asp_playgol.agent.text_templates import TextTemplate, parse_curriculum_text, parse_text_template, sample_word
from asp_playgol.errors import quote_value
from asp_playgol.io.documents import DocumentValue, read_document
from asp_playgol.io.files import PathLike, parse_path
from asp_playgol.resources import get_resource_directory

type SlotDistribution = str | list[str]
"""A key of `_ALPHABETS`, or a list of values to choose from uniformly."""

_ALPHABETS = {"word": string.ascii_lowercase, "words": string.ascii_lowercase, "number": string.digits}


@dataclass(frozen=True)
class CurriculumTask:
    name: str
    forms: Sequence[tuple[TextTemplate, TextTemplate]]
    """Pairs of a question template and its answer template."""
    slot_distributions: Mapping[str, SlotDistribution] = field(default_factory=dict)

    def sample_example(self, random: Random) -> tuple[str, str]:
        """Return a random question and its answer."""
        question, answer = random.choice(self.forms)
        slot_values = {slot: self._sample_slot_value(slot, random) for slot in question.slots}
        return question.render_text(slot_values), answer.render_text(slot_values)

    def _sample_slot_value(self, slot: str, random: Random) -> str:
        distribution = self.slot_distributions.get(slot, "word")
        if isinstance(distribution, list):
            return random.choice(distribution)
        word_count = random.randint(2, 4) if distribution == "words" else 1
        return " ".join(sample_word(random, _ALPHABETS[distribution]) for _ in range(word_count))


@dataclass(frozen=True)
class TeacherFormat:
    """The teacher's delimiters and feedback templates."""

    question_end: str
    answer_end: str
    """If it is empty, the teacher reads as many characters as the expected answer has."""
    feedback_end: str
    positive_feedback: Sequence[TextTemplate]
    negative_feedback: Sequence[TextTemplate]


@dataclass(frozen=True)
class Curriculum:
    teacher_format: TeacherFormat
    tasks: Sequence[CurriculumTask]


def read_curriculum(path: PathLike | None = None) -> Curriculum:
    """Return the curriculum in the file `path`, or the shipped curriculum if `path` is None."""
    if path is None:
        path = get_resource_directory("domains") / "instincts" / "curriculum.yaml"
    fields = read_document(parse_path("path", path)).get_fields(("teacher", "tasks"), required=("teacher", "tasks"))
    if not (task_values := fields["tasks"].get_items()):
        raise fields["tasks"].make_mismatch_error("at least one task")
    teacher_format = _parse_teacher_format(fields["teacher"])
    return Curriculum(teacher_format, [_parse_task(value, teacher_format.answer_end) for value in task_values])


def _parse_teacher_format(value: DocumentValue) -> TeacherFormat:
    keys = ("question_end", "answer_end", "feedback_end", "right", "wrong")
    fields = value.get_fields(keys, required=keys)
    question_end, answer_end, feedback_end = (parse_curriculum_text(fields[key]) for key in keys[:3])
    if len(answer_end) > 1 or answer_end == " ":
        raise fields["answer_end"].make_mismatch_error('one character other than a space, or ""')
    return TeacherFormat(
        question_end, answer_end, feedback_end, _parse_feedback(fields["right"]), _parse_feedback(fields["wrong"])
    )


def _parse_feedback(value: DocumentValue) -> list[TextTemplate]:
    """Return the templates of `value`, which is one phrase or a list of them."""
    phrases = value.get_items() if isinstance(value.raw, list) else [value]
    if not phrases:
        raise value.make_mismatch_error("at least one phrase")
    return [parse_text_template(phrase, ("answer", "question")) for phrase in phrases]


def _parse_task(value: DocumentValue, answer_end: str) -> CurriculumTask:
    """Return the task in `value`, which has `forms`, or its own `question` and `answer`, or both."""
    fields = value.get_fields(("name", "question", "answer", "forms", "draw"), required=("name",))
    form_keys = ("question", "answer")
    form_values = fields["forms"].get_items() if "forms" in fields else []
    all_form_fields = [form.get_fields(form_keys, required=form_keys) for form in form_values]
    if fields.keys() & form_keys or not all_form_fields:
        all_form_fields.append(value.get_fields(fields, required=form_keys))
    forms = [_parse_form(form_fields, answer_end) for form_fields in all_form_fields]
    slots = {slot for question, _ in forms for slot in question.slots}
    draw_entries = fields["draw"].get_entries() if "draw" in fields else {}
    for slot, entry in draw_entries.items():
        if slot not in slots:
            raise entry.make_error(f"no question of this task has the slot {quote_value(slot)}")
    name = fields["name"].get_text()
    return CurriculumTask(name, forms, {slot: _parse_distribution(entry) for slot, entry in draw_entries.items()})


def _parse_form(fields: Mapping[str, DocumentValue], answer_end: str) -> tuple[TextTemplate, TextTemplate]:
    question = parse_text_template(fields["question"])
    answer = parse_text_template(fields["answer"], question.slots)
    if not question.segments:
        raise fields["question"].make_mismatch_error("a question")
    if answer_end and any(answer_end in segment.literal for segment in answer.segments):
        raise fields["answer"].make_error(f"an answer cannot contain {quote_value(answer_end)}, which is answer_end")
    return question, answer


def _parse_distribution(value: DocumentValue) -> SlotDistribution:
    if isinstance(value.raw, list) and value.raw:
        return [parse_curriculum_text(item) for item in value.get_items()]
    if not isinstance(value.raw, str) or value.raw not in _ALPHABETS:
        raise value.make_mismatch_error(f"{', '.join(_ALPHABETS)} or a list of choices")
    return value.get_text()
