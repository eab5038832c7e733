from asp_playgol import DomainSpec, Library
from asp_playgol.agent.history import Episode, EpisodeHistory
from asp_playgol.agent.program_cache import ProgramCache
from asp_playgol.agent.synthesizer import AgentSynthesizer, TextProgram
from asp_playgol.logic.program import Call, Program

PAIRS = [("say cat", "cat"), ("say horse", "horse"), ("say ox", "ox")]


def create_synthesizer():
    return AgentSynthesizer(DomainSpec.find("instincts").load(), 50_000)


def synthesize_program(positives, negatives=()):
    return create_synthesizer().synthesize_program(Library(), positives, negatives)


def test_program_is_short_and_its_work_is_counted():
    synthesizer = create_synthesizer()
    text_program = synthesizer.synthesize_program(Library(), PAIRS)
    assert synthesizer.total_work > 0
    assert all(text_program.compute_output(question) == answer for question, answer in PAIRS)
    (body,) = text_program.program.task_definitions["#1"]
    assert len(body) == 2


def test_negative_example_excludes_its_output():
    question = "say two words"
    rejected_answer = synthesize_program(PAIRS).compute_output(question)
    assert synthesize_program(PAIRS, [(question, rejected_answer)]).compute_output(question) != rejected_answer


def test_search_returns_none_if_no_program_exists():
    assert synthesize_program([("a", "xq"), ("b", "zw"), ("c", "kp")]) is None


def test_first_consistent_program_is_selected_and_selection_keeps_the_order():
    history, cache = EpisodeHistory(), ProgramCache()
    for question, answer in PAIRS:
        history.add_episode(Episode(question, answer, True, expected_answer=answer))
    first_program, second_program = synthesize_program(PAIRS), synthesize_program(PAIRS)
    inconsistent_program = synthesize_program([(question, "say") for question, _ in PAIRS])
    for program in (second_program, first_program, inconsistent_program):
        cache.move_to_front(program)
    assert cache.select_program("say hen", history, ()).program is first_program
    assert cache.select_program("", history, ["say"]) is None
    assert cache.programs == [inconsistent_program, first_program, second_program]
    cache.move_to_front(second_program)
    assert cache.select_program("say hen", history, ()).program is second_program


def test_formatted_clauses_avoid_the_names_of_primitives_and_called_skills():
    task_definitions = {"#1": ((Call("swap"), Call("#2")),), "#2": ((Call("echo"), Call("echo_1")),)}
    skills = dict.fromkeys(["echo", "echo_1"], ((Call("copy1"),),))
    program = TextProgram(DomainSpec.find("instincts").load(), Program("#1", task_definitions, skills))
    assert program.format_clauses("swap")[0] == "swap_1(A,B):-swap(A,C),swap_1_1(C,B)."
    assert program.format_clauses("echo") == [
        "echo_2(A,B):-swap(A,C),echo_2_1(C,B).",
        "echo_2_1(A,B):-echo(A,C),echo_1(C,B).",
    ]
