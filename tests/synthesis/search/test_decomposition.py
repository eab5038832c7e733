"""Case trees and nested loops: programs that are assembled from the solutions of subproblems."""

import pytest
from program_builders import load_exported_function
from support import find_answer_sets, make_learner

from asp_playgol import BuildSettings, Runner, SavedProgram, Task, to_python
from asp_playgol.learner import LearningRequest
from asp_playgol.programs.export.english import explain
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.search.engine import search_programs
from asp_playgol.synthesis.search.problem import SynthesisProblem
from asp_playgol.synthesis.search.schedules import generate_schedule
from asp_playgol.synthesis.search.scorer import ExampleScorer

OTHER_STAGES = ("loops", "look-ahead", "branching-loops", "long-loops", "complete")
# Training pairs, then test pairs.
CASES = {
    "selectors": (
        {"#a": "id=a", ".wide": "class=wide", "#top": "id=top", "table": "tag=table", ".on": "class=on", "p": "tag=p"},
        {".note": "class=note", "span": "tag=span", "#footer": "id=footer"},
    ),
}
LOOPS = {
    "map": ({"a=12 bc=7 def=301": "A, BC, DEF", "width=3": "WIDTH", "x=1 yy=25": "X, YY"}, {"p=1 q=2": "P, Q"}),
    "filter": (
        {"fox=98 ant=166 elk=196": "ant;elk", "bee=27 owl=336": "owl", "cod=361 ram=48 gnu=173 yak=7": "cod;gnu"},
        {"emu=5 hen=700 pig=12 rat=450 cat=999": "hen;rat;cat"},
    ),
    "count": (
        {"x1 2y 3": "2", "a9 b8": "0", "up 7 go4": "1", "1 2 so5 3rd": "3", "40 of1 it3": "1", "k2": "0"},
        {"1 a2 3 4 b5 6": "4"},
    ),
    "body with cases": (
        {",9,6,up,": "NA,9,6,up,NA", "map,,250": "map,NA,250", "7,elm,": "7,elm,NA", ",2": "NA,2"},
        {"a,,,b,": "a,NA,NA,b,NA"},
    ),
}


@pytest.fixture(scope="module")
def learn_pairs(strings_library):
    learner = make_learner("strings", strings_library)

    def learn(train, test=(), **settings):
        task = Task("f", list(train.items()), query=list(test))
        settings = BuildSettings(timeout=60, without=OTHER_STAGES, **settings)
        return learner.learn_task(LearningRequest(task, "f", settings, keep_encoding=True), ())

    return learn


@pytest.mark.parametrize(("train", "test"), [*CASES.values(), *LOOPS.values()], ids=[*CASES, *LOOPS])
@pytest.mark.sampled
def test_assembled_program_generalizes_and_exports(learn_pairs, train, test):
    result = learn_pairs(train, test)
    assert result.stage == ("cases" if (train, test) in CASES.values() else "nested-loops")
    assert list(result.answers) == list(test.values())
    assert None not in result.metarules
    program = SavedProgram.of(result, "strings")
    assert Runner(program).run_on_texts(list(train | test)) == list((train | test).values())
    assert list(map(load_exported_function(to_python(program)), test)) == list(test.values())
    assert "`" not in explain(program)
    clauses = find_answer_sets(result.encoding, "--opt-mode=opt")[-1]
    assert sum(atom.startswith("head(") for atom in clauses) == result.clauses


def find_case_tree(library, train, **settings):
    """Return the best program of the stage `cases` alone for `train`, or None."""
    background = make_learner("strings", library).background
    examples = [background.domain.read_example(*pair) for pair in train.items()]
    constants = background.domain.constants([example.start for example in examples], list(train.values()))
    problem, budget = SynthesisProblem(background, examples, BuildSettings(**settings), constants), Budget()
    schedule = generate_schedule(problem, names=["cases"])
    return search_programs(problem, ExampleScorer(problem, budget), budget, schedule).best


@pytest.mark.parametrize("wrong_label", ["Zurich", "J. Carl"])
def test_label_error_gets_no_case(strings_library, wrong_label):
    train = {"Ann Lee": "Lee", "Bob Marley": "Marley", "Eve Ray": "Ray", "Tim Cook": "Cook", "Carl Jung": wrong_label}
    assert find_case_tree(strings_library, train) is None


@pytest.mark.slow
def test_constraints_bind_the_assembled_program(strings_library):
    train, _ = CASES["selectors"]
    assert find_case_tree(strings_library, train, constraints=":- 20 { head(C,P) }.").hypothesis.clause_count > 6
    assert find_case_tree(strings_library, train, constraints=":- 6 { head(C,P) }.") is None
