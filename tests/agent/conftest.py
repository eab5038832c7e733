import json

import pytest

from asp_playgol import read_curriculum

DEFAULT_TEACHER = {"question_end": "?", "answer_end": "!", "feedback_end": "|", "right": "yes", "wrong": "no, {answer}"}


@pytest.fixture
def create_curriculum(tmp_path):
    """Return a function that writes and reads curriculum.json. A task is a (question, answer) pair or a mapping."""

    def write_curriculum(*tasks, **teacher_overrides):
        mappings = [task if isinstance(task, dict) else {"question": task[0], "answer": task[1]} for task in tasks]
        named_tasks = [{"name": f"task {number}", **task} for number, task in enumerate(mappings, 1)]
        path = tmp_path / "curriculum.json"
        path.write_text(json.dumps({"teacher": DEFAULT_TEACHER | teacher_overrides, "tasks": named_tasks}))
        return read_curriculum(path)

    return write_curriculum
