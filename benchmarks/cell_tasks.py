"""Generates tasks on rows of colored cells, with three training and two test examples each.

Usage: python benchmarks/cell_tasks.py [--seed N] [--count N] > TASKS.jsonl

The defaults write benchmarks/tasks/dev-cells-generated.jsonl. Each kind is a function that samples one example from
`random`. It draws the constants of its task from `constants`, which has the same seed for all examples of a task.
"""

import argparse
import json
from collections.abc import Callable, Sequence
from random import Random

type Row = list[int]
type Pair = tuple[Row, Row]

COLORS = range(1, 10)
TRAIN_COUNT, TEST_COUNT = 3, 2


def join_blocks(random: Random, blocks: Sequence[Pair], min_gap: int = 1) -> Pair:
    """Return the inputs and the outputs of `blocks`, each joined by the same random gaps and margins."""
    source = [0] * random.randint(0, 5)
    target = source.copy()
    for index, (before, after) in enumerate(blocks, 1):
        gap = [0] * random.randint(min_gap if index < len(blocks) else 0, 5)
        source += before + gap
        target += after + gap
    return source, target


def sample_run(random: Random, colors: Sequence[int] = COLORS, min_length: int = 3) -> Row:
    return [random.choice(colors)] * random.randint(min_length, 10)


def sample_marked_run(random: Random, constants: Random) -> tuple[Row, Row, Row]:
    """Return a run, a gap, and a marker whose color is a constant of the task."""
    marker, *colors = constants.sample(COLORS, len(COLORS))
    return sample_run(random, colors), [0] * random.randint(3, 8), [marker]


def orient_pair(random: Random, pair: Pair) -> Pair:
    """Return `pair` or, with probability 1/2, its mirror image."""
    step = random.choice((1, -1))
    return pair[0][::step], pair[1][::step]


def recolor_runs(random: Random, color: int, lengths: Sequence[int], choose_color: Callable[[int], int]) -> Pair:
    """Return runs of `color` and `lengths` in random order, and the same runs in `choose_color(length)`."""
    lengths = random.sample(lengths, len(lengths))
    return join_blocks(random, [([color] * length, [choose_color(length)] * length) for length in lengths])


def move_by_constant(random: Random, constants: Random) -> Pair:
    run, gap = sample_run(random), [0] * constants.randint(1, 4)
    return orient_pair(constants, join_blocks(random, [(run + gap, gap + run)]))


def move_to_marker(random: Random, constants: Random) -> Pair:
    run, gap, marker = sample_marked_run(random, constants)
    return orient_pair(constants, join_blocks(random, [(run + gap + marker, gap + run + marker)]))


def move_to_marker_on_either_side(random: Random, constants: Random) -> Pair:
    return orient_pair(random, move_to_marker(random, constants))


def move_toward_marker(random: Random, constants: Random) -> Pair:
    run, gap, marker = sample_marked_run(random, constants)
    shift = constants.randint(1, 3)
    pair = run + gap + marker, gap[:shift] + run + gap[shift:] + marker
    return orient_pair(constants, join_blocks(random, [pair]))


def move_to_edge(random: Random, constants: Random) -> Pair:
    run, before, after = sample_run(random), [0] * random.randint(1, 8), [0] * random.randint(1, 8)
    return orient_pair(constants, (before + run + after, run + before + after))


def scale_to_marker(random: Random, constants: Random) -> Pair:
    run, gap, marker = sample_marked_run(random, constants)
    return orient_pair(constants, join_blocks(random, [(run + gap + marker, run + run[:1] * len(gap) + marker)]))


def scale_by_two(random: Random, constants: Random) -> Pair:
    runs = [[random.choice(COLORS)] * random.randint(1, 4) for _ in range(random.randint(1, 3))]
    return orient_pair(constants, join_blocks(random, [(run + [0] * len(run), run + run) for run in runs]))


def mirror_at_marker(random: Random, constants: Random) -> Pair:
    run, _, marker = sample_marked_run(random, constants)
    side = run + [0] * random.randint(1, 3)
    empty = [0] * len(side)
    return orient_pair(constants, join_blocks(random, [(side + marker + empty, empty + marker + side[::-1])]))


def mirror_and_keep(random: Random, constants: Random) -> Pair:
    source, target = mirror_at_marker(random, constants)
    return source, list(map(max, source, target))


def fill_between_two(random: Random, _: Random) -> Pair:
    run = sample_run(random)
    return join_blocks(random, [([run[0], *[0] * len(run[2:]), run[0]], run)])


def fill_between_pairs(random: Random, _: Random) -> Pair:
    color = random.choice(COLORS)
    runs = [sample_run(random, [color]) for _ in range(random.randint(2, 3))]
    return join_blocks(random, [([color, *[0] * len(run[2:]), color], run) for run in runs])


def fill_with_constant(random: Random, constants: Random) -> Pair:
    run, gap, marker = sample_marked_run(random, constants)
    return join_blocks(random, [(run[:1] + gap + run[:1], run[:1] + marker * len(gap) + run[:1])])


def hollow_run(random: Random, constants: Random) -> Pair:
    return fill_between_two(random, constants)[::-1]


def hollow_each_run(random: Random, constants: Random) -> Pair:
    return fill_between_pairs(random, constants)[::-1]


def flip_block(random: Random, _: Random) -> Pair:
    head, *colors = random.sample(COLORS, len(COLORS))
    block = [head, *sample_run(random, colors)]
    return join_blocks(random, [(block, block[::-1])])


def flip_each_block(random: Random, _: Random) -> Pair:
    blocks = [random.choices(COLORS, k=random.randint(2, 4)) for _ in range(random.randint(2, 3))]
    return join_blocks(random, [(block, block[::-1]) for block in blocks])


def denoise_background(random: Random, _: Random) -> Pair:
    run = sample_run(random, min_length=5)
    lengths = random.choices((1, 1, 1, 2), k=random.randint(2, 4))
    blocks = [(run, run), *((run[:length], [0] * length) for length in lengths)]
    return join_blocks(random, random.sample(blocks, len(blocks)))


def denoise_run(random: Random, _: Random) -> Pair:
    run = [random.choice(COLORS)] * random.randint(10, 24)
    noisy = run.copy()
    for index in random.sample(range(len(run)), random.randint(1, 4)):
        noisy[index] = random.choice(COLORS)
    return join_blocks(random, [(noisy, run)])


def denoise_each_run(random: Random, _: Random) -> Pair:
    runs = [sample_run(random, min_length=5) for _ in range(2)]
    blocks = [
        ([*run[:index], random.choice(COLORS), *run[index + 1 :]], run)
        for run in runs
        for index in [random.randrange(len(run))]
    ]
    return join_blocks(random, blocks)


def copy_run_to_markers(random: Random, constants: Random, colors: Sequence[int] = ()) -> Pair:
    margin = [0] * constants.randint(1, 2)
    colors = colors or [random.choice(COLORS)] * random.randint(2, 4)
    runs = [[color] * (2 * len(margin) + 1) for color in colors]
    return join_blocks(random, [(runs[0], runs[0]), *((margin + run[:1] + margin, run) for run in runs[1:])])


def copy_run_in_marker_colors(random: Random, constants: Random) -> Pair:
    return copy_run_to_markers(random, constants, random.choices(COLORS, k=random.randint(2, 4)))


def copy_pattern_to_markers(random: Random, constants: Random) -> Pair:
    marker, *colors = constants.sample(COLORS, len(COLORS))
    pattern = random.sample(colors, random.randint(2, 4))
    copies = [([marker] + [0] * len(pattern[1:]), pattern)] * random.randint(1, 3)
    return join_blocks(random, [(pattern, pattern), *copies])


def recolor_by_parity(random: Random, constants: Random) -> Pair:
    color, *colors = constants.sample(COLORS, 3)
    lengths = random.choices(range(1, 7), k=random.randint(3, 4))
    return recolor_runs(random, color, lengths, lambda length: colors[length % 2])


def recolor_by_length(random: Random, constants: Random) -> Pair:
    colors = constants.sample(COLORS, constants.randint(4, 5))
    lengths = range(1, len(colors))
    return recolor_runs(random, colors[0], [*lengths, random.choice(lengths)], colors.__getitem__)


def recolor_longest(random: Random, constants: Random) -> Pair:
    colors = constants.sample(COLORS, 2)
    lengths = random.choices(range(1, 7), k=random.randint(3, 4))
    return recolor_runs(random, colors[0], lengths, lambda length: colors[length == max(lengths)])


def recolor_by_length_rank(random: Random, constants: Random) -> Pair:
    color, *colors = constants.sample(COLORS, 4)
    lengths = sorted(random.sample(range(1, 8), len(colors)))
    return recolor_runs(random, color, lengths, lambda length: colors[lengths.index(length)])


def recolor_as_length(random: Random, constants: Random) -> Pair:
    return recolor_runs(random, constants.choice(COLORS), random.choices(range(1, 7), k=3), int)


def recolor_by_rank(random: Random, constants: Random) -> Pair:
    color, *colors = constants.sample(COLORS, 4)
    lengths = random.choices(range(1, 6), k=len(colors))
    return join_blocks(
        random, [([color] * length, [new] * length) for length, new in zip(lengths, colors, strict=True)]
    )


def recolor_by_adjacent_marker(random: Random, constants: Random) -> Pair:
    color, *colors = constants.sample(COLORS, len(COLORS))
    runs = [sample_run(random, colors) for _ in range(random.randint(1, 3))]
    return orient_pair(constants, join_blocks(random, [([run[0]] + [color] * len(run[1:]), run) for run in runs]))


KINDS = (
    *(move_by_constant, move_to_marker, move_to_marker_on_either_side, move_toward_marker, move_to_edge),
    *(scale_to_marker, scale_by_two, mirror_at_marker, mirror_and_keep),
    *(fill_between_two, fill_between_pairs, fill_with_constant, hollow_run, hollow_each_run),
    *(flip_block, flip_each_block, denoise_background, denoise_run, denoise_each_run),
    *(copy_run_to_markers, copy_run_in_marker_colors, copy_pattern_to_markers),
    *(recolor_by_parity, recolor_by_length, recolor_longest, recolor_by_length_rank, recolor_as_length),
    *(recolor_by_rank, recolor_by_adjacent_marker),
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=3, help="the number of tasks of each kind")
    arguments = parser.parse_args()
    for sample_pair in KINDS:
        for number in range(1, arguments.count + 1):
            name = f"{sample_pair.__name__}_{number}"
            seed = f"{arguments.seed} {name}"
            pairs = [sample_pair(Random(f"{seed} {index}"), Random(seed)) for index in range(TRAIN_COUNT + TEST_COUNT)]
            task = {"name": name, "train": pairs[:TRAIN_COUNT], "test": pairs[TRAIN_COUNT:]}
            print(json.dumps(task, separators=(",", ":")))


if __name__ == "__main__":
    main()
