"""Converts string and list tasks to Prolog terms and Popper directories, and runs Popper on them.

A score is the fraction of test inputs for which the first answer is correct.
"""

import argparse
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from subprocess import STDOUT
from typing import Any, NamedTuple

from harness import MeasuredRun, build_timeout_prefix, run_measured

from asp_playgol import DomainSpec
from asp_playgol.logic.clauses import format_term

_GRACE_SECONDS = 20

Task = dict[str, Any]
type AtomFormatter = Callable[[str, Any, str], str]
"""Returns an atom, given a predicate name, an input value and an output term."""

SCORING_CLAUSES = """
share_right(Test,Score) :- include(right,Test,Right), length(Right,N), length(Test,Total), Score is N/Total.
right(Goal-Check) :- catch(call_with_time_limit(1,Goal),_,fail), !, Check.
"""
# The predicates of Popper's own list examples: for each, its types and directions, and its clauses.
LIST_PREDICATES = {
    "head": ("list,element", "in,out", "head([X|_],X)."),
    "tail": ("list,list", "in,out", "tail([_|Xs],Xs)."),
    "empty": ("list,", "out,", "empty([])."),
    "cons": ("element,list,list", "in,in,out", "cons(X,Xs,[X|Xs])."),
    "snoc": ("list,element,list", "in,in,out", "snoc(Xs,X,Ys) :- append(Xs,[X],Ys)."),
    "increment": ("element,element", "in,out", "increment(X,Y) :- Y is X+1."),
    "decrement": ("element,element", "in,out", "decrement(X,Y) :- X > 0, Y is X-1."),
    "sum": ("element,element,element", "in,in,out", "sum(X,Y,Z) :- Z is X+Y."),
    "geq": ("element,element", "in,in", "geq(X,Y) :- X >= Y."),
    "even": ("element,", "in,", "even(X) :- X mod 2 =:= 0."),
    "odd": ("element,", "in,", "odd(X) :- X mod 2 =:= 1."),
    "zero": ("element,", "out,", "zero(0)."),
    "one": ("element,", "out,", "one(1)."),
}


def format_prolog_list(items: Sequence[Any]) -> str:
    return f"[{','.join(map(format_term, items))}]"


def format_string_atom(name: str, input_text: str, output_term: str) -> str:
    """Return the atom for one string example. As in Playgol, a state holds the output that remains to be written."""
    return f"{name}(s({format_prolog_list(input_text)},{output_term}),s(_,[]))"


def format_list_atom(name: str, input_list: Sequence[Any], output_term: str) -> str:
    return f"{name}({format_prolog_list(input_list)},{output_term})"


def format_test_goals(name: str, task: Task, format_atom: AtomFormatter = format_string_atom) -> str:
    """Return a `Goal-Check` pair for each test of `task`. The goal leaves its output unbound; the check compares it."""
    return ",".join(
        f"{format_atom(name, input_value, f'O{index}')}-(O{index}=={format_prolog_list(expected_output)})"
        for index, (input_value, expected_output) in enumerate(task["test"])
    )


class PopperLanguage(NamedTuple):
    bias_lines: list[str]
    background: str
    format_atom: AtomFormatter


def create_language(domain_name: str) -> PopperLanguage:
    """Return Popper's own list predicates for the domain `lists`, and otherwise the domain's primitives."""
    if domain_name == "lists":
        bias_lines = []
        for name, (types, directions, _) in LIST_PREDICATES.items():
            arity = len(types.strip(",").split(","))
            bias_lines.append(f"body_pred({name},{arity}). type({name},({types})). direction({name},({directions})).")
        background = "\n".join(clause for _, _, clause in LIST_PREDICATES.values())
        return PopperLanguage([*bias_lines, "type(f,(list,list))."], background, format_list_atom)
    domain = DomainSpec.find(domain_name).load()
    bias_lines = [f"body_pred({name},2). direction({name},(in,out))." for name in domain.steps]
    bias_lines += [f"body_pred({name},1). direction({name},(in,))." for name in domain.tests]
    return PopperLanguage(bias_lines, domain.prolog, format_string_atom)


def format_examples(task: Task, format_atom: AtomFormatter) -> Iterator[str]:
    """Yield the lines of exs.pl. Popper has no functional test, so slightly wrong outputs are the negative examples."""
    for input_items, output_items in (map(tuple, pair) for pair in task["train"]):
        yield f"pos({format_atom('f', input_items, format_prolog_list(output_items))}).\n"
        prefixes = {items[:end] for items in (input_items, output_items) for end in range(len(items) + 1)}
        suffixes = {items[start:] for items in (input_items, output_items) for start in range(len(items))}
        extended_outputs = {output_items + output_items[-1:], output_items[:1] + output_items}
        for wrong_output in sorted({*prefixes, *suffixes, *zip(input_items), *extended_outputs} - {output_items}):
            yield f"neg({format_atom('f', input_items, format_prolog_list(wrong_output))}).\n"


def run_popper(
    options: argparse.Namespace, domain_name: str, tasks: list[Task], directory: Path
) -> tuple[list[str], MeasuredRun]:
    """Return Popper's score on each of `tasks`, or "unsolved", and its total CPU time and peak memory."""
    bias_lines, background, format_atom = create_language(domain_name)
    head_bias = "enable_recursion. head_pred(f,2). direction(f,(in,out)). max_vars(6). max_body(6)."
    (directory / "bias.pl").write_text("\n".join([head_bias, *bias_lines]))
    (directory / "bk.pl").write_text(background)
    scores, runs = [], []
    for task in tasks:
        (directory / "exs.pl").write_text("".join(format_examples(task, format_atom)), "utf-8")
        command = [*shlex.split(options.popper), directory, "--timeout", round(options.timeout)]
        run = run_measured([*build_timeout_prefix(options.timeout + _GRACE_SECONDS), *command], stderr=STDOUT)
        runs.append(run)
        if "SOLUTION" not in run.output and run.cpu_seconds < options.timeout:
            raise SystemExit(
                f"Popper exited before its timeout without a result for {task['name']}: {run.output[-500:]}"
            )
        solution = run.output.partition(" SOLUTION *")[2]
        if not re.search(r" FN:0 TN:\d+ FP:0 ", solution):
            scores.append("unsolved")
            continue
        test_goals = format_test_goals("f", task, format_atom)
        clauses = "\n".join(re.findall(r"f\(V0,V1\):-.*\.", solution))
        (directory / "score.pl").write_text(
            f"{clauses}\n{SCORING_CLAUSES}\nmain :- share_right([{test_goals}],S), print(S).", "utf-8"
        )
        scores.append(run_measured(["swipl", "-g", "main", "-t", "halt", "bk.pl", "score.pl"], directory).output)
    return scores, MeasuredRun("", sum(run.cpu_seconds for run in runs), max(run.peak_mebibytes for run in runs))
