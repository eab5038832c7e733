"""The command group, and the argument checks and process setup that all commands share."""

from collections import Counter
from importlib import import_module
from typing import Any

import click

from asp_playgol.cli.termination import convert_errors_to_exit, exit_immediately
from asp_playgol.io.inputs import track_inputs
from asp_playgol.io.ownership import claim_process
lazy from asp_playgol.domain.callbacks import CheckedCallback
lazy from asp_playgol.domain.watchdog import set_termination_handler
lazy from asp_playgol.workers.process import allow_forking, prestart_worker

COMMANDS = ("build", "play", "encode", "decode", "show", "apply", "fill", "batch", "agent", "examples")
WORKER_IMPORTS = {"fill": ("asp_playgol.fill.search.column_search",)}
"""By command: the modules that its worker preloads, where these are known before any file is read."""


class _LazyCommandGroup(click.Group):
    """A group that imports a command's module only when that command is needed."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return import_module(f"{__package__}.{cmd_name}").run_command if cmd_name in COMMANDS else None

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, remaining_args = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _reject_repeated_options(command, click.Context(command, ctx, name), remaining_args)
            if name in WORKER_IMPORTS:
                prestart_worker(*WORKER_IMPORTS[name])
        return name, command, remaining_args

    def invoke(self, ctx: click.Context) -> Any:
        # click would report Ctrl-C and a closed pipe with status 1, which is that of a run that finished.
        with convert_errors_to_exit(), track_inputs():
            _enable_process_control()
            return super().invoke(ctx)


def _enable_process_control() -> None:
    """Permit process-wide operations, such as forking and exiting, which API functions must not use."""
    claim_process()
    set_termination_handler(exit_immediately)
    allow_forking(lambda: not CheckedCallback.has_instances)  # a user's domain may hold open files


def _reject_repeated_options(command: click.Command, context: click.Context, args: list[str]) -> None:
    """Raise UsageError if `args` repeats a single-valued option. click would silently use the last value."""
    _, _, parameters = command.make_parser(context).parse_args(list(args))
    for option, count in Counter(parameters).items():
        if count > 1 and isinstance(option, click.Option) and not (option.multiple or option.is_flag):
            raise click.UsageError(f"{option.opts[0]} takes one value, and is given {count} times.", context)


@click.group(cls=_LazyCommandGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="asp-playgol")
def run_cli() -> None:
    """Learn logic programs from a few examples, by inductive logic programming.

    Exit status: 0 success; 1 a task is unsolved or a row is blank; 2 invalid input; 130 interrupted.
    """
