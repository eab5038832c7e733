from contextlib import suppress
from random import Random

import pytest

from asp_playgol import InputError, Teacher


def test_template_operations_apply_in_order(create_curriculum):
    task = {"question": "{a}+{b}", "answer": "{{{a,b:interleave upper rest}}}", "draw": {"a": ["abc"], "b": ["xy"]}}
    assert create_curriculum(task).tasks[0].sample_example(Random(1)) == ("abc+xy", "{XBYC}")


@pytest.mark.parametrize(
    ("task", "message"),
    [
        (("say {a}", "{b}"), r'tasks\[1\].answer: unknown slot "b"'),
        (("say {a}", "{a:shout}"), "unknown operation"),
        (("say {a", "x"), "Write a literal brace"),
        (("say {a.b}", "x"), "expected slots"),
        (("say {a}", "{a}!"), "cannot contain"),
        (("", "x"), "expected a question"),
        ({"question": "say"}, "expected the key answer"),
        ({"question": "{a}", "answer": "{a}", "draw": {"a": "verb"}}, "list of choices"),
        ({"question": "{a}", "answer": "{a}", "draw": {"b": "word"}}, "has the slot"),
    ],
)
def test_invalid_task_error_has_its_location(create_curriculum, task, message):
    with pytest.raises(InputError, match=message):
        create_curriculum(task)


def test_random_template_is_rejected_or_renders(create_curriculum):
    random, rendered_count = Random(1), 0
    fragments = ["{", "}", "{a}", "{a:", ":", ",", " ", "a", "!r", "initials", "interleave", "last}", "rest "]
    for _ in range(300):
        with suppress(InputError):
            task = create_curriculum(("say {a}", "".join(random.choices(fragments, k=3)))).tasks[0]
            rendered_count += task.sample_example(random)[0].startswith("say ")
    assert rendered_count > 20


def test_teacher_penalizes_interruptions_and_wrong_answers(create_curriculum):
    received_steps = []
    (outcome,) = Teacher(create_curriculum(("hi", "ho")), 1, 2).teach(lambda *step: received_steps.append(step) or "!")
    assert "".join(char for _, char in received_steps) == "hi?no, ho|hi?"
    assert [reward for reward, _ in received_steps] == [0] + [-1] * 12
    assert outcome == ("task 1", False, 2, 13)
