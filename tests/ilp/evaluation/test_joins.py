"""Columnar joins, compared with brute-force enumeration of substitutions."""

import itertools
from random import Random

import pytest

from asp_playgol.ilp.database import Database
from asp_playgol.ilp.evaluation import joins
from asp_playgol.ilp.literals import ANONYMOUS_VARIABLE, BodyLiteral
from asp_playgol.solver.budget import Budget


def list_tuples(arity):
    return list(itertools.product(range(6), repeat=arity))


@pytest.mark.parametrize("seed", range(20))
def test_covered_examples_match_brute_force(monkeypatch, seed):
    random = Random(seed)
    monkeypatch.setattr(joins, "MAX_JOIN_ROWS", random.choice([40, 10**6]))
    monkeypatch.setattr(joins, "_MAX_DENSE_LOOKUP_SIZE", random.choice([0, 10**6]))
    tables = {("q", arity): random.sample(list_tuples(arity), 3 * arity**2) for arity in (1, 2, 3)}
    atoms = [BodyLiteral("q", tuple(random.sample(range(4), random.randint(1, 3)))) for _ in range(3)]
    uses_negation = seed % 2 == 1
    test = (
        BodyLiteral("q", (0, ANONYMOUS_VARIABLE), negated=True) if uses_negation else BodyLiteral(">=", (1,), value=2)
    )

    def is_covered(example):
        passes_test = all(fact[0] != example[0] for fact in tables["q", 2]) if uses_negation else example[1] >= 2
        substitutions = ((*example, *other_values) for other_values in list_tuples(2))
        return passes_test and any(
            all(tuple(substitution[arg] for arg in atom.args) in tables[atom.signature] for atom in atoms)
            for substitution in substitutions
        )

    examples = list_tuples(2)
    store = joins.ColumnStore(Database(tables), Budget())
    covered_ids = store.find_covered_examples(store.create_table(examples, 2), [*atoms, test])
    assert covered_ids.tolist() == [index for index, example in enumerate(examples) if is_covered(example)]
