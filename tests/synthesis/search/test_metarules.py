"""The metarules and the user's constraints restrict the programs of every stage."""

import pytest
from support import format_result_program, solve_task

from asp_playgol import BuildFile, DomainSpec, PlaySettings, Task, build
from asp_playgol.logic.metarules import parse_metarules
from asp_playgol.solver.user_rules import read_constraints
from asp_playgol.synthesis.play.schedules import ONE_TEST
from asp_playgol.synthesis.search.schedules import REUSE
from asp_playgol.synthesis.search.skeletons import enumerate_skeletons

METARULE_NAMES = ["ident", "precon", "postcon", "chain", "tailrec", "guard"]
THREE_STEP_METARULE = "P(A,B) :- Q(A,C), R(C,D), S(D,B)"
SOURCE = """
from asp_playgol import Domain

def domain(metarules=None):
    return Domain(
        steps={
            "up": lambda n: n + 1 if n < 40 else None,
            "down": lambda n: n - 1 if n else None,
            "hop": lambda n: n + 2 if n < 39 else None,
        },
        tests={"round": lambda n: n % 10 == 0, "odd_one": lambda n: n % 10 != 0},
        metarules=metarules,
        sample_input=lambda random: random.randrange(40),
    )
"""
ROUND_UP_EXAMPLES = [[3, 10], [11, 20], [29, 30], [30, 30], [15, 20]]


def make_number_domain(*metarules):
    return DomainSpec("numbers.py", {"metarules": list(metarules or METARULE_NAMES)}, SOURCE)


def enumerate_skeleton_texts(names, bound=ONE_TEST):
    return set(map(str, enumerate_skeletons(parse_metarules(names), bound, 5)))


@pytest.mark.parametrize("name", ["precon", "postcon", "chain", "tailrec", "guard"])
def test_skeleton_set_is_monotonic_in_the_metarules(name):
    assert enumerate_skeleton_texts([other for other in METARULE_NAMES if other != name]) <= enumerate_skeleton_texts(
        METARULE_NAMES
    )


def test_loop_requires_a_recursive_metarule_and_zero_iterations_require_guard():
    loop = "p1 = T0 | T1 s2 p1"
    assert loop in enumerate_skeleton_texts(METARULE_NAMES) - enumerate_skeleton_texts(set(METARULE_NAMES) - {"guard"})
    assert not any(text.count("p1") > 1 for text in enumerate_skeleton_texts(set(METARULE_NAMES) - {"tailrec"}))
    assert solve_task(make_number_domain(), ROUND_UP_EXAMPLES, test=[[21, 30]], complete=False).accuracy == 1
    assert not solve_task(make_number_domain("ident", "chain", "precon"), ROUND_UP_EXAMPLES, complete=False).solved


def test_metarule_may_be_a_fact():
    assert format_result_program(solve_task(make_number_domain("P(A,A)."), [[3, 3], [20, 20]])) == "f(A,A)."


@pytest.mark.slow
def test_play_and_build_use_a_single_metarule_of_three_steps(workers):
    texts = enumerate_skeleton_texts([THREE_STEP_METARULE], REUSE._replace(max_bodies=2))
    assert {len(text.split(" = ")[1].split(";")[0].split()) for text in texts} == {3, 5}
    tasks = [Task("one", [[3, 4], [20, 21]]), Task("far", [[0, 31], [5, 36]])]
    report = build(BuildFile(make_number_domain(THREE_STEP_METARULE), tasks, PlaySettings(tasks=40)), jobs=workers)
    assert report.play.predicates > 0
    assert report.tasks[1].library_used
    assert {len(clause.body) for result in report.tasks for clause in result.program} == {3}


def test_metarule_may_fix_or_repeat_a_predicate():
    named = solve_task(make_number_domain("P(A,B) :- down(A,C), Q(C,B)"), [[5, 6], [7, 8]], complete=False)
    assert format_result_program(named) == "f(A,B):-down(A,C),hop(C,B)."
    twice = solve_task(make_number_domain("P(A,B) :- Q(A,C), Q(C,B)"), [[0, 8], [3, 11]], complete=False)
    assert format_result_program(twice) == "f(A,B):-f_1(A,C),f_1(C,B).\nf_1(A,B):-hop(A,C),hop(C,B)."


@pytest.fixture
def solve_constrained(tmp_path):
    def solve_with_rules(rules, train, **settings):
        (tmp_path / "rules.lp").write_text(rules)
        return solve_task(make_number_domain(), train, constraints=read_constraints(tmp_path / "rules.lp"), **settings)

    return solve_with_rules


@pytest.mark.parametrize(
    ("rules", "program"),
    [
        ("", "f(A,B):-hop(A,B)."),
        (':- uses(_,_,"hop").', "f(A,B):-up(A,C),up(C,B)."),
        (':- instance(_,"ident"). :- uses(_,_,"round"). :- uses(_,_,"odd_one").', "f(A,B):-up(A,C),up(C,B)."),
        (':- uses(_,1,"hop"). :- uses(_,1,"up"). :- head(_,P), P > 1.', "f(A,B):-odd_one(A),hop(A,B)."),
    ],
)
def test_constraints_select_the_cheapest_allowed_program(solve_constrained, rules, program):
    assert format_result_program(solve_constrained(rules, [[1, 3], [5, 7]], complete=False)) == program


def test_constraints_can_require_a_predicate_or_left_nesting(solve_constrained):
    assert "down" in format_result_program(
        solve_constrained(':- not uses(_,_,"down").', [[1, 3], [5, 7]], complete=False)
    )
    left_nested = solve_constrained(':- calls(_,2,_). :- uses(_,_,"hop").', [[1, 4], [5, 8]], complete=False)
    assert format_result_program(left_nested).startswith("f(A,B):-f_1(A,C),up(C,B).")


def test_constraints_apply_to_loops_and_the_complete_search(solve_constrained):
    assert "guard" not in solve_constrained(':- instance(_,"guard").', ROUND_UP_EXAMPLES[:3], test=[[21, 30]]).metarules
    assert solve_constrained(':- uses(_,_,"up"). :- uses(_,_,"down").', [[1, 2]], max_clauses=3).status == "no_program"


def test_constraint_names_are_quoted_automatically(tmp_path):
    (tmp_path / "rules.lp").write_text(":- uses(_,_,copy1), instance(_,chain).")
    assert read_constraints(tmp_path / "rules.lp") == '#false :- uses(_,_,"copy1"); instance(_,"chain").'


@pytest.mark.parametrize(
    ("name", "message"), [("coppy1", 'Is it "copy1"'), ("is_text", "without its constant"), ("copy_2_times", "Solved")]
)
def test_constraint_on_a_misspelled_primitive_is_rejected(name, message, tmp_path, cli):
    (tmp_path / "rules.lp").write_text(f':- uses(_,_,"{name}").')
    (tmp_path / "b.yaml").write_text("{domain: strings, tasks: [{name: f, train: [[ab, a], [cd, c]]}]}")
    run = cli("build", "b.yaml", "--constraints", "rules.lp", "--play", 0, "--seed", 2)
    assert message in run.stdout + run.stderr
    assert ("--seed had no effect" in run.stderr) == (message == "Solved")
