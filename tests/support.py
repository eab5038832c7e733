"""Test helpers that run the real learner, clingo and SWI-Prolog."""

import shutil
import subprocess

import clingo
import pytest

from asp_playgol import BuildSettings, DomainSpec, Library, Task
from asp_playgol.learner import LearningRequest
from asp_playgol.logic.clauses import format_clause
from asp_playgol.resources import get_resource_directory
from asp_playgol.synthesis.learner import SynthesisLearner

DOMAINS = get_resource_directory("domains")
SPECIAL_STRINGS = [
    "O'Neil",
    '"',
    "\\",
    "é",
    "😀",
    "a\nb",
    "\0",
    "% #show p/1.",
    "../x",
    "\x1b[31m",
    "[bold]x",
    "%*",
    "\t",
]

needs_prolog = pytest.mark.skipif(not shutil.which("swipl"), reason="SWI-Prolog (swipl) is not installed")


def make_learner(domain, library=None):
    """Return a learner for `domain`, which is a DomainSpec or the name of a shipped domain."""
    spec = domain if isinstance(domain, DomainSpec) else DomainSpec.find(domain)
    return SynthesisLearner(spec, library or Library())


def solve_task(domain, train, *, library=None, negative=(), query=(), test=(), **settings):
    """Return the result of learning the task `f` in this process. `settings` are fields of BuildSettings."""
    task = Task("f", train, negative, test, query)
    request = LearningRequest(task, "f", BuildSettings(**{"timeout": 60, **settings}), keep_encoding=True)
    return make_learner(domain, library).learn_task(request, ())


def format_result_program(result):
    return "\n".join(map(format_clause, result.program))


def make_robot_world(robot, ball=(1, 1), holding=False):
    return {"robot": list(robot), "ball": list(ball), "holding": holding}


def find_answer_sets(text, *options):
    """Return every answer set of `text` as a sorted list of atoms. Fail if clingo logs a warning."""
    warnings = []
    control = clingo.Control([*(options or ("0", "--opt-mode=ignore"))], lambda _, message: warnings.append(message))
    control.add(text)
    control.ground()
    assert not warnings, warnings
    with control.solve(yield_=True) as models:
        return [sorted(map(str, model.symbols(shown=True))) for model in models]


def find_optimal_size(text):
    """Return the clause count in the optimal answer set of `text`, or None if it is unsatisfiable."""
    models = find_answer_sets(text, "--opt-mode=opt")
    return sum(atom.startswith("head(") for atom in models[-1]) if models else None


def run_prolog(directory, source, goal):
    """Return what SWI-Prolog prints for `goal` after loading `source`. Fail on any error or warning."""
    (directory / "program.pl").write_text(f"{source}\nmain :- {goal}.\n", "utf-8")
    options = ["-q", "--on-error=status", "--on-warning=status", "-g", "main", "-t", "halt"]
    command = [shutil.which("swipl"), *options, "program.pl"]
    process = subprocess.run(
        command, cwd=directory, capture_output=True, encoding="utf-8", env={"LANG": "C.UTF-8"}, timeout=60
    )
    assert (process.returncode, process.stderr) == (0, ""), process.stderr
    return process.stdout
