"""Differential tests: random backgrounds have the same answers as in plain SWI-Prolog and clingo."""

import random

import clingo
import pytest
from support import needs_prolog

from asp_playgol import InputError
from asp_playgol.ilp.background.swipl import PrologSession
from asp_playgol.ilp.database import Database, QueryError
from asp_playgol.ilp.spec import read_background
from asp_playgol.logic import terms
from asp_playgol.logic.parser import parse_term

FACTS = {
    "small": ["-7", "-2", "0", "1", "3", "8"],
    "positive": ["1", "2", "5"],
    "large": ["1", "46341", "2147483646", "-2147483646"],
    "huge": ["2", "2147483648", "123456789012345678901234567890"],
    "decimal": ["1", "1.0", "2.5", "-0.5", "1.0e20"],
    "mixed": ["1", "pi", "low", '"s"', "[]"],
}
VALUES = sorted({value for values in FACTS.values() for value in values} | {"4", "3.0", "3.5", "-1"})
ORACLE = """
report(Name, Value) :-
    Call =.. [Name, Value],
    ( ground(Call) -> Goal = once(Call) ; Goal = Call ),
    (   catch(findall(Value, Goal, Answers), _, fail), ground(Answers)
    ->  print(Answers)
    ;   print(error)
    ), nl.
"""


def generate_expression(rng, variables, depth=2):
    if not depth or rng.random() < 0.5:
        return rng.choice([*variables * 12, "(-3)", "0", "1", "2", "4", "70000", "1.0"])
    left, right = (generate_expression(rng, variables, depth - 1) for _ in range(2))
    if rng.random() < 0.15:
        return f"{rng.choice(['abs', '-'])}({left})"
    return f"({left} {rng.choice(['+', '-', '*', '//', 'mod', 'rem', '//', 'mod', '/'])} {right})"


def generate_goal(rng, variables, predicates, depth=2):
    """Return a goal, and append the variable that it may bind to `variables`."""
    operands = variables.copy() if variables and rng.random() < 0.95 else ["X"]
    operand, target = rng.choice(operands), rng.choice("XYZ")
    left, right = (generate_expression(rng, operands) for _ in range(2))
    kind = rng.randrange(9 if depth else 7) if variables or rng.random() < 0.15 else 0
    if kind >= 7:
        first, second = (generate_goal(rng, variables.copy(), predicates, depth - 1) for _ in range(2))
        return rng.choice([f"\\+ ({first})", f"\\+ ({first}, {second})", f"({first} ; {second})"])
    if kind < 4:
        variables.append(target)
    goals = [
        f"{rng.choice(predicates)}({target})",
        f"{target} is {left}",
        rng.choice([f"between(-2, 4, {target})", f"between(1, 3, {target})", f"between(-2, {operand}, 1)"]),
        rng.choice([f"succ({operand}, {target})", f"succ({target}, {operand})", f"{target} = {operand}"]),
        f"{left} {rng.choice(['<', '>', '=<', '>=', '=:=', '=\\='])} {right}",
        f"{operand} >= 1, {operand} =< 4",
        f"{operand} {rng.choice(['=', '==', '\\=', '\\==', '@<', '@>='])} {rng.choice([*operands, '1', '1.0', '[]'])}",
    ]
    return goals[kind]


def generate_background(rng, rule_count):
    lines = [f"{name}({value})." for name, values in FACTS.items() for value in values]
    for index in range(rule_count):
        predicates = [*FACTS, *["small", "positive"] * 4, *(f"p{callee}" for callee in range(max(0, index - 2), index))]
        variables = []
        goals = [generate_goal(rng, variables, predicates) for _ in range(rng.randint(2, 4))]
        lines.append(f"p{index}({rng.choice(variables[-2:] or 'X')}) :- {', '.join(goals)}.")
    return "\n".join(lines) + "\n"


def parse_answers(line):
    """Return the set of rows in a line that ORACLE printed, or None for an error."""
    tree = parse_term(line)
    return None if tree == "error" else {(terms.to_constant(item),) for item in getattr(tree, "args", ())}


def call_predicate(database, name, pattern):
    try:
        return set(database.find_answers(name, pattern))
    except QueryError:
        return None


@needs_prolog
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_prolog_backgrounds_agree_with_swi_prolog(tmp_path, run_swipl, in_process_executor, monkeypatch, seed):
    names = [f"p{index}" for index in range(100)]
    (tmp_path / "bk.pl").write_text(text := generate_background(random.Random(seed), len(names)))
    goal = f"forall((member(N, [{','.join(names)}]), member(V, [_,{','.join(VALUES)}])), report(N, V))"
    lines = iter(run_swipl(f":- style_check(-singleton), style_check(-no_effect).\n{text}{ORACLE}", goal).splitlines())
    patterns = [(None,), *((terms.to_constant(parse_term(value)),) for value in VALUES)]
    expected = {name: {pattern: parse_answers(next(lines)) for pattern in patterns} for name in names}

    background = read_background(tmp_path / "bk.pl")
    ground_background = background.evaluate_rules(in_process_executor, 60)
    database = Database(
        {}, dict.fromkeys(ground_background.procedures, PrologSession(ground_background.reachable_sources).find_answers)
    )
    for name in names:
        assert {pattern: call_predicate(database, name, pattern) for pattern in patterns} == expected[name], name

    monkeypatch.setenv("PATH", "")  # without swipl, only clingo can evaluate rules
    table_count = 0
    for name in names:
        try:
            database = Database(background.evaluate_rules(in_process_executor, 60, [name], restricted=True).tables)
        except InputError as error:
            assert "requires SWI-Prolog" in str(error)
            continue
        table_count += 1
        assert expected[name][None,] is not None, name
        for pattern, answers in expected[name].items():
            # A bound argument of the wrong type raises an error, as in between(1,3,a), and is in no table.
            assert call_predicate(database, name, pattern) == (answers or set()), (name, pattern)
    assert table_count > len(names) / 5


def generate_asp_term(rng, variable, depth=2):
    if not depth or rng.random() < 0.3:
        return rng.choice([variable, variable, "2", "3", "(-1)", "0"])
    left, right = (generate_asp_term(rng, variable, depth - 1) for _ in range(2))
    binary = f"({left}{rng.choice(['+', '-', '*', '/', '\\', '&', '?', '^'])}{right})"
    return rng.choice([binary] * 5 + [f"|{left}|", f"(-{left})", f"(~{left})", f"({left}**{variable})"])


def test_checked_asp_arithmetic_agrees_with_clingo(tmp_path, in_process_executor):
    rng = random.Random(1)
    templates = [
        "p{0}({1}) :- n(X).",
        "p{0}(X) :- n(X), {1} < {2}.",
        "p{0}(X) :- n(X), not n({1}).",
        "p{0}({1}) :- n({3}*X+{4}).",
        "p{0}(X) :- n(Y), Y = {4}-X, n(X*{3}).",
        "p{0}(S) :- S = #sum {{ {1},X : n(X); {3} }}.",
        "p{0}(S) :- n(Y), S = #sum+ {{ {1} : n(X+{4}), X < Y*{3} }}.",
        "p{0}(Y) :- n(Y), n({1}) : n(X-{4}), X > Y.",
        "p{0}(X) :- 0 < X+{4} < 6.",
        "p{0}(X) :- n(X+(1;{4})).",
    ]
    text = "n(-3;0;1;2;3).\n" + "\n".join(
        template.format(index, *(generate_asp_term(rng, "X") for _ in range(2)), rng.choice([2, -1]), rng.randrange(3))
        for index, template in enumerate(templates * 8)
    )
    control = clingo.Control(["--warn=none"])
    control.add(text)
    control.ground()
    with control.solve(yield_=True) as models:
        expected = {str(symbol) for symbol in next(iter(models)).symbols(shown=True)}
    (tmp_path / "bk.lp").write_text(text)
    tables = read_background(tmp_path / "bk.lp").evaluate_rules(in_process_executor, 60).tables
    assert {f"{name}({value})" for (name, _), rows in tables.items() for (value,) in rows} == expected


@pytest.mark.parametrize(
    "statement",
    [
        "p(X) :- size(X,N), N*3 > 10.",
        "p(N+N) :- size(_,N).",
        "p(X/Y) :- X = -2147483647-1, Y = -1.",
        "p(|~2147483647|).",
        "p(2**31).",
        "p(7**2000000000).",
        "#const limit = 70000*70000. p(limit).",
        "p(X) :- size(_,X-1500000000), X > 0.",
        "p(S) :- S = #sum { N,X : size(X,N) }.",
        "p(N) :- size(a,N), size(b,M), not size(c,-N-M).",
    ],
)
def test_asp_overflow_is_rejected_with_its_line(load_background, statement):
    with pytest.raises(InputError, match=r"bk\.lp, line 2: integer overflow"):
        load_background(f"size(a,1500000000). size(b,1400000000).\n{statement}", "bk.lp")


def test_asp_sums_are_checked_per_group(load_background):
    text = "size(a,1500000000). size(b,1400000000). size(b,7). p(X,S) :- size(X,_), S = #sum { N : size(X,N) }."
    assert load_background(text, "bk.lp")["p"] == {("a", 1500000000), ("b", 1400000007)}
