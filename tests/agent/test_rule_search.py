from random import Random

import pytest

from asp_playgol import Agent, Teacher
from asp_playgol.agent.history import Episode

ECHO = ("echo {a}", "{a}")
UNLEARNABLE_TASKS = [(f"{word} {{a}}", "{a:code}") for word in ("hash", "scramble")]


def create_task(*forms):
    return {"forms": [{"question": question, "answer": answer} for question, answer in forms]}


def count_correct_answers(agent, task):
    examples = [task.sample_example(Random(seed)) for seed in range(100)]
    return sum(agent.policy.answer_question(question) == answer for question, answer in examples)


@pytest.mark.parametrize(
    "task",
    [
        create_task(("mirror {a}{a:reverse}", "true"), ("mirror {a}{b}", "false")),
        create_task(("pick {a} {a} {b}", "left"), ("pick {a} {b} {b}", "right"), ("pick {a} {b} {c}", "none")),
        ("size of {a}", "{a:length}"),
    ],
)
@pytest.mark.slow
def test_learned_rule_generalizes_to_new_questions(create_curriculum, task):
    agent, curriculum = Agent(work=100_000), create_curriculum(task, task, task, task)
    assert all(outcome.passed for outcome in Teacher(curriculum, 1, 60).teach(agent.step))
    assert count_correct_answers(agent, curriculum.tasks[0]) >= 95


@pytest.mark.slow
def test_program_with_two_loops_requires_pretraining(create_curriculum):
    curriculum = create_curriculum(("turn {a} {b}", "{a:reverse} {b:upper}"))
    passed = [
        next(Teacher(curriculum, 1, 18).teach(Agent(play=play, work=60_000).step)).passed for play in (True, False)
    ]
    assert passed == [True, False]


@pytest.mark.slow
def test_random_labels_add_no_skill(create_curriculum):
    with Agent(work=20_000) as agent:
        list(
            Teacher(create_curriculum(create_task(("toss {a}", "heads"), ("toss {a}", "tails"))), 1, 60).teach(
                agent.step
            )
        )
    assert not agent.skills.costs


def test_counterexample_keeps_the_history_and_three_errors_start_a_task():
    agent = Agent(play=False)
    for word in ["ab", "cde", "fghi", "jk", "lmn", "opqr", "st", "uvw", "xyza", "bc", "def", "ghij"]:
        agent.policy.answer_question(f"say {word}")
        agent.policy.learn_from_episode(Episode(f"say {word}", word, True))
    agent.policy.learn_from_episode(Episode("say no more", "no more", False, "no"))
    assert len(agent.policy.history.current_episodes) == 13
    agent.policy.learn_from_episode(Episode("say a b", "a b", False, "a"))
    agent.policy.learn_from_episode(Episode("say c d", "c d", False, "c"))
    assert len(agent.policy.history.current_episodes) == 3


@pytest.mark.parametrize(("initial_tasks", "max_questions"), [([ECHO], 210), ([], 70)])
@pytest.mark.slow
def test_unlearnable_tasks_do_not_prevent_learning_the_next(create_curriculum, initial_tasks, max_questions):
    teacher_overrides = {
        "question_end": " >",
        "answer_end": "#",
        "feedback_end": "/",
        "wrong": "sorry, it was <{answer}>",
    }
    curriculum = create_curriculum(*initial_tasks, *UNLEARNABLE_TASKS, ("front {a} {b}", "{a}"), **teacher_overrides)
    *_, last_outcome = Teacher(curriculum, 1, max_questions).teach(Agent(work=1_500, play=False).step)
    assert last_outcome.passed
    assert last_outcome.questions < 50


@pytest.mark.parametrize(
    "rule",
    [
        lambda words: min(words, key=len),
        lambda words: str(sum(word[0] == "a" for word in words)),
    ],
)
@pytest.mark.slow
def test_selection_and_counting_over_a_word_list_are_learned(rule):
    agent, random, correct_flags = Agent(work=200_000), Random(1), []
    for _ in range(40):
        sizes = random.sample(range(2, 8), random.randint(3, 6))
        words = ["".join(random.choices("abc", k=size)) for size in sizes]
        question = "which of these items: " + " ".join(words)
        correct_flags.append(agent.policy.answer_question(question) == rule(words))
        agent.policy.learn_from_episode(Episode(question, rule(words), True))
    assert all(correct_flags[-15:])


def test_lookup_task_with_new_answers_needs_no_further_search(create_curriculum):
    def create_lookup_task(values):
        return create_task(*((f"look up {key}", value) for key, value in zip("abcde", values.split(), strict=True)))

    agent, curriculum = (
        Agent(),
        create_curriculum(create_lookup_task("xy zx wv uw yy"), create_lookup_task("vv wz xu zz uy")),
    )
    work_totals = [agent.effort for outcome in Teacher(curriculum).teach(agent.step) if outcome.passed]
    assert work_totals[0] == work_totals[1] > 0


def test_last_successor_is_inferred_by_completing_the_bijection():
    agent = Agent(play=False, work=1000)
    for word, successor in [("sol", "la"), ("do", "re"), ("fa", "sol"), ("re", "mi")]:
        agent.policy.learn_from_episode(Episode(f"after {word}", successor, True))
    assert agent.policy.answer_question("after mi") == "fa"
