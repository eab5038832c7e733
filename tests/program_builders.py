"""Builds programs for tests, from a compact notation or at random, and runs their exports."""

import re

from support import run_prolog

from asp_playgol import DomainSpec, SavedProgram
from asp_playgol.logic.clauses import format_term
from asp_playgol.logic.program import PARAMETER, Call, select_reachable_definitions, to_clauses


def create_saved_program(definitions, domain="strings", columns=()):
    """Return a saved program whose target is the first predicate of `definitions`."""
    target = next(iter(definitions))
    return SavedProgram(domain, {}, target, target, tuple(to_clauses(definitions)), columns)


def parse_program(text, domain="strings", columns=()):
    """Return the program for `f = at_end | is_text(,) skip1 f; g = ...`. In a constant, `_` is a space."""
    tests = DomainSpec.find(domain).load().tests

    def parse_call(word):
        name, constant = re.fullmatch(r"(\w+)(?:\((.*)\))?", word).groups()
        return Call(name, constant and constant.replace("_", " "), name in tests)

    definitions = {}
    for definition in text.split("; "):
        name, bodies = definition.split(" = ")
        definitions[name] = tuple(tuple(map(parse_call, body.split())) for body in bodies.split(" | "))
    return create_saved_program(definitions, domain, columns)


def load_exported_function(source):
    """Return the public function of the exported module `source`."""
    module = {"__name__": "exported"}
    exec(source, module)
    return module[module["__all__"][0]]


def run_prolog_transforms(directory, domain, program_text, runs):
    """Return the output of transform/3 in SWI-Prolog, or None, for each predicate name and input text in `runs`."""
    source = f":- encoding(utf8).\n{program_text}\n{domain.prolog}"
    cases = ",".join(f"{name}-{format_term(text)}" for name, text in runs)
    goal = f"forall(member(P-I,[{cases}]), (transform(P,I,O) -> format('=~w~n',[O]) ; writeln(fails)))"
    return [None if line == "fails" else line[1:] for line in run_prolog(directory, source, goal).split("\n")[:-1]]


def generate_random_program(random, domain, constants):
    """Return definitions that may backtrack, be left-recursive or not terminate.

    `constants` maps "steps" and "tests" each to a mapping from a primitive's name to its possible constants.
    """

    def generate_call(has_parameter):
        name = random.choice(random.choice([["p", "q"], list(constants["steps"]), list(constants["tests"])]))
        if name == "q" or (has_parameter and name.endswith("_text")):
            return Call(name, PARAMETER if has_parameter else random.choice([" ", "a", ", "]), name in domain.tests)
        return Call(name) if name == "p" else _generate_primitive_call(random, domain, constants, name)

    def generate_bodies(has_parameter):
        return tuple(
            tuple(generate_call(has_parameter) for _ in range(random.randint(0, 3)))
            for _ in range(random.randint(1, 3))
        )

    return {"p": generate_bodies(False), "q": ((Call("is_text", PARAMETER, True),), *generate_bodies(True))}


# T and U are mutually exclusive tests, E tests for a boundary, a and b are steps, and f is the recursive call.
SKELETONS = [
    "T | U a f",
    "T | U a f",
    "T | a f",
    "a T | a U f",
    "T | U E | U a f",
    "T | E | U a f",
    "E | a T | a U f",
    "T a | U b",
    "T | U a b f",
    "a b",
    "a T",
    "T a | b",
]


def generate_layered_program(random, domain, constants, library_definitions=None):
    """Return definitions with the skeletons that play learns, each over primitives and earlier definitions."""
    definitions = dict(library_definitions or {})
    tests = constants["tests"]
    negations = [(name, "not_" + name.removeprefix("is_")) for name in tests]
    exclusive_pairs = [pair for pair in [*negations, *domain.contraries] if tests.keys() >= set(pair)]
    boundary_tests = [name for name in ("at_end", "at_start", "is_empty") if name in tests]

    def generate_step():
        if definitions and random.random() < 0.35:
            return Call(random.choice(list(definitions)))
        return _generate_primitive_call(random, domain, constants, random.choice(list(constants["steps"])))

    for index in range(random.randint(1, 4)):
        name = f"p{index}"
        test_name, other_name = random.choice(exclusive_pairs)
        test = _generate_primitive_call(random, domain, constants, test_name)
        calls = dict(zip(random.sample("TU", 2), [test, test._replace(name=other_name)], strict=True))
        calls["E"] = Call(random.choice(boundary_tests), is_test=True)
        calls |= {"a": generate_step(), "b": generate_step(), "f": Call(name)}
        definitions[name] = tuple(tuple(map(calls.get, body.split())) for body in random.choice(SKELETONS).split(" | "))
    return select_reachable_definitions(["p"], {"p": ((generate_step(), Call(name), generate_step()),), **definitions})


def _generate_primitive_call(random, domain, constants, name):
    choices = constants["tests" if name in domain.tests else "steps"][name]
    return Call(name, random.choice(choices) if choices else None, name in domain.tests)
