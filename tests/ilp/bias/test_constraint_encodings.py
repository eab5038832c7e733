"""The answer sets of vocabulary.lp and bias.lp on small instances."""

import clingo
import pytest

from asp_playgol.solver.asp_program import read_encoding

TYPED_HEAD = """
    type(f,(a,)). type(g,(a,b)). type_pos((a,),0,a). type_pos((a,b),0,a). type_pos((a,b),1,b).
    head_literal(0,f,1,(0,)). vars(1,(0,)). var_pos(0,(0,),0).
    vars(2,(0,1);2,(1,0)). var_pos(0,(0,1),0;1,(0,1),1;1,(1,0),0;0,(1,0),1).
"""


def solve_encoding(name, facts):
    """Return the shown atoms of each answer set. Any warning from clingo fails the test."""
    control = clingo.Control(["0", "--project"], lambda _, message: pytest.fail(message))
    control.add(facts + read_encoding(name))
    control.ground()
    with control.solve(yield_=True) as models:
        return sorted(" ".join(sorted(map(str, model.symbols(shown=True)))) for model in models)


def test_vocabulary_numbers_the_chosen_clauses():
    facts = 'chosen(4;7). background_call(4,1,"a";5,1,"b"). recursive_call(7,2). #show uses/3. #show calls/3.'
    assert solve_encoding("vocabulary", facts) == ['calls(2,2,1) uses(1,1,"a")']


def test_vocabulary_guesses_the_literals_of_a_partial_clause():
    facts = 'partial_clause. chosen(1). background_name("a"). max_body_length(1). :- head(2..3,1). #show uses/3.'
    assert solve_encoding("vocabulary", facts) == ["", 'uses(1,1,"a")']


def test_bias_completes_a_clause_only_with_well_typed_literals():
    facts = TYPED_HEAD + "completion_predicate(g,2). #show var_type/3."
    assert solve_encoding("bias", facts) == ["var_type(0,0,a)", "var_type(0,0,a) var_type(0,1,b)"]


@pytest.mark.parametrize(("flag", "expected"), [("needs_body_size.", "body_size(0,1)"), ("", "")])
def test_bias_derives_body_size_only_on_request(flag, expected):
    assert solve_encoding("bias", f"{TYPED_HEAD} body_literal(0,g,2,(0,1)). {flag} #show body_size/2.") == [expected]
