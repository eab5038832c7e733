"""Loops over a case tree, learned from three rows of colored cells."""

import json
from itertools import product
from pathlib import Path
from random import Random

import numpy as np
import pytest
from support import find_answer_sets, format_result_program, solve_task

from asp_playgol.solver.budget import Budget
from asp_playgol.synthesis.search.decomposition.shortlist import CostedOutcomes, shortlist_calls
from asp_playgol.synthesis.search.schedules import PRUNING_RULES, STAGE_AND_RULE_NAMES

TASK_FILE = Path(__file__).parents[3] / "benchmarks/tasks/dev-cells-generated.jsonl"
TASKS = {task["name"]: task for task in map(json.loads, TASK_FILE.read_text("utf-8").splitlines())}
OTHER_STAGES = [name for name in STAGE_AND_RULE_NAMES if name not in ("symbol-loops", *PRUNING_RULES)]


def solve_rows(train, **arguments):
    return solve_task("lists", train, without=OTHER_STAGES, **arguments)


def solve_generated_task(kind, **settings):
    task = TASKS[f"{kind}_1"]
    return solve_rows(task["train"], test=task["test"], **settings)


@pytest.mark.parametrize(
    "kind",
    [
        *("move_by_constant", "move_to_marker", "fill_between_pairs", "hollow_each_run", "mirror_at_marker"),
        *("flip_each_block", "denoise_each_run", "copy_run_in_marker_colors", "recolor_by_length", "recolor_longest"),
    ],
)
@pytest.mark.sampled
def test_three_examples_generalize(kind):
    assert solve_generated_task(kind).accuracy == 1


def test_default_schedule_has_the_stage():
    result = solve_task("lists", TASKS["flip_block_1"]["train"])
    assert result.stage == "symbol-loops"
    assert "this_block_mirror" in format_result_program(result)


def test_encoding_has_the_choice_of_the_tree():
    encoding = solve_generated_task("recolor_by_parity").encoding
    assert any(atom.startswith("condition_at(2,") for atom in find_answer_sets(encoding, "--opt-mode=opt")[-1])


def test_max_clauses_bounds_the_tree():
    assert not solve_generated_task("recolor_by_parity", max_clauses=4).solved


def test_counterexample_beyond_the_first_examples_refines_the_tree():
    train = [[[0] * margin + [3] * 4 + [0] * 6, [0] * margin + [5] * 4 + [0] * 6] for margin in range(8)]
    train.append([[0, 3, 0, 0, 3, 3, 3, 3, 0, 0, 0, 0, 0], [0, 3, 0, 0, 5, 5, 5, 5, 0, 0, 0, 0, 0]])
    assert solve_rows(train, query=[[3, 3, 3, 3, 0, 3]]).answers == [[5, 5, 5, 5, 0, 3]]


@pytest.mark.parametrize("row", [[0] * 9, [4] * 9], ids=["background", "one run"])
def test_rows_of_one_color_are_tabulated(row):
    assert solve_rows([[row, [7] * len(row)], [row[1:], [7] * len(row[1:])], [[], []]], query=[row[:2]]).answers == [
        [7, 7]
    ]


def test_unrelated_outputs_are_not_memorized():
    random = Random(5)

    def sample_row():
        cells = [color for color in (0, random.randint(1, 9), 0) for _ in range(random.randint(2, 7))]
        return (cells + [0] * 16)[:16]

    assert not any(solve_rows([[sample_row(), sample_row()] for _ in range(3)]).solved for _ in range(2))


def test_shortlist_has_the_tests_of_an_exclusive_or():
    bits = np.array(list(product([False, True], repeat=7))).T
    target = bits[2] ^ bits[5]
    steps, tests = CostedOutcomes(np.full(2, 10), np.array([target, ~target])), CostedOutcomes(np.full(7, 10), bits)
    assert shortlist_calls(steps, tests, 3, 100, Budget()) == ([0, 1], [2, 5])
    assert shortlist_calls(steps, tests, 2, 100, Budget()) == ([], [])
    assert shortlist_calls(steps, tests, 3, 50, Budget()) == ([], [])
