"""The `agent` command."""

from pathlib import Path

import click

from asp_playgol.cli import options
from asp_playgol.errors import escape_unprintable
lazy from asp_playgol.agent.agent import Agent
lazy from asp_playgol.agent.curriculum import read_curriculum
lazy from asp_playgol.agent.monitor import TranscriptMonitor
lazy from asp_playgol.agent.teacher import Teacher, TeachingOutcome
lazy from asp_playgol.agent.wire import attend


@click.command("agent", context_settings={"allow_extra_args": True})
@click.argument("port", type=click.IntRange(1, 65535), default=5556)
@click.option("--address", default="127.0.0.1", show_default=True, help="Host on which the environment listens.")
@click.option(
    "--wait",
    type=click.IntRange(1, 86_400),
    default=10,
    show_default=True,
    help="Timeout in seconds for connecting to the environment.",
)
@click.option("--demo", is_flag=True, help="Learn the shipped curriculum instead of connecting to an environment.")
@click.option("--curriculum", type=options.PATH, help="Learn this curriculum file instead of connecting.")
@click.option("--seed", default=1, show_default=True, help="Random seed for the curriculum's questions.")
@click.option("--monitor", is_flag=True, help="Print the transcript of inputs, outputs and rewards.")
@click.option(
    "--skills",
    type=options.PATH,
    help="Save the learned library in this file, and load it first if it exists. [default: not saved]",
)
@click.option("--library", type=options.PATH, help="Also load this library, read-only. [default: none]")
@click.option(
    "--instincts",
    default="instincts",
    show_default=True,
    metavar="DOMAIN",
    help="Domain that defines the agent's primitives, such as your own domain file.",
)
@click.pass_context
def run_command(
    context: click.Context,
    port: int,
    address: str,
    wait: int,
    demo: bool,
    curriculum: Path | None,
    seed: int,
    monitor: bool,
    skills: Path | None,
    library: Path | None,
    instincts: str,
) -> None:
    """Run the agent, which learns programs from reward.

    It connects to an environment on PORT (default: 5556), unless --demo or --curriculum is given.
    """
    loaded_curriculum = read_curriculum(curriculum) if demo or curriculum else None
    transcript = TranscriptMonitor(lambda reward, char: agent.step(reward, char), click.echo)
    pass_flags = []
    with Agent(instincts, library, skill_file=skills, on_skill=_print_new_skill) as agent:
        step_function = transcript.step if monitor else agent.step
        try:
            if loaded_curriculum is None:
                step_count = attend(step_function, address, port, wait)
                click.echo(f"The environment went away after {step_count:,} steps.", err=True)
                return
            for outcome in Teacher(loaded_curriculum, seed).teach(step_function):
                transcript.flush_rows()
                click.echo(escape_unprintable(_format_outcome(outcome, agent)))
                pass_flags.append(outcome.passed)
        except KeyboardInterrupt:
            if loaded_curriculum:
                raise KeyboardInterrupt(f"Passed {sum(pass_flags)} of {len(loaded_curriculum.tasks)} tasks.") from None
            raise
        finally:
            transcript.flush_rows()
    click.echo(f"Passed {sum(pass_flags)} of {len(pass_flags)} tasks, with {len(agent.skills.costs)} skills.")
    context.exit(0 if all(pass_flags) else 1)


def _print_new_skill(name: str) -> None:
    click.echo(f"    new skill: {name}", err=True)


def _format_outcome(outcome: TeachingOutcome, agent: Agent) -> str:
    """Return the status line of a curriculum task, followed by the clauses of the program that passed it."""
    if not outcome.passed:
        return f"{outcome.name}: not learned in {outcome.questions} questions"
    reply = agent.reply
    clauses = reply.program.format_clauses(outcome.name) if reply.program else []
    return "\n    ".join([f"{outcome.name}: passed by {reply.source} in {outcome.questions} questions", *clauses])
