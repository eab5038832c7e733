"""Exporting a program as a Python module that withholds the answers that `apply` withholds."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from typing import Any

from asp_playgol.domain.callbacks import unwrap_callbacks
from asp_playgol.errors import parse_boolean
from asp_playgol.fill.abstention.confidence import ConfidenceModel
from asp_playgol.fill.abstention.model_arguments import bind_confidence_model, bind_label_profile
from asp_playgol.fill.abstention.policy import list_alternative_programs, parse_min_confidence
from asp_playgol.fill.features.program import ProgramFeatures
from asp_playgol.io.files import PathLike
from asp_playgol.io.tables.fields import FIELD_SEPARATOR
from asp_playgol.programs.compiler.code_generation import CompiledProgram, compile_program
from asp_playgol.programs.compiler.namespace import GlobalNamespace
from asp_playgol.programs.export.python import format_module
from asp_playgol.programs.runner import Runner, load_executable_program
from asp_playgol.programs.storage.abstention_evidence import AbstentionEvidence
from asp_playgol.programs.storage.formats import SavedProgram, resolve_program


def to_python(
    program: SavedProgram | PathLike,
    domain_file: PathLike | None = None,
    *,
    guess: bool = False,
    min_confidence: float | None = None,
) -> str:
    """Return the source of a module whose one public function is the code that `apply` runs for `program`.

    The function is named after the program's predicate. `domain_file` is required for a user's domain. For a program
    of `fill`, it returns None if its confidence is below `min_confidence`, unless `guess` is set.
    """
    program, min_confidence = resolve_program(program), parse_min_confidence(min_confidence)
    evidence = program.abstention_evidence
    if parse_boolean("guess", guess) or not evidence or program.resolve_domain(domain_file).source is not None:
        return format_module(program, domain_file)
    return format_module(program, domain_file, partial(_add_abstention, program, evidence, min_confidence))


def select_confident_answer(
    model: ConfidenceModel, programs: list[Callable[[str], str | None]], min_confidence: float, input_value: Any
) -> str | None:
    """Return the answer of the first of `programs`, or None if it is uncertain. The others are its alternatives."""
    answer = programs[0](input_value)
    if not answer or answer.isspace():
        return None
    text = input_value if isinstance(input_value, str) else FIELD_SEPARATOR.join(input_value)
    estimate = model.estimate_confidence(text, answer, [run(text) for run in programs[1:]])
    return answer if estimate.confidence and estimate.confidence >= min_confidence else None


def _add_abstention(
    program: SavedProgram, evidence: AbstentionEvidence, min_confidence: float, compiled: CompiledProgram
) -> CompiledProgram:
    """Return a function with the name of `compiled` that runs `program` and its alternatives, and abstains."""
    namespace = GlobalNamespace([compiled.name, "input_value"])
    helpers, function_names = [], []
    for index, candidate in enumerate([program, *list_alternative_programs(program, evidence)]):
        spec, definitions = load_executable_program(candidate, None)
        name = namespace.allocate_name(f"run_alternative_{index}" if index else "guess_answer")
        function = compile_program(unwrap_callbacks(spec.load()), definitions, candidate.predicate, name, namespace)
        helpers += [*function.helpers, f"{function.header}\n{function.body}"]
        function_names.append(name)

    features, runner = ProgramFeatures.from_clauses(program.clauses), Runner(program)
    formatter = _ValueFormatter(namespace, runner, function_names[0])
    profile = formatter.format_value(bind_label_profile(features, evidence))
    model = formatter.format_value(bind_confidence_model(features, evidence, runner))
    model_name = namespace.allocate_name("MODEL")
    helpers.append(f"{model_name} = {model}(profile={profile}())")
    arguments = f"{model_name}, [{', '.join(function_names)}], {min_confidence!r}, input_value"
    body = f"    return {formatter.format_value(select_confident_answer)}({arguments})"
    return CompiledProgram(compiled.name, f"def {compiled.name}(input_value):", body, helpers, namespace)


class _ValueFormatter:
    """Writes values as Python expressions over `namespace`. `runner` becomes the function `runner_name`."""

    def __init__(self, namespace: GlobalNamespace, runner: Runner, runner_name: str) -> None:
        self._namespace, self._runner, self._runner_name = namespace, runner, runner_name

    def format_value(self, value: object) -> str:
        """Return an expression for a literal, a collection, a fraction, a global function or a `partial` object."""
        match value:
            case partial():
                keywords = [f"{name}={self.format_value(item)}" for name, item in value.keywords.items()]
                arguments = [*map(self.format_value, (value.func, *value.args)), *keywords]
                return f"{self.format_value(partial)}({', '.join(arguments)})"
            case Fraction():
                return f"{self.format_value(Fraction)}({str(value)!r})"
            case Mapping():
                return f"{{{', '.join(f'{key!r}: {self.format_value(item)}' for key, item in value.items())}}}"
            case list():
                return f"[{', '.join(map(self.format_value, value))}]"
            case tuple():
                return f"({''.join(f'{self.format_value(item)}, ' for item in value)})"
        if value is self._runner:
            return self._runner_name
        return self._namespace.register_function(value, "function") if callable(value) else repr(value)
