import string
from random import Random

import pytest

from asp_playgol import Agent, InputError, Library, SavedLibrary, Teacher, read_curriculum
from asp_playgol.agent import memory
from asp_playgol.agent.history import Episode
from asp_playgol.logic.parser import parse_clause
from asp_playgol.logic.program import from_clauses

SPELL, SHOUT = ("spell {a}", "{a:spell}"), ("shout {a}", "{a:upper}")
SHOUT_AND_SPELL = ("both {a} {b}", "{a:upper}/{b:spell}")


def collect_reply_sources(agent, curriculum, max_questions=40):
    """Teach `curriculum`, and return the source of the last reply in each task, or None for a failed task."""
    outcomes = Teacher(curriculum, 1, max_questions).teach(agent.step)
    return [agent.reply.source if outcome.passed else None for outcome in outcomes]


@pytest.mark.slow
def test_shipped_curriculum_is_learned_by_programs_except_the_lookup_task():
    curriculum = read_curriculum()
    expected = ["rote" if task.name == "capitals" else "program" for task in curriculum.tasks]
    assert collect_reply_sources(Agent(), curriculum) == expected


@pytest.mark.parametrize(
    ("question_end", "answer_end", "feedback_end", "right", "wrong"),
    [
        (".", ".", ";", "good! ", "wrong! {answer}."),
        ("?", "#", "\n", "ok", "expected <{answer}> instead"),
        (" =>", "!", "/", ["fine", "great, go on"], ["nope: {answer}", "sorry, it was {answer}"]),
        ("?", "", "|", "yes", "{answer} is the answer"),
        ("?", "?", "?", "yes", "no {answer}"),
        ("!", "$", "~", "", "it is {answer}$"),
        ("= ", "\n", "\n", "+", "- {answer}"),
        (":", ";", ". ", "Right", "No. I wanted {answer}; try second_agent"),
    ],
)
@pytest.mark.sampled
def test_message_format_is_inferred_without_prior_skills(
    create_curriculum, question_end, answer_end, feedback_end, right, wrong
):
    delimiters = {"question_end": question_end, "answer_end": answer_end, "feedback_end": feedback_end}
    curriculum = create_curriculum(("echo {a}", "{a}"), SPELL, right=right, wrong=wrong, **delimiters)
    assert collect_reply_sources(Agent(work=30_000), curriculum) == ["program", "program"]


@pytest.mark.parametrize("seed", range(3))
def test_keyword_may_follow_its_operands(create_curriculum, seed):
    curriculum = create_curriculum(
        {"question": "{a} last", "answer": "{a}", "draw": {"a": "words"}}, wrong="was {answer}"
    )
    assert all(outcome.passed for outcome in Teacher(curriculum, seed, 25).teach(Agent().step))


def test_correction_may_repeat_the_question(create_curriculum):
    curriculum = create_curriculum(("swap: {a} {b}", "{b} {a}"), wrong="sorry, {question} gives {answer}")
    assert collect_reply_sources(Agent(), curriculum) == ["program"]


def test_no_answer_is_sent_during_the_observation_phase(create_curriculum):
    agent, output = Agent(), []
    list(
        Teacher(create_curriculum(SPELL), 1, 5).teach(
            lambda *arguments: output.append(agent.step(*arguments)) or output[-1]
        )
    )
    assert not any(map(str.isalnum, output))
    assert agent.effort == 0


def test_short_program_is_learned_from_rewards_alone(create_curriculum):
    curriculum = create_curriculum(("echo {a}", "{a}"), right="", wrong="")
    assert collect_reply_sources(Agent(), curriculum, 150) == ["program"]


def test_character_mapping_is_learned_by_elimination(create_curriculum):
    forms = [{"question": question, "answer": answer} for question, answer in zip("abcd", "cadb", strict=True)]
    curriculum = create_curriculum({"forms": forms}, question_end="", answer_end="", right="", wrong="")
    assert all(collect_reply_sources(Agent(), curriculum, 60))


def test_feedback_may_precede_its_reward():
    agent, random = Agent(), Random(1)
    reward, correct_flags = 0, []
    for _ in range(20):
        word = "".join(random.sample(string.ascii_lowercase, 5))
        first_char, *other_chars = f"say {word}."
        agent.step(reward, first_char)
        output = [agent.step(0, char) for char in other_chars][-1]
        while not output.endswith("."):
            output += agent.step(0, " ")
        correct_flags.append(output == f"{word}.")
        reward = 1 if correct_flags[-1] else -1
        for char in "Fine. " if correct_flags[-1] else f"It is {word}. ":
            agent.step(0, char)
    assert all(correct_flags[-10:])


def test_task_switch_adds_the_last_program_to_the_skills(create_curriculum):
    new_skills = []
    agent = Agent(on_skill=new_skills.append)
    outcomes = Teacher(create_curriculum(SPELL, SHOUT)).teach(agent.step)
    next(outcomes)
    assert new_skills == []
    next(outcomes)
    assert new_skills and set(new_skills) == set(agent.skills.costs)
    assert '"spell ' in "".join(agent.skills.examples.values())


@pytest.mark.slow
def test_composition_is_solved_only_with_skills(create_curriculum):
    curriculum = create_curriculum(SPELL, SHOUT, SHOUT_AND_SPELL)
    assert collect_reply_sources(Agent(play=False, work=200_000), curriculum, 16)[-1] == "program"
    agent = Agent(play=False, work=200_000, gain_skills=False)
    assert collect_reply_sources(agent, curriculum, 16) == ["program", "program", None]


def test_reused_skill_gets_a_lower_cost_and_no_duplicate(create_curriculum):
    with Agent() as agent:
        collect_reply_sources(agent, create_curriculum(SPELL))
    initial_skills = agent.skills
    with Agent(library=initial_skills) as second_agent:
        collect_reply_sources(second_agent, create_curriculum(SPELL))
    assert second_agent.skills.definitions == initial_skills.definitions
    assert sum(second_agent.skills.costs.values()) < sum(initial_skills.costs.values())


def test_repeated_task_needs_no_further_search(create_curriculum):
    agent = Agent()
    work_totals = [agent.effort for _ in Teacher(create_curriculum(SPELL, SHOUT, SPELL)).teach(agent.step)]
    assert work_totals[0] < work_totals[1] == work_totals[2]


def test_strings_library_is_usable_as_initial_skills(create_curriculum, tmp_path):
    clauses = ["dots(A,B):-upper1(A,C),write_text(C,D,'.'),lower1(D,E),write_text(E,F,'.'),upper1(F,B)."]
    library = Library(from_clauses(map(parse_clause, clauses)), {"dots": 12})
    SavedLibrary("strings", {}, library).save(tmp_path / "played.json")
    agent = Agent(library=tmp_path / "played.json")
    for word in ("abcd", "hijk", "wxyz"):
        agent.policy.learn_from_episode(Episode(f"go {word}", f"{word[0].upper()}.{word[1]}.{word[2].upper()}", True))
    assert agent.policy.answer_question("go mnop") == "M.n.O"
    assert "dots" in agent.reply.program.program.library_definitions


def test_random_input_always_gets_one_output_character():
    agent, random = Agent(work=2000), Random(1)
    for _ in range(25):
        alphabet = random.sample('ab1.;é\0"\\\n😀', 3) + [" "] * random.choice([0, 1, 60])
        reward_rate = random.random() ** 3
        for _ in range(100):
            sign = random.choice([-1, -1, 1])
            reward = sign if random.random() < reward_rate else 0
            assert len(agent.step(reward, random.choice(alphabet))) == 1


def test_memory_evicts_the_least_recently_stored_question(monkeypatch):
    monkeypatch.setattr(memory, "MAX_MEMORY_ENTRIES", 2)
    correction_memory = memory.CorrectionMemory()
    for question in "abac":
        correction_memory.record_episode(Episode(question, "", False, "no"))
    assert [bool(correction_memory.get_entry(question)) for question in "abc"] == [True, False, True]


def test_invalid_arguments_are_rejected():
    with pytest.raises(InputError, match="one character"):
        Agent().step(0, "ab")
    with pytest.raises(InputError, match="writes text"):
        Agent("robots")
