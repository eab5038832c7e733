"""Abstraction and pruning exclude no program: the metarule search agrees with clingo on the whole background."""

import itertools
from random import Random

import clingo
import pytest

import asp_playgol
from asp_playgol.ilp.database import Database
from asp_playgol.ilp.evaluation.interpreter import DatalogProgram, TabledEvaluation
from asp_playgol.logic.parser import parse_clause
from asp_playgol.solver.budget import Budget

METARULES = ["inverse", "chain", "tailrec", "precon", "some", "P(A,B) :- Q(A,#X), R(B,#X)", "P(A,#X) :- Q(A)"]
RULE_TEMPLATES = ["{}(A,B):-{}(B,A).", "{}(A,B):-{}(A,C),{}(C,B).", "{}(A,A):-{}(A,C),{}(C,2).", "{}(1,B):-{}(B,B)."]


def find_first_model(asp_text):
    """Return the shown atoms of one answer set, or None if there is none."""
    control = clingo.Control(["--opt-mode=ignore"], lambda _, message: pytest.fail(message))
    control.add(asp_text)
    control.ground()
    with control.solve(yield_=True) as models:
        return next((set(map(str, model.symbols(shown=True))) for model in models), None)


def create_random_tables(random, constant_count):
    pairs = list(itertools.product(range(constant_count), repeat=2))
    return {
        ("q", 2): random.sample(pairs, constant_count),
        ("r", 2): random.sample(pairs, constant_count),
        ("s", 1): [(0,), (1,)],
    }


def format_facts(tables):
    return " ".join(f"{name}({','.join(map(str, row))})." for (name, _), rows in tables.items() for row in rows)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.sampled
def test_clause_count_is_minimum_of_unpruned_complete_encoding(write_build_file, workers, seed):
    random = Random(seed)
    rows = random.sample([list(pair) for pair in itertools.product(range(6), repeat=2)], 6)
    path = write_build_file(
        format_facts(create_random_tables(random, 6)),
        {"train": rows[:2], "negative": rows[2:]},
        metarules=["ident", *random.sample(METARULES, 3)],
        max_clauses=3,
        noise=int(seed % 5 == 0),
        timeout=60,
    )
    [result] = asp_playgol.build(asp_playgol.read_build_file(path), jobs=workers).tasks
    unpruned_file = asp_playgol.read_build_file(path, {"build.prune": False})

    def is_satisfiable(clause_count):
        return find_first_model(asp_playgol.encode(unpruned_file, "p", clause_count, jobs=workers)) is not None

    assert result.clauses == next(filter(is_satisfiable, (1, 2, 3)), None)


@pytest.mark.parametrize("seed", range(40))
def test_interpreter_agrees_with_clingo_and_proof_constants_suffice(seed):
    random = Random(seed)
    tables = create_random_tables(random, 5)
    rules = ["p(A,B):-q(A,B).", "u(A,B):-r(A,B)."]
    rules += [random.choice(RULE_TEMPLATES).format(random.choice("pu"), *random.choices("pqru", k=2)) for _ in range(3)]
    least_model = find_first_model(format_facts(tables) + " ".join(rules))

    def create_evaluation(tables, query):
        return TabledEvaluation(DatalogProgram(map(parse_clause, rules), Database(tables)), "p", query)

    for query in itertools.product(range(5), repeat=2):
        evaluation = create_evaluation(tables, query)
        assert evaluation.prove_query(Budget()) == ("p({},{})".format(*query) in least_model)
        if proof_constants := set(evaluation.list_proof_constants()):
            restricted_tables = {
                signature: [row for row in rows if proof_constants >= set(row)] for signature, rows in tables.items()
            }
            assert create_evaluation(restricted_tables, query).prove_query(Budget())
