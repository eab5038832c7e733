"""Wraps the callbacks of a user's domain, so that an exception, a timeout or an invalid state names its function."""

import reprlib
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from dataclasses import fields, replace
from itertools import islice
from types import GeneratorType
from typing import Any, ClassVar

from asp_playgol.domain import Domain, Not
from asp_playgol.domain.watchdog import CallbackTimeout, run_watchdog
from asp_playgol.errors import DomainError
from asp_playgol.io.ownership import is_process_owned

CALLBACK_TIMEOUT_SECONDS = 5.0
_MAX_RESULTS = 100_000
_short_repr = reprlib.Repr()
_short_repr.maxstring = _short_repr.maxother = 120
_short_repr.maxtuple = _short_repr.maxlist = 20


def wrap_callbacks(domain: Domain) -> Domain:
    """Return `domain` with a CheckedCallback around each of its functions. Every callable field is a hook."""
    wrapper_types = {
        "read": _CheckedReader,
        "read_goal": _CheckedReader,
        "constants": _CheckedProposer,
        "query_constants": _CheckedProposer,
        "test_constants": _CheckedProposer,
    }
    hooks: dict[str, Any] = {
        field.name: wrapper_types.get(field.name, CheckedCallback)(f"the domain's {field.name}", hook)
        for field in fields(domain)
        if callable(hook := getattr(domain, field.name)) and hook is not field.default
    }
    checked_tests = {name: CheckedCallback(f"the test {name}", test) for name, test in domain.tests.items()}
    return replace(
        domain,
        steps={name: CheckedCallback(f"the step {name}", step, is_step=True) for name, step in domain.steps.items()},
        tests={
            name: _wrap_negation(domain.tests[name], checked_tests) or checked_test
            for name, checked_test in checked_tests.items()
        },
        phrases={
            key: CheckedCallback(f"the phrase for {key}", phrase) if callable(phrase) else phrase
            for key, phrase in domain.phrases.items()
        },
        operands={name: CheckedCallback(f"the operand {name}", operand) for name, operand in domain.operands.items()},
        inverses={name: _wrap_inverse(name, inverse) for name, inverse in domain.inverses.items()},
        shortcuts=_map_shortcuts(domain, lambda loop, function: CheckedCallback(f"the shortcut for {loop}", function)),
        **hooks,
    )


def _wrap_inverse(name: str, inverse: Callable[..., Any]) -> CheckedCallback:
    """Return a callback that consumes the witnesses of `inverse`, so that it also reports a generator's failures."""
    return CheckedCallback(f"the inverse of {name}", lambda subproblem: list(islice(inverse(subproblem), _MAX_RESULTS)))


def _map_shortcuts(domain: Domain, wrap: Callable[[str, Any], Any]) -> dict[str, Any]:
    """Return the domain's shortcuts, with `wrap(loop, function)` in place of each function."""
    return {
        loop: tuple(wrap(loop, part) for part in shortcut) if isinstance(shortcut, tuple) else wrap(loop, shortcut)
        for loop, shortcut in domain.shortcuts.items()
    }


def _wrap_negation(test: Callable[..., bool], checked_tests: Mapping[str, CheckedCallback]) -> Not | None:
    """Return `Not(checked_test)` if `test` negates one of `checked_tests`, so that `negations` finds the pair."""
    if isinstance(test, Not):
        for checked_test in checked_tests.values():
            if checked_test.function is test.test:
                return Not(checked_test)
    return None


def unwrap_callbacks(domain: Domain) -> Domain:
    """Return `domain` with its original steps, tests, shortcuts, `read` and `show`, for inspecting their source."""

    def unwrap_function(function: Callable[..., Any]) -> Any:
        if isinstance(function, Not):
            return Not(unwrap_function(function.test))
        return function.function if isinstance(function, CheckedCallback) else function

    steps, tests = (
        {name: unwrap_function(function) for name, function in group.items()} for group in (domain.steps, domain.tests)
    )
    shortcuts = _map_shortcuts(domain, lambda _, function: unwrap_function(function))
    return replace(
        domain,
        steps=steps,
        tests=tests,
        shortcuts=shortcuts,
        read=unwrap_function(domain.read),
        show=unwrap_function(domain.show),
    )


class CheckedCallback:
    """A callback whose failures become DomainErrors. With `is_step`, its results are also validated."""

    has_instances: ClassVar[bool] = False
    """Whether this process has wrapped any user code."""

    def __init__(self, name: str, function: Callable[..., Any], *, is_step: bool = False) -> None:
        self._name, self.function, self._is_step = name, function, is_step
        CheckedCallback.has_instances = True

    def __str__(self) -> str:
        return self._name

    def __call__(self, *args: Any) -> Any:
        try:
            result = self.function(*args)
            if not self._is_step:
                return result
            is_generator = type(result) is GeneratorType
            results = list(islice(result, _MAX_RESULTS)) if is_generator else [result]
        except (Exception, SystemExit, CallbackTimeout) as error:
            raise self.convert_error(error, args) from None
        if len(results) == _MAX_RESULTS:
            raise self._make_error(f"gave {_MAX_RESULTS:,} results or more", args)
        for state in results:
            try:
                hash(state)
            except TypeError:
                raise self._make_error(
                    f"returned the unhashable state {_short_repr.repr(state)} (use tuples)", args
                ) from None
        return (state for state in results) if is_generator else result

    def convert_error(self, error: BaseException, args: tuple[Any, ...]) -> Exception:
        """Return the exception to raise when the function raised `error` on `args`."""
        return self._make_error(_describe_error(error), args)

    def _make_error(self, problem: str, args: tuple[Any, ...]) -> DomainError:
        return DomainError(f"{self} {problem} when given {', '.join(map(_short_repr.repr, args))}")


class _CheckedReader(CheckedCallback):
    """A `read` or `read_goal` hook. It rejects a value by raising, and its caller reports the value."""

    def convert_error(self, error: BaseException, args: tuple[Any, ...]) -> Exception:
        return error if isinstance(error, Exception) else ValueError(f"{self} {_describe_error(error)}")


class _CheckedProposer(CheckedCallback):
    """A hook that returns `{primitive: {constant: cost}}`."""

    def __call__(self, *args: Any) -> Any:
        constants = super().__call__(*args)
        if isinstance(constants, Mapping) and all(isinstance(costs, Mapping) for costs in constants.values()):
            return constants
        raise self._make_error(
            f"returned {_short_repr.repr(constants)} in place of {{primitive: {{constant: cost}}}}", args
        )


def _describe_error(error: BaseException) -> str:
    return "did not return" if isinstance(error, CallbackTimeout) else f"raised {type(error).__name__}: {error}"


@contextmanager
def watch_callbacks(timeout: float = CALLBACK_TIMEOUT_SECONDS) -> Iterator[None]:
    """Interrupt any callback in the block that lasts `timeout` seconds. In a command, redirect stdout to stderr."""
    redirection = redirect_stdout(sys.stderr) if is_process_owned() else nullcontext()
    with (
        redirection,
        run_watchdog(CheckedCallback.__call__.__code__, timeout, has_user_code=CheckedCallback.has_instances),
    ):
        yield
