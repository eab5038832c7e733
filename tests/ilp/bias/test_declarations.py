"""Each declaration and rule of a bias restricts the program, or is rejected with its location."""

import pytest

import asp_playgol
from asp_playgol import InputError

ROADS = "road(a,b). road(b,c). road(c,d). road(d,e)."
TWO_HOP_EXAMPLES = "pos(f(a,c)). pos(f(b,d)). pos(f(c,e)). neg(f(a,b)). neg(f(a,d)). neg(f(c,a))."
ROAD_BIAS = "head_pred(f,2). body_pred(road,2).\n"
FAST_OVERRIDES = {"build.without": ["extensions", "wider", "deeper", "revision"], "build.timeout": 60}


@pytest.fixture
def learn_directory(tmp_path, workers):
    def build_directory(background, examples, bias, overrides=FAST_OVERRIDES):
        for name, text in (("bk.pl", background), ("exs.pl", examples), ("bias.pl", bias)):
            (tmp_path / name).write_text(text)
        return asp_playgol.build(asp_playgol.read_build_file(tmp_path, overrides), jobs=workers).tasks[0]

    return build_directory


@pytest.mark.parametrize(
    "overrides", [{"build.without": ["extensions"]}, {"metarules": ["inverse", "chain"], "build.max_clauses": 1}]
)
@pytest.mark.slow
def test_directions_apply_to_invented_predicates_and_metarules(learn_directory, overrides):
    bias = ROAD_BIAS + "enable_pi. direction(f,(in,out)). direction(road,({}))."
    assert learn_directory(ROADS, TWO_HOP_EXAMPLES, bias.format("in,out"), FAST_OVERRIDES | overrides).solved
    result = learn_directory(ROADS, TWO_HOP_EXAMPLES, bias.format("in,in"), FAST_OVERRIDES | overrides)
    assert result.status == "no_program"
    assert "directions or constraints of the bias" in result.reason


def test_constraints_apply_to_metarules(learn_directory):
    bias = "head_pred(f,1). body_pred((p;q),1). :- body_literal(_,{},_,_)."
    for banned, allowed in ("pq", "qp"):
        result = learn_directory("p(1). q(1).", "pos(f(1)). neg(f(2)).", bias.format(banned), {"metarules": ["same"]})
        assert result.to_json()["program"] == f"f(A):-{allowed}(A)."


def test_unique_type_has_no_variable_outside_the_head(learn_directory):
    bias = "head_pred(f,1). body_pred(road,2). type(f,(town,)). type(road,(town,town))."
    examples = "pos(f(a)). pos(f(d)). neg(f(e))."
    assert learn_directory(ROADS, examples, bias).solved
    assert learn_directory(ROADS, examples, bias + "unique_type(town).").status == "no_program"


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        (":- size(N), N > 2.", "size/1 is neither defined"),
        (":- num_recursive(f,N), N > 0.", "num_recursive/2 is neither defined"),
        (":- not num_clauses(f,(1;2)).", "num_clauses/2 is neither defined"),
        (":- #count { V : body_vars(_,V) } > 2.", "body_vars/2 is neither defined"),
        (":- body_literal(_,road,_).", "body_literal/3 is neither defined"),
        ("custom_max_size(2).", "Popper's custom_max_size/1 is not supported"),
        ("direction(road,(in,)).", "direction of road: expected as many as its arity, 2"),
        ("direction(road,(in,both)).", "direction of road: expected in or out"),
    ],
)
def test_unenforceable_rule_is_rejected_with_its_line(learn_directory, rule, message):
    with pytest.raises(InputError, match=rf"bias\.pl, line 2: {message}"):
        learn_directory(ROADS, TWO_HOP_EXAMPLES, ROAD_BIAS + rule)


def test_bias_may_call_its_own_predicates_and_absent_flags(learn_directory):
    rules = "size(2). #defined banned/1. :- body_size(_,N), size(M), N > M, not enable_pi. :- banned(_)."
    assert learn_directory(ROADS, TWO_HOP_EXAMPLES, ROAD_BIAS + rules).solved
