"""The graph of the states that the examples can reach with a set of candidates, expanded on demand."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from asp_playgol.domain import Example, GoalWildcard
from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.transitions.arrays import Array, grow_array, make_mask
from asp_playgol.synthesis.transitions.candidates import CandidateSet
from asp_playgol.synthesis.transitions.distance import (
    count_calls_to_goals,
    create_distance_function,
    has_exact_distances,
)
from asp_playgol.synthesis.transitions.packing import (
    FAIL_STATE,
    STATE_MASK,
    compose_transitions,
    get_output_lengths,
    pack_prefixes,
)

FAILED_NODE = 0
"""The node that every failed call leads to."""


class StateGraph:
    """A node is a pair of a state and an output position, and an edge is labeled with a candidate index.

    An output position identifies an example and a prefix of its expected output. Each example has one more position,
    its last, for any wrong output. A candidate index is an index into `candidate_ids`. Nodes are numbered in order of
    discovery, so their numbers do not depend on what earlier tasks left in the transition table.
    """

    def __init__(
        self, candidate_set: CandidateSet, candidate_ids: Array, examples: Sequence[Example], budget: Budget
    ) -> None:
        self.candidate_set = candidate_set
        self.candidate_ids = candidate_ids
        self.examples = examples
        self.budget = budget
        self.domain = candidate_set.background.domain
        self.costs = candidate_set.costs[candidate_ids]
        self.table = candidate_set.get_table([example.start for example in examples])
        self.is_dense = self.table.is_dense
        self.expression_ids = candidate_set.get_expression_ids(candidate_ids)
        self._has_goal_states = any(example.goal is not GoalWildcard.ANY for example in examples)
        self._get_goal_distances = create_distance_function(self.table, candidate_set, examples)

        # Arrays indexed by output position.
        position_counts = np.array([len(example.text or "") + 2 for example in examples])
        self._packed_prefixes = np.array(
            [prefix for example in examples for prefix in (*pack_prefixes(example.text or ""), -1)]
        )
        self._wrong_positions = np.repeat(position_counts.cumsum() - 1, position_counts)
        self._example_indices = np.repeat(np.arange(len(examples)), position_counts)
        self._accepts_any_output = np.repeat([example.text is None for example in examples], position_counts)
        self._position_rows = np.zeros(len(self._packed_prefixes), np.intp)  # the row of `_node_lookup`, or 0

        # The node plus 1, or 0 if there is none, by row and state id. Only output positions that occur get a row.
        self._node_lookup = np.zeros((1, 0), np.int32)
        self._row_positions = np.zeros(1, np.intp)

        # Arrays indexed by node, initially with FAILED_NODE alone.
        self.state_ids = np.zeros(1, np.intp)
        self.output_positions = np.zeros(1, np.intp)
        self.remaining_symbols = np.zeros(1, np.intp)
        """The number of output symbols yet to be written, or -1 after a wrong output."""
        self.is_goal = np.zeros(1, bool)
        self.is_dead = np.ones(1, bool)
        """True if the node is known to be unable to reach its example's goal."""
        self._successors = np.zeros((1, len(candidate_ids)), np.int32)
        self._is_expanded = np.ones(1, bool)
        self._extra_step_cache = np.zeros(1, np.intp)  # the estimate plus 1, or 0 if it is not computed

        start_ids = np.array([self.table.states.intern_state(example.start) for example in examples])
        self.start_nodes = self._intern_nodes(position_counts.cumsum() - position_counts, start_ids)

    def __len__(self) -> int:
        return len(self.state_ids)

    def get_example_indices(self, nodes: Array) -> Array:
        example_indices: Array = self._example_indices[self.output_positions[nodes]]
        return example_indices

    def get_successors(self, nodes: Array) -> Array:
        """Return the successors of `nodes` under every candidate, along a new last axis. They are cached."""
        self._expand_nodes(nodes)
        return self._successors.take(nodes, axis=0)

    def follow_edges(self, nodes: Array, candidate_indices: Array) -> Array:
        """Return the successor of each node under its candidate. The two arrays are broadcast."""
        if self._is_expanded[nodes].all():
            successors: Array = self._successors.take(nodes * len(self.candidate_ids) + candidate_indices)
            return successors
        return self._compute_successors(nodes, self.expression_ids[candidate_indices])

    def estimate_distances(self, nodes: Array) -> Array:
        """Return a heuristic estimate of the number of steps from each of `nodes` to its goal."""
        remaining_symbols: Array = self.remaining_symbols[nodes]
        if not self._has_goal_states:
            return remaining_symbols + self.estimate_extra_steps(nodes)
        return remaining_symbols + self._get_goal_distances(self.get_example_indices(nodes), self.state_ids[nodes])

    def estimate_extra_steps(self, nodes: Array) -> Array | int:
        """Return `Domain.distance` for each of `nodes`: the steps needed besides those that write the remaining output.

        Return 0 if the domain has no distance, or if goals are states.
        """
        estimate_steps = self.domain.distance
        if not estimate_steps or self._has_goal_states:
            return 0
        self._extra_step_cache = grow_array(self._extra_step_cache, len(self))
        new_nodes = np.unique(nodes[(self._extra_step_cache[nodes] == 0) & ~self.is_dead[nodes]])
        states = map(self.table.states.values.__getitem__, self.state_ids[new_nodes].tolist())
        outputs = [self.examples[index].text or "" for index in self.get_example_indices(new_nodes).tolist()]
        self._extra_step_cache[new_nodes] = [
            1 + estimate_steps(state, output[len(output) - remaining :])
            for state, output, remaining in zip(
                states, outputs, self.remaining_symbols[new_nodes].tolist(), strict=True
            )
        ]
        self.budget.consume_work(len(new_nodes))
        estimates: Array = (self._extra_step_cache[nodes] - 1).clip(0)
        return estimates

    def get_min_calls_to_goal(self, nodes: Array) -> Array:
        """Return a lower bound on the calls from each of `nodes` to its goal. It is 0 if there are several examples."""
        if not has_exact_distances(self.table) or len(self.examples) > 1:
            return np.zeros(len(nodes), np.intp)
        call_counts: Array = self._calls_to_goal[self.state_ids[nodes]]
        return call_counts

    @cached_property
    def _calls_to_goal(self) -> Array:
        call_counts: Array = count_calls_to_goals(self.table, self.expression_ids, self.examples)[0]
        return call_counts

    def describe_node(self, node: int) -> str:
        """Return the state and the output of `node`, for comments in an encoding."""
        if node == FAILED_NODE:
            return "failed"
        state_text = repr(self.domain.show(self.table.states.values[self.state_ids[node]]))
        expected_output = self.examples[int(self._example_indices[self.output_positions[node]])].text
        if expected_output is None:
            return state_text
        if self.remaining_symbols[node] < 0:
            return f"{state_text}, wrong output"
        return f"{state_text}, wrote {expected_output[: len(expected_output) - self.remaining_symbols[node]]!r}"

    def _expand_nodes(self, nodes: Array) -> None:
        """Cache the successors of `nodes` under every candidate."""
        nodes = nodes[~self._is_expanded[nodes]]
        if not len(nodes):
            return
        nodes = np.flatnonzero(make_mask(len(self), nodes))
        successors = self._compute_successors(nodes[:, None], self.expression_ids)
        self._successors = grow_array(self._successors, int(nodes[-1]) + 1)
        self._successors[nodes] = successors
        self._is_expanded[nodes] = True

    def _compute_successors(self, nodes: Array, expression_ids: Array) -> Array:
        """Return the successor of each node under its expression. The two arrays are broadcast."""
        work_before = self.table.work
        transitions = self.table.get_transitions(expression_ids, self.state_ids[nodes])
        self.budget.consume_work(self.table.work - work_before)
        return self.apply_transitions(nodes, transitions)

    def apply_transitions(self, nodes: Array, transitions: Array) -> Array:
        """Return the successor of each node under its packed transition. The two arrays are broadcast."""
        positions = self.output_positions[nodes]
        if self.domain.writes_output:
            wrong_positions = self._wrong_positions[positions]
            advanced_positions = np.minimum(positions + get_output_lengths(transitions), wrong_positions)
            packed_outputs = compose_transitions(self._packed_prefixes[positions], transitions) & ~STATE_MASK
            is_expected = packed_outputs == self._packed_prefixes[advanced_positions]
            mismatch_positions: Array = np.where(self._accepts_any_output[positions], positions, wrong_positions)
            positions = np.where(is_expected, advanced_positions, mismatch_positions)
        return self._intern_nodes(positions, transitions & STATE_MASK)

    def _intern_nodes(self, positions: Array, state_ids: Array) -> Array:
        """Return the node for each output position and state id, and create any that are missing."""
        rows = self._position_rows[positions]
        if not rows.all():
            new_positions = np.flatnonzero(make_mask(len(self._position_rows), positions[rows == 0]))
            self._position_rows[new_positions] = len(self._row_positions) + np.arange(len(new_positions))
            self._row_positions = np.concatenate([self._row_positions, new_positions])
            rows = self._position_rows[positions]
        self._node_lookup = grow_array(self._node_lookup, len(self._row_positions), len(self.table.states))
        self._node_lookup[:, FAIL_STATE] = FAILED_NODE + 1
        flat_indices = rows * self._node_lookup.shape[1] + state_ids
        entries: Array = self._node_lookup.take(flat_indices)
        if not entries.all():
            self._add_nodes(flat_indices[entries == 0])
            entries = self._node_lookup.take(flat_indices)
        return entries - 1

    def _add_nodes(self, flat_indices: Array) -> None:
        """Create a node for each distinct element of `flat_indices`, which index `_node_lookup`, in their order."""
        lookup = self._node_lookup.reshape(-1)
        # Deduplicate without sorting: after assigning in reverse, each entry holds the index of its first occurrence.
        occurrences = np.arange(len(flat_indices), dtype=np.int32)
        lookup[flat_indices[::-1]] = occurrences[::-1]
        flat_indices = flat_indices[lookup[flat_indices] == occurrences]
        lookup[flat_indices] = len(self) + 1 + np.arange(len(flat_indices))

        rows, state_ids = np.divmod(flat_indices, self._node_lookup.shape[1])
        positions = self._row_positions[rows]
        remaining_symbols = self._wrong_positions[positions] - positions - 1
        is_goal, is_dead = remaining_symbols == 0, remaining_symbols < 0
        if self._has_goal_states or self.domain.viable:
            live = np.flatnonzero(~is_dead)
            is_goal[live], is_dead[live] = self._classify_nodes(
                self._example_indices[positions[live]], state_ids[live], remaining_symbols[live]
            )
        self.state_ids = np.concatenate([self.state_ids, state_ids])
        self.output_positions = np.concatenate([self.output_positions, positions])
        self.remaining_symbols = np.concatenate([self.remaining_symbols, remaining_symbols])
        self.is_goal = np.concatenate([self.is_goal, is_goal])
        self.is_dead = np.concatenate([self.is_dead, is_dead])
        self._is_expanded = grow_array(self._is_expanded, len(self))

    def _classify_nodes(
        self, example_indices: Array, state_ids: Array, remaining_symbols: Array
    ) -> tuple[Array, Array]:
        """Return the masks of the goal nodes, and of the nodes that `Domain.viable` rejects."""
        domain, states, examples = self.domain, self.table.states, self.examples
        is_goal = remaining_symbols == 0
        if all(example.has_unique_goal_state(domain) for example in examples):
            goal_ids = np.array([states.ids.get(example.goal, FAIL_STATE) for example in examples])
            is_goal &= state_ids == goal_ids[example_indices]
        elif self._has_goal_states:
            pairs = zip(example_indices[is_goal].tolist(), state_ids[is_goal].tolist(), strict=True)
            is_goal[is_goal] = [
                examples[index].is_goal_state(domain, states.values[state_id]) for index, state_id in pairs
            ]
        is_dead = np.zeros(len(state_ids), bool)
        if domain.viable and not examples[0].exact:
            nodes = zip(example_indices.tolist(), state_ids.tolist(), remaining_symbols.tolist(), strict=True)
            is_dead[:] = [
                not examples[index].is_viable(domain, states.values[state_id], remaining)
                for index, state_id, remaining in nodes
            ]
        return is_goal, is_dead
