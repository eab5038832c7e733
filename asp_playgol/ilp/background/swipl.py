"""Runs a background in a SWI-Prolog subprocess, in a sandbox and under limits. server.pl describes the protocol."""

import os
import re
import shutil
import subprocess
import weakref
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from asp_playgol import limits
from asp_playgol.errors import InputError
from asp_playgol.ilp.database import CallPattern, Constant, GroundTuple, PrologSources, QueryError, Signature
from asp_playgol.logic import terms
from asp_playgol.logic.clauses import PLAIN_ATOM, Verbatim, format_term, quote_atom
from asp_playgol.logic.parser import parse_term
from asp_playgol.solver.budget import Budget, BudgetExhaustedError

_INTEGER = re.compile(r"-?[0-9]{1,1000}")
_UNQUOTED_TERM = re.compile(r"(?:[a-z]\w*+|-?[0-9]++|[\[\](),])++", re.ASCII)
_BATCH_SIZE = 2000
_ALARM_MARGIN_SECONDS = 0.005  # so that the budget has expired when the process exits at its alarm
_INHERITED_VARIABLES = ("PATH", "SWI_HOME_DIR", "SYSTEMROOT")


def require_swipl(reason: str) -> None:
    """Raise InputError if `swipl` is not on the PATH. The message starts with `reason`, why it is needed."""
    if not shutil.which("swipl"):
        raise InputError(
            f"{reason} That requires SWI-Prolog, and `swipl` was not found. Install it with "
            "`apt install swi-prolog-nox`, `brew install swi-prolog` or `conda install -c conda-forge swi-prolog`."
        )


class CallLimitError(QueryError):
    """A call exceeded the limit on inferences, answers or memory."""


@lru_cache(maxsize=1)
def get_prolog_session(sources: PrologSources) -> PrologSession:
    """Return this process's session for `sources`, so that a worker reuses one subprocess across tasks."""
    return PrologSession(sources)


class PrologSession:
    """A subprocess that has loaded a background, and a cache of its answers. It is restarted after a timeout."""

    def __init__(self, sources: PrologSources) -> None:
        self.budget = Budget()
        self._sources = sources
        self._process: subprocess.Popen[str] | None = None
        self._stop_process: Callable[[], object] = lambda: None
        self._answer_cache: dict[str, dict[CallPattern, Sequence[GroundTuple] | None]] = {}
        """The answers by predicate name and call. None marks a call that raised QueryError."""
        self._constant_cache: dict[str, Constant] = {}
        self._needs_reset = True
        self.calls_over_limit: dict[tuple[str, CallPattern], str] = {}
        """The text of each call that exceeded a limit since the last `reset_state`."""

    def reset_state(self, budget: Budget) -> None:
        """Use `budget`, and discard cached answers and Prolog's tables, so that no task depends on an earlier one."""
        self.budget = budget
        self._answer_cache = {}
        self.calls_over_limit = {}
        self._needs_reset = True

    def load_predicates(self) -> tuple[dict[Signature, list[GroundTuple]], list[Signature], list[str]]:
        """Start the subprocess, and return the tables of facts, the procedures, and notes on what was left out."""
        notes = self._start_process()
        tables: dict[Signature, list[GroundTuple]] = {}
        procedures: list[Signature] = []
        current_rows: list[GroundTuple] = []
        request = f"predicates({_format_indicators(self._sources.library_predicates)})"
        for kind, *fields in self._send_request(request):
            values = tuple(map(self._decode_constant, fields))
            if kind == "row":
                current_rows.append(values)
                continue
            name, arity = str(values[0]), int(values[1])
            if kind == "facts":
                current_rows = tables[name, arity] = []
            elif kind == "rules":
                procedures.append((name, arity))
            else:
                notes.append(f"{self._sources.root_file}: {format_term(name)}/{arity} was left out: {values[2]}.")
        return {signature: list(dict.fromkeys(rows)) for signature, rows in tables.items()}, procedures, notes

    def find_answers(self, name: str, patterns: Collection[CallPattern]) -> list[Sequence[GroundTuple]]:
        """Return the answers of the predicate `name` for each of `patterns`.

        Raise CallLimitError if a call exceeds a limit, and QueryError if it raises an error or has a non-ground answer.
        """
        cache = self._answer_cache.setdefault(name, {})
        for pattern in patterns:
            if cache.get(pattern, ()) is None:
                raise CallLimitError if (name, pattern) in self.calls_over_limit else QueryError
        uncached_patterns = list(dict.fromkeys([pattern for pattern in patterns if pattern not in cache]))
        for start in range(0, len(uncached_patterns), _BATCH_SIZE):
            self._run_batch(name, uncached_patterns[start : start + _BATCH_SIZE])
        return [cache[pattern] or () for pattern in patterns]

    def _run_batch(self, name: str, patterns: Sequence[CallPattern]) -> None:
        """Call the predicate `name` with each of `patterns` in one request, and cache the answers."""
        if self._process is None:
            self.load_predicates()
        if self._needs_reset:
            self._send_request("reset")
            self._needs_reset = False
        functor = quote_atom(name)
        cache = self._answer_cache[name]
        goals = [f"{functor}({_format_arguments(pattern)})" if pattern else functor for pattern in patterns]
        lines = self._send_request(
            f"call({limits.MAX_PROLOG_INFERENCES},{limits.MAX_PROLOG_ANSWERS},[{','.join(goals)}])"
        )
        for pattern, goal, (status, *fields) in zip(patterns, goals, lines, strict=False):
            if not status.isdigit():
                cache[pattern] = None
                if status == "limit":
                    self.calls_over_limit[name, pattern] = format_term(name) + goal.removeprefix(functor)
                    raise CallLimitError
                raise QueryError
            answer_count = int(status)
            values = map(self._decode_constant, fields)
            rows = [tuple([next(values) if arg is None else arg for arg in pattern]) for _ in range(answer_count)]
            cache[pattern] = rows if answer_count < 2 else list(dict.fromkeys(rows))
        if len(lines) < len(patterns):
            raise QueryError

    def _start_process(self) -> list[str]:
        """Start a new subprocess, load the sources, and return notes on the statements that were left out."""
        require_swipl(f"{self._sources.root_file} is run as Prolog.")
        self._stop_process()
        memory_options = f"--stack-limit={limits.MAX_PROLOG_BYTES}", f"--table-space={limits.MAX_PROLOG_BYTES}"
        environment = {name: value for name, value in os.environ.items() if name in _INHERITED_VARIABLES}
        self._process = subprocess.Popen(
            _make_command("server.pl", "serve_requests", *memory_options),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            encoding="utf-8",
            errors="replace",
            env=environment | {"LANG": "C.UTF-8"},
        )
        self._stop_process = weakref.finalize(self, _kill_process, self._process)
        notes = []
        for kind, *fields in self._send_request(f"load({_format_files(self._sources)})"):
            file, line, cause = map(self._decode_constant, fields)
            location = f"{Path(self._sources.root_file).parent / str(file).lstrip('/')}, line {line}"
            if kind == "syntax":
                raise InputError(f"{location}: syntax error: {str(cause).replace('_', ' ')}")
            notes.append(f"{location}: the directive or clause was left out: {cause}.")
        return list(dict.fromkeys(notes))

    def _send_request(self, request: str) -> list[list[str]]:
        """Return the fields of each line of the reply to `request`. Raise BudgetExhaustedError if the process exits."""
        process = self._process
        assert process and process.stdin and process.stdout
        self.budget.check_limits()
        timeout_seconds = min(self.budget.remaining_seconds + _ALARM_MARGIN_SECONDS, limits.MAX_TIMEOUT_SECONDS)
        lines = []
        try:
            process.stdin.write(f"request({timeout_seconds:.3f},{request}).\n")
            process.stdin.flush()
            while (line := process.stdout.readline()) not in ("", "\n"):
                lines.append(line[:-1].split("\t"))
        except OSError:
            line = ""
        if not line:  # the process exited at its alarm, or ran out of memory
            self._stop_process()
            self._process = None
            raise BudgetExhaustedError
        return lines

    def _decode_constant(self, text: str) -> Constant:
        if text not in self._constant_cache:
            self._constant_cache[text] = _parse_constant(text)
        return self._constant_cache[text]


def list_reachable_clauses(sources: PrologSources, predicates: Iterable[Signature], timeout_seconds: float) -> str:
    """Return the clauses of `sources` that `predicates` depend on, as Prolog text. See listing.pl."""
    try:
        process = subprocess.run(
            _make_command("listing.pl", "print_background"),
            input=f"request({_format_files(sources)},{_format_indicators(predicates)}).\n",
            capture_output=True,
            encoding="utf-8",
            timeout=timeout_seconds,
        )
    except subprocess.TimeoutExpired:
        raise InputError(
            f"{sources.root_file}: SWI-Prolog did not list its clauses within {timeout_seconds} seconds"
        ) from None
    if process.returncode != 0:
        raise InputError(f"{sources.root_file}: {process.stderr.strip()}")
    return process.stdout


def _make_command(script_name: str, goal: str, *options: str) -> list[str]:
    """Return the command that runs `goal` of a script in this directory, without the user's init file and packs."""
    script = str(Path(__file__).with_name(script_name))
    executable = shutil.which("swipl") or "swipl"
    return [executable, "-q", "-f", "none", "--no-packs", "--no-tty", *options, "-g", goal, "-t", "halt", script]


def _kill_process(process: subprocess.Popen[str]) -> None:
    process.kill()
    process.communicate()


def _parse_constant(text: str) -> Constant:
    """Return the constant for `text`, a ground term as SWI-Prolog writes it."""
    if _INTEGER.fullmatch(text):
        return int(text)
    if PLAIN_ATOM.fullmatch(text):
        return text
    if _UNQUOTED_TERM.fullmatch(text):
        return Verbatim(text)
    try:
        constant = terms.to_constant(parse_term(f"({text})"))
    except InputError:  # syntax that only SWI-Prolog needs to read, such as a rational number
        constant = None
    return Verbatim(text) if constant is None else constant


def _format_arguments(pattern: CallPattern) -> str:
    return ",".join(["_" if value is None else format_term(value) for value in pattern])


def _format_files(sources: PrologSources) -> str:
    """Return the files of `sources` as a Prolog list of Path-Text pairs."""
    return f"[{','.join(f'{quote_atom(path)}-{quote_atom(text)}' for path, text in sources.files)}]"


def _format_indicators(predicates: Iterable[Signature]) -> str:
    """Return `predicates` as a Prolog list of Name/Arity terms. Parentheses protect a name that is an operator."""
    return f"[{','.join(f'({quote_atom(name)})/{arity}' for name, arity in predicates)}]"
