"""Programs beyond flat clauses of informative literals: multiple recursion, unions, counters and positives alone."""

from itertools import product
from random import Random

import pytest
from support import needs_prolog

import asp_playgol
from asp_playgol import SavedProgram, predict_relation
from asp_playgol.ilp.unlabeled import draw_unlabeled_sample


@pytest.fixture
def learn_directory(tmp_path, workers):
    def build_directory(background, bias, examples):
        """`examples` maps each atom to its label."""
        facts = "".join(f"{'pos' if label else 'neg'}({atom}).\n" for atom, label in examples.items())
        for name, text in (("bk.pl", background), ("bias.pl", bias), ("exs.pl", facts)):
            (tmp_path / name).write_text(text)
        return asp_playgol.build(asp_playgol.read_build_file(tmp_path, {"build.timeout": 60}), jobs=workers).tasks

    return build_directory


def list_clauses(result):
    return sorted(map(str, result.program))


def generate_tree(random, depth):
    """Return a binary tree as nested lists. A leaf is a number."""
    if not depth or random.random() < 0.2:
        return random.randrange(1, 9)
    return [generate_tree(random, depth - 1), generate_tree(random, depth - 1)]


def find_largest_leaf(tree):
    return max(map(find_largest_leaf, tree)) if isinstance(tree, list) else tree


@needs_prolog
@pytest.mark.slow
def test_tree_fold_is_learned_without_an_example_of_its_base_case(learn_directory, tmp_path, workers):
    background = "left([L,_],L). right([_,R],R). value(X,X) :- number(X). larger(A,B,C) :- C is max(A,B)."
    bias = """enable_recursion. head_pred(f,2). body_pred((left;right;value),2). body_pred(larger,3).
        type((f;value),(tree,int)). type((left;right),(tree,tree)). type(larger,(int,int,int)).
        direction((f;left;right;value),(in,out)). direction(larger,(in,in,out))."""
    random = Random(1)
    trees = [[generate_tree(random, depth), generate_tree(random, depth)] for depth in (0, 1, 2, 3) * 3]
    examples = {f"f({tree},{value})": value == find_largest_leaf(tree) for tree in trees for value in range(1, 9)}
    [result] = learn_directory(background, bias, examples)
    assert result.clauses == 2
    queries = [[tree, value] for tree in (generate_tree(random, 5) for _ in range(5)) for value in (7, 8)]
    program = SavedProgram.of(result, asp_playgol.Relations())
    expected = [value == find_largest_leaf(tree) for tree, value in queries]
    assert predict_relation(program, queries, tmp_path / "bk.pl", jobs=workers) == expected


@pytest.mark.slow
def test_three_targets_are_mutually_recursive(learn_directory):
    background = "origin(0). " + " ".join(f"before({number + 1},{number})." for number in range(12))
    bias = "enable_recursion. max_vars(2). head_pred((r0;r1;r2),1). body_pred(origin,1). body_pred(before,2)."
    examples = {f"r{remainder}({number})": number % 3 == remainder for remainder in range(3) for number in range(13)}
    for result in learn_directory(background, bias, examples):
        assert list_clauses(result) == [
            "r0(A):-before(A,B),r2(B).",
            "r0(A):-origin(A).",
            "r1(A):-before(A,B),r0(B).",
            "r2(A):-before(A,B),r1(B).",
        ]


def generate_network(node_count):
    """Return the facts of a random graph with three kinds of edge, and the pairs that are two edges apart."""
    random = Random(1)
    kinds = {
        edge: random.choice(["bus", "tram", "ferry"])
        for edge in random.sample(list(product(range(node_count), repeat=2)), 60)
    }
    paths = {(start, end) for (start, middle), (other, end) in product(kinds, repeat=2) if middle == other}
    return " ".join(f"{kind}(n{start},n{end})." for (start, end), kind in kinds.items()), paths


@pytest.mark.slow
def test_interchangeable_predicates_are_merged_into_a_union(learn_directory):
    background, paths = generate_network(30)
    examples = {f"p(n{start},n{end})": (start, end) in paths for start, end in product(range(30), range(15))}
    [result] = learn_directory(
        background, "enable_pi. max_body(2). head_pred(p,2). body_pred((bus;tram;ferry),2).", examples
    )
    assert list_clauses(result) == [
        "p(A,B):-p_1(A,C),p_1(C,B).",
        *(f"p_1(A,B):-{kind}(A,B)." for kind in ("bus", "ferry", "tram")),
    ]


@pytest.mark.parametrize(("limit", "is_solved"), [("", True), ("max_vars(4).", False)])
def test_counter_takes_several_successor_steps_within_the_declared_limits(tmp_path, workers, limit, is_solved):
    random = Random(1)
    states = [(f"s{index}", random.randrange(30), random.choice([2, 7])) for index in range(30)]
    facts = [f"step({number},{number + 1})." for number in range(40)]
    facts += [f"score({state},{score}). move({state},m{gain})." for state, score, gain in states]
    examples = [
        f"{'pos' if step == gain else 'neg'}(p({state},{score + step}))."
        for state, score, gain in states
        for step in range(9)
    ]
    bias = f"{limit} enable_constants. head_pred(p,2). body_pred((step;score;move),2)."
    for name, lines in (("bk.pl", facts), ("bias.pl", [bias]), ("exs.pl", examples)):
        (tmp_path / name).write_text("\n".join(lines))
    overrides = {"build.without": ["clauses", "wider", "revision", "extensions"], "build.max_clauses": 2}
    [result] = asp_playgol.build(asp_playgol.read_build_file(tmp_path, overrides), jobs=workers).tasks
    assert result.solved == is_solved
    if is_solved:
        assert sorted(str(clause).count("step") for clause in result.program) == [2, 7]


@pytest.mark.slow
def test_positive_examples_alone_give_the_specific_program(learn_relation):
    random = Random(1)
    kinds = {(f"a{index}", f"a{random.randrange(40)}"): random.choice(["owns", "rents"]) for index in range(40)}
    facts = [f"{kind}({first},{second}). person({first})." for (first, second), kind in kinds.items()]
    result = learn_relation(" ".join(facts), {"train": list(kinds)[:20]}, without=["recursion", "wider"])
    assert list_clauses(result) == ["p(A,B):-owns(A,B).", "p(A,B):-rents(A,B)."]
    assert (result.outliers, result.training.true_negatives) == ([], 0)


@pytest.mark.parametrize(("constant_count", "sample_size"), [(5, 23), (100, 1000)])
def test_unlabeled_instances_are_distinct_and_exclude_the_examples(constant_count, sample_size):
    tables = {("node", 1): [(index,) for index in range(constant_count)], ("colour", 1): [("red",)]}
    rows, population_size = draw_unlabeled_sample([(0, 1), (1, 2)], tables)
    assert population_size == constant_count**2 - 2
    assert len(set(rows) - {(0, 1), (1, 2)}) == sample_size


def test_program_that_memorizes_examples_is_no_solution(learn_relation):
    facts = " ".join(f"colour(a{index},c{index // 2})." for index in range(8)) + " colour(b0,c4). colour(b1,c5)."
    task = {"train": [["a0"], ["a2"], ["a4"]], "negative": [["a6"], ["a7"], ["b0"], ["b1"]]}
    result = learn_relation(
        facts, task, without=["negation", "recursion", "invention", "wider", "deeper", "extensions"]
    )
    assert not result.solved
    assert "3 of its 3 clauses" in result.reason
