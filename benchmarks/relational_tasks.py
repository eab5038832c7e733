"""Generated relational tasks in the style of the ILP literature. Each is written as a Popper directory.

A sampler takes a random generator and a unique id. It returns one example: its facts, its arguments and its label.
"""

from itertools import combinations, pairwise
from random import Random
from typing import Any, NamedTuple

LIST_BACKGROUND = """head([H|_],H). tail([_|T],T). empty([]). zero(0). one(1).
even(A) :- 0 is A mod 2.
odd(A) :- 1 is A mod 2.
geq(A,B) :- A >= B.
increment(A,B) :- succ(A,B).
sum(A,B,C) :- C is A+B.
cons(H,T,[H|T]).
"""
LIST_MODES = {
    "head": "+list -item",
    "tail": "+list -list",
    "empty": "-list",
    "zero": "-item",
    "one": "-item",
    "even": "+item",
    "odd": "+item",
    "geq": "+item +item",
    "increment": "+item -item",
    "sum": "+item +item -item",
    "cons": "+item +list -list",
}
SQUARES = [(x, y) for x in range(1, 9) for y in range(1, 9)]
TEST_EXAMPLES_PER_LABEL = 200
NOISE_RATE = 0.2


def format_bias(head_mode, body_modes, extra_rules=""):
    """Return a bias.pl. Modes are written as in Aleph: each type follows + for an input or - for an output."""
    lines = [extra_rules]
    for name, mode in {"f": head_mode, **body_modes}.items():
        args = mode.split()
        lines.append(f"{'head' if name == 'f' else 'body'}_pred({name},{len(args)}).")
        lines.append(f"type({name},({','.join(arg.lstrip('+-') for arg in args)},)).")
        if args[0][0] in "+-":
            lines.append(f"direction({name},({','.join('in' if arg[0] == '+' else 'out' for arg in args)},)).")
    return "\n".join(lines) + "\n"


def require_one_variable(type_name):
    """Return a bias constraint: each clause has exactly one variable of `type_name`."""
    return f":- clause(C), #count{{V : var_type(C,V,{type_name})}} != 1."


def sample_examples(sampler, random, count_per_label):
    """Return the facts, the positive atoms and the negative atoms of `count_per_label` examples of each label."""
    facts = []
    atoms_by_label = {True: {}, False: {}}
    while min(map(len, atoms_by_label.values())) < count_per_label:
        example_facts, args, is_positive = sampler(random, f"e{random.getrandbits(40)}")
        if len(atoms_by_label[is_positive]) < count_per_label:
            facts += example_facts
            atoms_by_label[is_positive][f"f({','.join(map(str, args))})".replace(" ", "")] = None
    return facts, list(atoms_by_label[True]), list(atoms_by_label[False])


def sample_chess_position(random, board):
    """Positive if the white rook is adjacent to the white king."""
    rook, king, black_king, *other_squares = random.sample(SQUARES, 7)
    pieces = [(rook, "w", "r"), (king, "w", "k"), (black_king, "b", "k")]
    pieces += [(square, random.choice("wb"), random.choice("pnb")) for square in other_squares]
    facts = [f"cell({board},s{x}{y},{color},{kind})." for (x, y), color, kind in pieces]
    return facts, [board], max(abs(rook[0] - king[0]), abs(rook[1] - king[1])) == 1


def format_chess_background():
    facts = [f"distance(s{a}{b},s{c}{d},{max(abs(a - c), abs(b - d))})." for a, b in SQUARES for c, d in SQUARES]
    return "\n".join([*facts, "white(w). black(b). rook(r). king(k). pawn(p). knight(n). one(1). two(2)."])


def sample_molecule(random, name):
    """Positive if a nitrogen has a double bond to an oxygen, or a chlorine is two bonds from a sulfur."""
    elements = random.choices(["c", "n", "o", "s", "cl", "h"], [8, 2, 3, 1, 1, 5], k=random.randint(12, 24))
    bonds = [(atom, random.randrange(max(0, atom - 4), atom), random.choice("112")) for atom in range(1, len(elements))]
    bonds += [(b, a, order) for a, b, order in bonds]
    facts = [f"atom_of({name},{name}_{atom}). {element}({name}_{atom})." for atom, element in enumerate(elements)]
    facts += [f"bond({name}_{a},{name}_{b},{order})." for a, b, order in bonds]
    has_nitroso = any((elements[a], elements[b], order) == ("n", "o", "2") for a, b, order in bonds)
    has_chlorine_near_sulfur = any(
        b == c and (elements[a], elements[d]) == ("cl", "s") for a, b, _ in bonds for c, d, _ in bonds
    )
    return facts, [name], has_nitroso or has_chlorine_near_sulfur


class Block(NamedTuple):
    name: str
    color: str
    size: str
    height: int
    is_upright: bool


def sample_block_scene(random, scene):
    """Positive if a large red block touches a blue one, or an upright green block is at the height of a blue one."""
    colors, sizes = ["red", "green", "blue"], ["small", "medium", "large"]
    blocks = [
        Block(
            f"{scene}_{index}", random.choice(colors), random.choice(sizes), random.randrange(6), random.random() < 0.3
        )
        for index in range(random.randint(3, 7))
    ]
    contacts = [pair for pair in combinations(blocks, 2) if random.random() < 0.25]
    contacts += [pair[::-1] for pair in contacts]
    facts = [f"touches({a.name},{b.name})." for a, b in contacts]
    for name, color, size, height, is_upright in blocks:
        facts.append(f"block({scene},{name}). {color}({name}). {size}({name}). height({name},{height}).")
        if is_upright:
            facts.append(f"upright({name}).")
    has_contact = any((a.color, a.size, b.color) == ("red", "large", "blue") for a, b in contacts)
    has_level_pair = any(
        (a.color, b.color) == ("green", "blue") and a.height == b.height and a.is_upright
        for a in blocks
        for b in blocks
    )
    return facts, [scene], has_contact or has_level_pair


def sample_tic_tac_toe(random, game):
    """Positive if crosses fill a row or a column."""
    marks = {(x, y): random.choice("xxob") for x in (1, 2, 3) for y in (1, 2, 3)}
    lines = [[(x, y) for y in (1, 2, 3)] for x in (1, 2, 3)] + [[(x, y) for x in (1, 2, 3)] for y in (1, 2, 3)]
    facts = [f"cell({game},{x},{y},{mark})." for (x, y), mark in marks.items()]
    return facts, [game], any(all(marks[square] == "x" for square in line) for line in lines)


def create_graph_sampler(arity):
    """Return a sampler that is positive if its first node reaches its last. With `arity` 1, that is a cycle."""

    def sample_graph(random, name):
        edges = {(random.randrange(12), random.randrange(12)) for _ in range(13)}
        closure = set(edges)
        for _ in range(12):
            closure |= {(a, d) for a, b in closure for c, d in edges if b == c}
        nodes = [random.randrange(12), random.randrange(12)][:arity]
        facts = [f"edge({name}_{a},{name}_{b})." for a, b in edges]
        return facts, [f"{name}_{node}" for node in nodes], (nodes[0], nodes[-1]) in closure

    return sample_graph


def create_kinship_sampler(generation_distances):
    """Return a sampler that is positive if one person is an ancestor of the other at one of `generation_distances`."""

    def sample_family(random, name):
        parents = {
            child: [random.randrange(max(0, child // 2 - 3), child // 2) * 2 + sex for sex in (0, 1)]
            for child in range(4, 30)
        }
        elder, descendant = random.randrange(30), random.randrange(15, 30)
        ancestors = {descendant}
        is_positive = False
        for distance in range(1, 30):
            ancestors = {parent for child in ancestors for parent in parents.get(child, ())}
            is_positive |= elder in ancestors and distance in generation_distances
        facts = [
            f"mother({name}_{mother},{name}_{child}). father({name}_{father},{name}_{child})."
            for child, (mother, father) in parents.items()
        ]
        return facts, [f"{name}_{elder}", f"{name}_{descendant}"], is_positive

    return sample_family


def create_function_sampler(function):
    """Return a sampler of a list and an output, which is `function` of that list or of another."""

    def sample_pair(random, _):
        items, other_items = ([random.randrange(30) for _ in range(random.randint(1, 12))] for _ in range(2))
        arguments = [items, items, other_items, items[:-1] or other_items, items[1:] or other_items]
        output = function(random.choice(arguments))
        return [], [items, output], output == function(items)

    return sample_pair


def sample_membership(random, _):
    items = [random.randrange(30) for _ in range(random.randint(1, 20))]
    item = random.randrange(30)
    return [], [items, item], item in items


def sample_nearly_sorted_list(random, _):
    items = sorted(random.randrange(99) for _ in range(random.randint(1, 12)))
    items[random.randrange(len(items))] -= random.choice([0, 15])
    return [], [items], all(a <= b for a, b in pairwise(items))


class TaskSpec(NamedTuple):
    sampler: Any
    shared_background: str
    bias: str
    examples_per_label: int


def create_list_task(function, output_type, examples_per_label):
    bias = format_bias(f"+list -{output_type}", LIST_MODES, RECURSION)
    return TaskSpec(create_function_sampler(function), LIST_BACKGROUND, bias, examples_per_label)


RECURSION = "enable_recursion."
INVENTION = "enable_pi."
BLOCK_MODES = {"block": "scene block", "touches": "block block", "height": "block level"}
BLOCK_MODES |= dict.fromkeys(["red", "green", "blue", "small", "medium", "large", "upright"], "block")
MOLECULE_MODES = {"atom_of": "molecule atom", "bond": "atom atom order", "single": "order", "double": "order"}
MOLECULE_MODES |= dict.fromkeys(["c", "n", "o", "s", "cl", "h"], "atom")
CHESS_MODES = {"cell": "board square colour kind", "distance": "square square number", "one": "number", "two": "number"}
CHESS_MODES |= dict.fromkeys(["white", "black"], "colour") | dict.fromkeys(["rook", "king", "pawn", "knight"], "kind")
GAME_MODES = {"cell": "game index index mark", "next": "index index", "cross": "mark", "nought": "mark"}
FAMILY_MODES = dict.fromkeys(["mother", "father"], "person person")
GRAPH_MODES = {"edge": "node node"}

TASKS = {
    "chess": TaskSpec(
        sample_chess_position,
        format_chess_background(),
        format_bias("board", CHESS_MODES, "max_vars(7)." + require_one_variable("board")),
        50,
    ),
    "molecules": TaskSpec(
        sample_molecule,
        "single(1). double(2).",
        format_bias("molecule", MOLECULE_MODES, require_one_variable("molecule")),
        150,
    ),
    "blocks": TaskSpec(sample_block_scene, "", format_bias("scene", BLOCK_MODES, require_one_variable("scene")), 100),
    "noughts": TaskSpec(
        sample_tic_tac_toe,
        "next(1,2). next(2,3). cross(x). nought(o).",
        format_bias("game", GAME_MODES, require_one_variable("game")),
        100,
    ),
    "reachable": TaskSpec(create_graph_sampler(2), "", format_bias("node node", GRAPH_MODES, RECURSION), 50),
    "cyclic": TaskSpec(create_graph_sampler(1), "", format_bias("node", GRAPH_MODES, RECURSION + INVENTION), 50),
    "grandparent": TaskSpec(create_kinship_sampler({2}), "", format_bias("person person", FAMILY_MODES), 50),
    "great-grandparent": TaskSpec(
        create_kinship_sampler({3}), "", format_bias("person person", FAMILY_MODES, INVENTION), 50
    ),
    "ancestor": TaskSpec(
        create_kinship_sampler(range(30)), "", format_bias("person person", FAMILY_MODES, RECURSION), 50
    ),
    "last": create_list_task(lambda items: items[-1], "item", 10),
    "total": create_list_task(sum, "item", 10),
    "largest": create_list_task(max, "item", 20),
    "member": TaskSpec(sample_membership, LIST_BACKGROUND, format_bias("+list -item", LIST_MODES, RECURSION), 10),
    "add-one": create_list_task(lambda items: [item + 1 for item in items], "list", 10),
    "evens": create_list_task(lambda items: [item for item in items if item % 2 == 0], "list", 20),
    "count-evens": create_list_task(lambda items: sum(item % 2 == 0 for item in items), "item", 20),
    "each-twice": create_list_task(lambda items: [item for item in items for _ in range(2)], "list", 10),
    "smallest": create_list_task(min, "item", 20),
    "repeat-head": create_list_task(lambda items: items[:1] * 2 + items, "list", 10),
    "ascending": TaskSpec(sample_nearly_sorted_list, LIST_BACKGROUND, format_bias("+list", LIST_MODES, RECURSION), 20),
}
TASKS |= {
    f"noisy-{name}": TASKS[name]._replace(examples_per_label=150)
    for name in ("blocks", "molecules", "chess", "last", "ascending")
}


def format_examples(positives, negatives, random, noise_rate):
    """Return sorted `pos` and `neg` facts, in which each label is flipped with probability `noise_rate`."""
    examples = [
        ("pos" if is_positive != (random.random() < noise_rate) else "neg", atom)
        for is_positive, atoms in ((True, positives), (False, negatives))
        for atom in atoms
    ]
    return "\n".join(f"{label}({atom})." for label, atom in sorted(examples)) + "\n"


def write_task(name, directory):
    """Write the task `name` to the new `directory`. Its test.pl holds noise-free test examples and their background."""
    task = TASKS[name]
    random = Random(name)
    training_facts, *training_examples = sample_examples(task.sampler, random, task.examples_per_label)
    test_facts, *test_examples = sample_examples(task.sampler, random, TEST_EXAMPLES_PER_LABEL)
    noise_rate = NOISE_RATE if name.startswith("noisy") else 0
    preamble = f":- style_check(-discontiguous).\n{task.shared_background}\n"
    directory.mkdir(parents=True)
    (directory / "bias.pl").write_text(task.bias)
    (directory / "bk.pl").write_text(preamble + "\n".join(training_facts) + "\n")
    (directory / "exs.pl").write_text(format_examples(*training_examples, random, noise_rate))
    (directory / "test.pl").write_text(
        preamble + "\n".join(test_facts) + "\n" + format_examples(*test_examples, random, 0)
    )
