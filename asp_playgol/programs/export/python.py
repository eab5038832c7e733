"""Exports a saved program as a Python module that needs only the standard library."""

import ast
import textwrap
from collections.abc import Callable

from asp_playgol.domain.callbacks import unwrap_callbacks
from asp_playgol.errors import InputError, quote_value
from asp_playgol.io.files import PathLike
from asp_playgol.logic.names import find_unused_name, sanitize_name
from asp_playgol.programs.compiler.code_generation import CompiledProgram, compile_program
from asp_playgol.programs.compiler.namespace import PYTHON_RESERVED_NAMES
from asp_playgol.programs.export.bundler import bundle_dependencies
from asp_playgol.programs.export.english import explain
from asp_playgol.programs.export.entry_points import process_json_lines, process_text_lines
from asp_playgol.programs.runner import load_executable_program
from asp_playgol.programs.storage.formats import SavedProgram


def format_module(
    program: SavedProgram,
    domain_file: PathLike | None,
    add_abstention: Callable[[CompiledProgram], CompiledProgram] | None = None,
) -> str:
    """Return the source of a module whose one public function runs `program`, and is named after its predicate.

    `add_abstention` returns a replacement for the compiled function.
    """
    spec, definitions = load_executable_program(program, domain_file)
    domain = unwrap_callbacks(spec.load())
    name = find_unused_name(sanitize_name(program.predicate), PYTHON_RESERVED_NAMES)
    compiled = compile_program(domain, definitions, program.predicate, name)
    usage = f"{name} returns the answer to one input, or None if there is none."
    if add_abstention:
        compiled = add_abstention(compiled)
        usage += " It also returns None if the answer is uncertain."
    if len(program.columns) > 1:
        columns = quote_value(program.columns, 1000)
        usage += f"\nAn input is a list of {len(program.columns)} strings: the cells of {columns}."
        message = f"This program reads several columns: import {name} and pass it a list of their cells."
        main_statement = f"raise SystemExit({message!r})"
    else:
        usage += "\nRun as a script, the module answers each line of a file or of standard input."
        entry_point = process_text_lines if domain.writes_text else process_json_lines
        main_statement = f"raise SystemExit({compiled.namespace.register_function(entry_point, 'main')}({name}))"
    function_docstring = textwrap.indent(_format_docstring(explain(program, domain_file)), "    ")
    function = "\n".join([compiled.header, function_docstring, compiled.body])
    generated_code = ast.parse("\n".join([function, *compiled.helpers, main_statement]))
    try:
        imports, dependencies = bundle_dependencies(compiled.namespace, generated_code)
    except InputError as error:
        raise InputError(f"this program of the domain {spec.label} cannot be exported to Python: {error}") from None
    docstring = _format_docstring(f"The program {quote_value(program.task)}, as asp-playgol learned it.\n\n{usage}")
    preamble = "\n\n".join(filter(None, [docstring, "\n".join(imports), f"__all__ = [{name!r}]"]))
    main_block = f"if __name__ == '__main__':\n    {main_statement}"
    return "\n\n\n".join([preamble, function, *map(ast.unparse, dependencies), *compiled.helpers, main_block]) + "\n"


def _format_docstring(text: str) -> str:
    """Return `text` as the source of a docstring. `ast.unparse` escapes anything that could terminate it."""
    return ast.unparse(ast.Module([ast.Expr(ast.Constant(text + "\n" if "\n" in text else text))], []))
