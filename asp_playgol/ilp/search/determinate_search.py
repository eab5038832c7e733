"""Sequential covering over the tests of the determinate bottom clause. Each test is a bitset of examples."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from asp_playgol.ilp.evaluation.joins import BindingTable, Column
from asp_playgol.ilp.language import ANONYMOUS, list_terms
from asp_playgol.ilp.literals import Body, renumber_variables
from asp_playgol.ilp.search.bottom_clause import BottomClause
from asp_playgol.ilp.search.context import IlpSearchContext
from asp_playgol.logic.clauses import Variable

_BEAM_WIDTH = 12
_MAX_TESTS = 8


class _Conjunction(NamedTuple):
    test_indices: tuple[int, ...]
    rows: Column
    """The bitset of the examples that pass all tests."""


class DeterminateSearch:
    """Learns clauses that cover no negative example. The first `first_negative` rows of `table` are positive."""

    def __init__(
        self, context: IlpSearchContext, table: BindingTable, first_negative: int, extensions: Collection[str]
    ) -> None:
        self._context = context
        self._first_negative = first_negative
        self._positive_word_count = len(_pack_bits(np.ones(first_negative, bool)))
        self._all_rows = self._to_bitset(np.ones(len(table), bool))
        literals_by_rows: dict[bytes, Body] = {}
        for literals, truth_values in BottomClause(context, table, first_negative, extensions).generate_tests():
            if truth_values[:first_negative].any() and not truth_values.all():
                key = self._to_bitset(truth_values).tobytes()
                literals_by_rows[key] = min(literals_by_rows.get(key, literals), literals, key=len)
        self._tests = list(literals_by_rows.values())
        self._test_sizes = np.array(list(map(len, self._tests)))
        self._test_rows = np.frombuffer(b"".join(literals_by_rows), np.uint64).reshape(-1, len(self._all_rows))

    def generate_bodies(self) -> Iterator[Body]:
        """Yield clause bodies, each the best for the positive examples that the earlier ones leave uncovered."""
        rows = self._all_rows.copy()
        for _ in range(self._context.settings.max_clauses if self._tests else 0):
            if not (result := self._search_clause(rows)):
                return
            conjunction, body = result
            yield body
            rows[: self._positive_word_count] &= ~conjunction.rows[: self._positive_word_count]

    def _search_clause(self, rows: Column) -> tuple[_Conjunction, Body] | None:
        """Return the consistent conjunction that covers the most positive `rows`, and of those the shortest.

        It must cover two, because among so many tests some conjunction fits any single example.
        """
        positive_count, negative_count = self._count_examples(rows)
        prior = positive_count / (positive_count + negative_count + 1)
        best, best_rank = None, (2, -np.inf)
        beam = [_Conjunction((), rows)]
        for _ in range(_MAX_TESTS if positive_count > 1 else 0):
            refinements: list[tuple[float, _Conjunction]] = []
            for node in beam:
                self._context.store.record_work(self._test_rows.size // 10)
                positives, negatives = self._count_examples(self._test_rows & node.rows)
                is_viable = (positives >= best_rank[0]) & (negatives < self._count_examples(node.rows)[1])
                indices = np.flatnonzero(is_viable)
                positives, negatives = positives[indices], negatives[indices]
                sizes = self._test_sizes[indices]
                for order in np.lexsort((sizes, -positives, negatives > 0))[:2]:
                    if not negatives[order]:
                        conjunction = self._remove_redundant_tests(self._add_test(node, indices[order]), rows)
                        body = self._to_body(conjunction.test_indices)
                        rank = self._count_examples(conjunction.rows)[0], -self._context.measure_clause(body or ())
                        if body and rank > best_rank:
                            best, best_rank = (conjunction, body), rank
                node_size = sum(self._test_sizes[index] for index in node.test_indices)
                gains = positives * np.log2((positives + prior) / (positives + negatives + 1) / prior)
                values = np.where(negatives > 0, gains - (node_size + sizes) / 2, -np.inf)
                for order in np.argsort(-values, kind="stable")[: _BEAM_WIDTH // 2]:
                    if negatives[order]:
                        refinements.append((values[order], self._add_test(node, indices[order])))
            refinements.sort(key=lambda refinement: -refinement[0])
            distinct_nodes: dict[bytes, _Conjunction] = {}
            for _, node in refinements:
                if self._count_examples(node.rows)[0] >= best_rank[0]:
                    distinct_nodes.setdefault(node.rows.tobytes(), node)
            beam = list(distinct_nodes.values())[:_BEAM_WIDTH]
        return best

    def _add_test(self, conjunction: _Conjunction, index: int) -> _Conjunction:
        return _Conjunction((*conjunction.test_indices, int(index)), conjunction.rows & self._test_rows[index])

    def _remove_redundant_tests(self, conjunction: _Conjunction, rows: Column) -> _Conjunction:
        """Return `conjunction` without the tests that it does not need to exclude the negative `rows`."""
        for index in sorted(conjunction.test_indices, key=lambda index: -self._test_sizes[index]):
            other_indices = [other for other in conjunction.test_indices if other != index]
            other_rows = np.bitwise_and.reduce([rows, *self._test_rows[other_indices]])
            if other_indices and not self._count_examples(other_rows)[1]:
                conjunction = _Conjunction(tuple(other_indices), other_rows)
        return conjunction

    def _to_body(self, test_indices: Sequence[int]) -> Body | None:
        """Return the body with the tests at `test_indices`, or None if the modes or the declared limits forbid it."""
        context, bias = self._context, self._context.modes.bias
        literals = tuple(dict.fromkeys(literal for index in test_indices for literal in self._tests[index]))
        body = context.modes.order_literals(
            renumber_variables(_merge_variables(literals, context.arity), context.arity)
        )
        if not (body and context.is_range_restricted(body)):
            return None
        clause = context.to_clause(body)
        variable_count = sum(isinstance(term, Variable) and term != ANONYMOUS for term in list_terms(clause))
        return body if variable_count <= bias.declared_max_vars and len(clause.body) <= bias.declared_max_body else None

    def _to_bitset(self, truth_values: Column) -> Column:
        """Return the words of the positive examples, followed by those of the negative ones."""
        return np.concatenate(list(map(_pack_bits, np.split(truth_values, [self._first_negative]))))

    def _count_examples(self, bitsets: Column) -> tuple[Any, Any]:
        """Return the numbers of positive and of negative examples in a bitset, or in each row of a matrix of them."""
        counts = np.bitwise_count(bitsets)
        positive_counts, negative_counts = (
            counts[..., : self._positive_word_count],
            counts[..., self._positive_word_count :],
        )
        return positive_counts.sum(axis=-1, dtype=np.intp), negative_counts.sum(axis=-1, dtype=np.intp)


def _pack_bits(truth_values: Column) -> Column:
    words = np.zeros(-(-len(truth_values) // np.iinfo(np.uint64).bits), np.uint64)
    packed = np.packbits(truth_values)
    words.view(np.uint8)[: len(packed)] = packed
    return words


def _merge_variables(body: Body, arity: int) -> Body:
    """Return `body` with its equalities applied, except between head variables or within one literal."""
    for index in reversed(range(len(body))):
        if body[index].predicate != "=" or body[index].value is not None:
            continue
        kept, replaced = sorted(body[index].args)
        others = body[:index] + body[index + 1 :]
        if replaced >= arity and not any({kept, replaced} <= set(literal.args) for literal in others):
            body = tuple(
                literal._replace(args=tuple(kept if arg == replaced else arg for arg in literal.args))
                for literal in others
            )
    return tuple(dict.fromkeys(body))
