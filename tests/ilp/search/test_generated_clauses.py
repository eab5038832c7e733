"""Learning without metarules: long clauses, recursion, constants, negation, noise, and user constraints."""

import itertools
import os
import pty
import re
import signal
import subprocess
import sys
from contextlib import suppress
from functools import partial
from random import Random

import pytest
from support import needs_prolog

import asp_playgol
from asp_playgol import InputError
from asp_playgol.ilp import task_runner
from asp_playgol.ilp.search import schedule
from asp_playgol.logic.clauses import format_clause, format_literal
from asp_playgol.solver.budget import Budget

LIST_BACKGROUND = """
head([H|_],H). tail([_|T],T). empty([]). zero(0). cons(H,T,[H|T]).
sum(A,B,C) :- C is A+B.
geq(A,B) :- A >= B.
"""
LIST_BIAS = """
enable_recursion.
mode(head,(list,item),(in,out)). mode(tail,(list,list),(in,out)). mode(geq,(item,item),(in,in)).
mode(empty,(list,),(out,)). mode(zero,(item,),(out,)). mode(sum,(item,item,item),(in,in,out)).
body_pred((head;tail;geq),2). body_pred((empty;zero),1). body_pred(sum,3).
type(P,Types) :- mode(P,Types,_).
direction(P,Directions) :- mode(P,_,Directions).
"""
LATE_STAGES = ["wider", "revision", "deeper"]
"""Slow stages that cannot improve on the expected program. Tests that do not concern them disable them."""


def format_solution(result):
    assert result.solved, result.reason
    return sorted(format_clause(clause) for clause in result.program)


def count_literals(result):
    return sum(1 + len(clause.body) for clause in result.program)


def label_examples(rows, is_positive):
    """Return a task whose examples are `rows`, labeled by the function `is_positive`."""
    rows = [list(row) for row in rows]
    return {
        "train": [row for row in rows if is_positive(*row)],
        "negative": [row for row in rows if not is_positive(*row)],
    }


def create_boxes(box_count, seed=1):
    """Return the property sets of the three items in each box, and the same data as facts."""
    random = Random(seed)
    boxes = {box: [{name for name in "abcd" if random.random() < 0.4} for _ in range(3)] for box in range(box_count)}
    facts = [f"has({box},t{box}_{index})." for box in boxes for index in range(3)]
    facts += [
        f"{name}(t{box}_{index})." for box in boxes for index, item in enumerate(boxes[box]) for name in sorted(item)
    ]
    return boxes, "\n".join(facts)


def has_item(items, properties):
    return any(item >= set(properties) for item in items)


def create_two_item_task():
    """Return the facts and examples of a task whose solution is one clause with six body literals."""
    boxes, facts = create_boxes(150)
    return facts, label_examples(zip(boxes), lambda box: has_item(boxes[box], "ab") and has_item(boxes[box], "cd"))


@pytest.fixture
def learn_popper_task(tmp_path, workers):
    """A function that writes a Popper directory for the target `f`, and returns the result of building it."""

    def build_task(background, bias, task, **settings):
        atoms = [
            f"{label}(f({','.join(map(str, row))}))."
            for label, key in (("pos", "train"), ("neg", "negative"))
            for row in task[key]
        ]
        for name, content in (("bk", background), ("bias", bias), ("exs", "\n".join(atoms))):
            (tmp_path / f"{name}.pl").write_text(content + "\n")
        build_file = asp_playgol.read_build_file(
            tmp_path, {f"build.{key}": value for key, value in {"timeout": 40, **settings}.items()}
        )
        return asp_playgol.build(build_file, jobs=workers).tasks[0]

    return build_task


def test_clause_with_six_body_literals_is_learned(learn_relation):
    result = learn_relation(*create_two_item_task())
    assert (result.clauses, count_literals(result), result.outliers) == (1, 7, [])


@pytest.mark.slow
def test_triadic_target_with_chain_of_four_literals_is_learned(learn_relation):
    rows = itertools.product(range(7), repeat=3)
    result = learn_relation("next(N,N+1) :- N=0..5.", label_examples(rows, lambda a, b, c: b == a + 2 and c == b + 2))
    assert (result.clauses, count_literals(result)) == (1, 5)


def test_unsampled_examples_become_counterexamples(learn_relation):
    facts = "wide(N) :- N=0..5999. fine(N) :- N=0..2999. fine(5999). extra(3500). safe(N) :- N=0..5998."
    task = label_examples(zip(range(6000)), lambda n: n < 3000 or n == 3500)
    assert format_solution(learn_relation(facts, task, without=["negation"], timeout=60)) == [
        "p(A):-extra(A).",
        "p(A):-fine(A),safe(A).",
    ]


@pytest.mark.parametrize("seed", range(6))
@needs_prolog
@pytest.mark.sampled
def test_training_counts_match_swi_prolog(learn_relation, run_swipl, seed):
    boxes, facts = create_boxes(40, seed)
    random = Random(seed)
    facts += "".join(f"\nweight({box},{random.randrange(50) / 2})." for box in boxes)
    task = label_examples(zip(boxes), lambda box: random.random() < (0.9 if boxes[box][0] else 0.1) + seed / 100)
    result = learn_relation(
        facts, task, suffix="pl", noise="auto", without=["wider", "cautious", "recursion", "revision"]
    )
    program = ":- dynamic p/1.\n:- style_check(-discontiguous), style_check(-singleton).\n"
    program += "\n".join([facts, *map(format_clause, result.program)])
    covered = {int(box) for box in run_swipl(program, "forall((between(0,39,B), once(p(B))), writeln(B))").split()}
    covered_counts = [sum(box in covered for (box,) in task[key]) for key in ("train", "negative")]
    assert covered_counts == (
        [result.training.true_positives, result.training.false_positives] if result.program else [0, 0]
    )


def test_recursion_is_learned_on_cyclic_graph(learn_relation):
    edges = [(n, (n + 1) % 9) for n in range(9)] + [(n, n + 1) for n in range(10, 19)]
    task = label_examples(itertools.product(range(19), repeat=2), lambda a, b: max(a, b) < 9 or 10 <= a < b)
    result = learn_relation(
        " ".join(f"edge({a},{b})." for a, b in edges), task, without=["thresholds", "constants", "negation"]
    )
    assert (result.clauses, count_literals(result)) == (2, 5)


@needs_prolog
def test_non_tail_recursive_list_function_is_learned(learn_popper_task):
    lists = [[3], [1, 2], [4, 4, 1], [2, 7, 1, 5], [9, 1, 1, 3, 2], [5, 6, 2, 2, 8, 1]]
    task = {"train": [[items, sum(items)] for items in lists], "negative": [[items, sum(items) - 1] for items in lists]}
    result = learn_popper_task(LIST_BACKGROUND, LIST_BIAS + "head_pred(f,2). mode(f,(list,item),(in,out)).", task)
    assert format_solution(result) == ["f(A,B):-empty(A),zero(B).", "f(A,B):-head(A,C),tail(A,D),f(D,E),sum(C,E,B)."]


@needs_prolog
@pytest.mark.slow
def test_recursive_clause_gets_guard(learn_popper_task):
    random = Random(1)
    lists = [sorted(random.sample(range(30), random.randint(1, 9))) for _ in range(12)]
    for items in lists.copy():
        index = random.randrange(len(items))
        lists.append([*items[:index], 40, *items[index:]])
    task = label_examples(zip(lists), lambda items: items == sorted(items))
    result = learn_popper_task(LIST_BACKGROUND, LIST_BIAS + "head_pred(f,1). mode(f,(list,),(in,)).", task)
    assert format_solution(result)[-1] == "f(A):-tail(A,B),head(A,C),head(B,D),geq(D,C),f(B)."


@needs_prolog
@pytest.mark.slow
def test_guards_of_two_recursive_clauses_are_chosen_jointly(learn_popper_task):
    random = Random(1)
    lists = [random.sample(range(1, 30), random.randint(1, 6)) for _ in range(30)]
    task = label_examples([(items, item) for items in lists for item in items], lambda items, item: item == max(items))
    result = learn_popper_task(LIST_BACKGROUND, LIST_BIAS + "head_pred(f,2). mode(f,(list,item),(in,out)).", task)
    recursive_clauses = [clause for clause in format_solution(result) if ",f(" in clause]
    assert len(recursive_clauses) == 2
    assert all("geq(" in clause for clause in recursive_clauses)


@needs_prolog
def test_magic_value_declaration_enables_constants(learn_popper_task):
    random = Random(1)
    task = label_examples(
        [[random.sample(range(12), random.randint(1, 7))] for _ in range(40)], lambda items: 7 in items
    )
    result = learn_popper_task(
        LIST_BACKGROUND, LIST_BIAS + "head_pred(f,1). mode(f,(list,),(in,)). magic_value_type(item).", task
    )
    assert format_solution(result) == ["f(A):-head(A,7).", "f(A):-tail(A,B),f(B)."]
    assert not result.warnings


@needs_prolog
def test_procedure_is_usable_without_directions(learn_popper_task):
    task = {"train": [[1, 2, 4, 7], [2, 5, 9, 16], [0, 7, 1, 8]], "negative": [[1, 2, 4, 6], [2, 5, 9, 7]]}
    result = learn_popper_task(
        "sum(X,Y,Z) :- integer(X), integer(Y), Z is X+Y.", "head_pred(f,4). body_pred(sum,3).", task
    )
    assert (result.clauses, count_literals(result)) == (1, 3)


@pytest.mark.slow
def test_invention_reduces_program_cost(learn_relation, family_facts):
    people = ["ada", "abe", "alma", "axel", "ben", "bea", "bram", "bibi", "cal", "cy", "cass", "dora"]
    grandparent_pairs = set(itertools.product(["ada", "abe"], ["cal", "cy"]))
    grandparent_pairs |= {("alma", "cal"), ("axel", "cal"), ("bibi", "dora"), ("ben", "dora")}
    task = label_examples(itertools.product(people, repeat=2), lambda *pair: pair in grandparent_pairs)
    task["negative"] = task["negative"][::2]
    assert count_literals(learn_relation(family_facts, task, without=["constants", "negation", *LATE_STAGES])) == 7


@pytest.mark.slow
def test_few_examples_do_not_yield_unlinked_clause(learn_relation, family_facts, grandparent_task):
    result = learn_relation(family_facts, grandparent_task, without=["recursion", "deeper"])
    assert format_solution(result)[0] == "grandparent(A,B):-grandparent_1(A,C),grandparent_1(C,B)."


def test_metarule_program_has_no_duplicate_literal(learn_relation):
    result = learn_relation("null(0).", {"train": [[0]], "negative": [[1]]}, metarules=["both", "same"])
    assert format_solution(result) == ["p(A):-null(A)."]


@pytest.mark.slow
def test_clause_combines_threshold_constant_and_negation(learn_relation):
    random = Random(2)
    items = {f"i{n}": (random.randrange(40, 50) * 100, random.choice("rgb"), random.random() < 0.3) for n in range(150)}
    facts = ""
    for name, (mass, color, is_broken) in items.items():
        facts += f"mass({name},{mass}). colour({name},{color}). "
        if is_broken:
            facts += f"broken({name})."
    task = label_examples(zip(items), lambda name: items[name][0] >= 4500 and items[name][1:] == ("r", False))
    [clause] = learn_relation(facts, task).program
    assert sorted(map(format_literal, clause.body)) == ["B >= 4500", "\\+broken(A)", "colour(A,r)", "mass(A,B)"]


def test_disequality_excludes_one_category(learn_relation):
    random = Random(3)
    items = {f"i{n}": (random.choice("rgby"), random.random() < 0.6) for n in range(150)}
    facts = ""
    for name, (color, is_big) in items.items():
        facts += f"colour({name},{color}). "
        if is_big:
            facts += f"big({name})."
    [clause] = learn_relation(
        facts, label_examples(zip(items), lambda name: items[name][0] != "r" and items[name][1])
    ).program
    assert sorted(map(format_literal, clause.body)) == ["B \\= r", "big(A)", "colour(A,B)"]


@needs_prolog
def test_saved_program_with_negation_and_decimals_runs_in_prolog(cli, write_build_file, run_swipl):
    facts = "length(a,1.5). length(b,2.5). length(c,-0.5). length(d,3.5). length(e,4.5). part(d,x). part(e,y)."
    task = {"train": [["a"], ["b"]], "negative": [["c"], ["d"], ["e"]]}
    assert cli("build", write_build_file(facts, task, suffix="pl"), "--out", "out").returncode == 0
    program = cli("show", "out/p.json", "--prolog", "--background", "bk.pl").stdout
    assert run_swipl(program, "setof(X, p(X), Xs), print(Xs)") == "[a,b]"


def test_bias_rules_declare_predicates_and_constrain_clauses(learn_popper_task):
    facts, task = create_two_item_task()
    bias = "head_pred(f,1). body_pred(has,2). property(a;b;c;d). body_pred(P,1) :- property(P)."
    assert count_literals(learn_popper_task(facts, bias, task)) == 7
    settings = {"without": ["extensions", "wider"]}
    for restriction in (":- clause(C), #count{Vars : body_literal(C,has,_,Vars)} > 1.", "max_vars(2).", "max_body(5)."):
        assert learn_popper_task(facts, bias + restriction, task, **settings).status == "no_program"


def test_bias_is_extended_with_constants_only_if_unsolved(learn_popper_task):
    task = {"train": [["a"], ["b"]], "negative": [["c"]]}
    facts, bias = "hits(a,10). hits(b,10). hits(c,3). big(10).", "head_pred(f,1). body_pred(hits,2)."
    assert format_solution(learn_popper_task(facts, bias + "body_pred(big,1).", task)) == ["f(A):-hits(A,B),big(B)."]
    result = learn_popper_task(facts, bias, task)
    assert format_solution(result) == ["f(A):-hits(A,10)."]
    assert "constants, thresholds and negation were tried too" in result.warnings[0]


@pytest.mark.parametrize("metarules", [None, ["same", "both"]])
@pytest.mark.parametrize(
    ("rules", "expected_predicate"),
    [(':- uses(_,_,("a";"c")).', "b"), ('clause(C) :- uses(C,_,"c"). :- not clause(_).', "c")],
)
def test_constraints_restrict_program(learn_relation, tmp_path, metarules, rules, expected_predicate):
    (tmp_path / "rules.lp").write_text(rules)
    task = {"train": [[1], [2]], "negative": [[3]]}
    result = learn_relation("a(1;2). b(1;2;7). c(1;2;8).", task, metarules=metarules, constraints="rules.lp")
    assert format_solution(result) == [f"p(A):-{expected_predicate}(A)."]


@pytest.mark.slow
def test_constraints_can_forbid_recursion(learn_relation, tmp_path):
    (tmp_path / "rules.lp").write_text(":- calls(_,_,_).")
    task = label_examples(itertools.product("abcd", repeat=2), lambda a, b: a < b)
    facts = "e(a,b). e(b,c). e(c,d)."
    settings = {"without": ["negation", "constants", *LATE_STAGES]}
    assert format_solution(learn_relation(facts, task, **settings))[1].count("p(") == 2
    assert all(
        clause.count("p(") == 1
        for clause in format_solution(learn_relation(facts, task, constraints="rules.lp", **settings))
    )


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ('\n:- use(_,_,"a").', "line 2: use/3 is neither defined here nor one of instance/2"),
        ("\n\n:- not head(C,1).", "line 3: unsafe variable C"),
        ("head(9,9).", "line 1: head/2 may only be called"),
        (":~ head(C,_). [1,C]", "line 1: expected a fact, a rule or a constraint"),
        ('#include "other.lp".', "line 1: this file may not include another"),
        ("#script (python)\n#end.", "line 1, column 1: #script would run code"),
        (":- head(1,1)", "syntax error"),
    ],
)
def test_invalid_constraints_are_rejected_with_line_number(learn_relation, tmp_path, rules, message):
    (tmp_path / "rules.lp").write_text(rules)
    with pytest.raises(InputError, match=message):
        learn_relation("q(1).", {"train": [[1]]}, constraints="rules.lp")


@pytest.mark.parametrize("rule", schedule.PRUNING_RULES)
def test_disabling_pruning_rule_preserves_program_cost(learn_relation, rule):
    boxes, facts = create_boxes(60)
    task = label_examples(zip(boxes), lambda box: has_item(boxes[box], "ab"))
    assert count_literals(learn_relation(facts, task, without=[rule])) == 4


def test_asp_search_needs_metarules(learn_relation):
    task = {"train": [[1]], "negative": [[2]]}
    assert learn_relation("q(1).", task, metarules=["same"], search="asp").stage == "metarules"
    with pytest.raises(InputError, match="Add `metarules`"):
        learn_relation("q(1).", task, search="asp")


def test_asp_search_is_rejected_for_play(write_build_file, workers):
    build_file = asp_playgol.read_build_file(
        write_build_file("q(1).", {"train": [[1]]}), {"play.search": "asp", "play.tasks": 10}
    )
    with pytest.raises(InputError, match=r"play\.search: expected auto, found asp"):
        asp_playgol.build(build_file, jobs=workers)


def test_unknown_stage_is_rejected(learn_relation):
    with pytest.raises(InputError, match=r'build\.without: expected some of .*recursion.*found "recursive"'):
        learn_relation("q(1).", {"train": [[1]]}, without=["recursive"])


def create_noisy_task():
    """Return the facts and examples of a task in which every ninth label is flipped."""
    boxes, facts = create_boxes(200)
    return facts, label_examples(zip(boxes), lambda box: has_item(boxes[box], "ab") != (box % 9 == 0))


def test_auto_noise_minimizes_description_length(learn_relation):
    facts, task = create_noisy_task()
    result = learn_relation(facts, task, noise="auto", without=["wider", "cautious", "recursion"], timeout=60)
    assert (format_solution(result), len(result.outliers)) in [
        ([f"p(A):-has(A,B),{body}."], 23) for body in ("a(B),b(B)", "b(B),a(B)")
    ]


def test_auto_noise_with_metarules_reports_outliers(learn_relation):
    task = label_examples(zip(range(40)), lambda n: (n < 20) != (n in (3, 33)))
    result = learn_relation("low(0..19). odd(N*2+1) :- N=0..19.", task, metarules=["same"], noise="auto", timeout=60)
    assert (format_solution(result), result.outliers) == (["p(A):-low(A)."], [[33], [3]])


@pytest.mark.slow
def test_timeout_reports_best_approximate_program(monkeypatch, write_build_file, in_process_executor):
    monkeypatch.setattr(task_runner, "Budget", partial(Budget, max_work=60_000))  # a timeout that load cannot affect
    build_file = asp_playgol.read_build_file(write_build_file(*create_noisy_task(), max_clauses=2))
    report = asp_playgol.build(build_file, jobs=in_process_executor).tasks[0].to_json()
    assert (report["status"], report["clauses"]) == ("timeout", None)
    assert report["program"].startswith("p(A):-")
    assert sum(report["training"].values()) == 200
    assert report["training"]["true_positives"] > 0


@pytest.mark.slow
def test_progress_is_printed_to_terminal(write_build_file):
    command = [sys.executable, "-m", "asp_playgol", "build", write_build_file(*create_noisy_task(), max_clauses=1)]
    controller_fd, terminal_fd = pty.openpty()
    output = b""
    with subprocess.Popen(command, stderr=terminal_fd, stdout=subprocess.DEVNULL) as process:
        os.close(terminal_fd)
        with suppress(OSError):  # the command has exited
            while b"Best so far" not in output.rpartition(b"\n")[0] and (chunk := os.read(controller_fd, 2**16)):
                output += chunk
        process.send_signal(signal.SIGINT)
    os.close(controller_fd)
    assert b'% Best so far for "p"' in output


def test_dependent_learning_reuses_solved_task(learn_relation, family_facts):
    parent_pairs = set(re.findall(r"\((\w+),(\w+)\)", family_facts))
    grandparent_pairs = {(a, d) for a, b in parent_pairs for c, d in parent_pairs if b == c}
    all_pairs = list(itertools.product(sorted({name for pair in parent_pairs for name in pair}), repeat=2))
    parent_task = {"name": "parent", **label_examples(all_pairs, lambda *pair: pair in parent_pairs)}
    grandparent_task = {"name": "grand", **label_examples(all_pairs, lambda *pair: pair in grandparent_pairs)}
    result = learn_relation(
        family_facts,
        parent_task,
        grandparent_task,
        dependent=True,
        without=["constants", "negation", "recursion", "invention", *LATE_STAGES],
    )
    assert format_clause(result.program[0]) == "grand(A,B):-parent(A,C),parent(C,B)."
    assert result.library_used == ["parent"]


def test_play_invents_predicates_from_background(write_build_file, workers, family_facts, grandparent_task):
    path = write_build_file(family_facts, grandparent_task, metarules=["chain"], max_clauses=1)
    assert not asp_playgol.build(asp_playgol.read_build_file(path), jobs=workers).tasks[0].solved
    report = asp_playgol.build(asp_playgol.read_build_file(path, {"play.tasks": 50}), jobs=workers)
    assert (report.play.source, report.tasks[0].library_used) == ("played", ["father_or_mother"])
    assert "father_or_mother(A,B):-mother(A,B)." in format_solution(report.tasks[0])
